#pragma once

#include "config/job.hpp"

namespace ethmeasure {

// Validates the job, does what its output still lacks (or lists that, for a dry run) and prints the
// results. Returns the exit status, 0, or throws. A signal ends the process: see StopSignals.
int run_job(const Job& job);

}  // namespace ethmeasure
