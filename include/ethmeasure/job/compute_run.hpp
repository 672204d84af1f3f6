#pragma once

#include <vector>

#include "ethmeasure/core/device.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/record.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Computes one run on `device`, with all its self-checks, and returns what a results file would
// hold for it. Throws InputError for a spec that the command line would refuse, or in which a
// quantum number or the block is `all`; ResourceError; and SelfCheckError.
Record compute_run(const RunSpec& spec, Device device = Device::kCpu);

// The same, with one record for each sector and block that `all` stands for.
std::vector<Record> compute_runs(const RunSpec& spec, Device device = Device::kCpu);

}  // namespace ethmeasure
