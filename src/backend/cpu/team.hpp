#pragma once

#include <omp.h>

namespace ethmeasure::cpu {

// Returns the thread count for a parallel region that starts here.
inline int get_team_size() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

}  // namespace ethmeasure::cpu
