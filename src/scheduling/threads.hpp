#pragma once

#include <cstdint>
#include <functional>

namespace ethmeasure {

// Sets the size of the calling thread's OpenMP team, and of BLAS's.
void use_threads(int threads);

// Calls work(index, lane) for each index below `count`, in ascending order of starting, with one
// core to a call and 0 <= lane < the team's size. Rethrows the failure with the lowest index.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t, int)>& work);

}  // namespace ethmeasure
