#pragma once

#include <cstdint>
#include <string>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Returns a label such as "xxz, L = 12, W = 2.5". It has the couplings that are not at their
// default.
std::string describe_point(const RunSpec& spec);

// Returns the name prefix of a point's runs in one sector: a readable part, and a digest of every
// setting but `seed` and `sample`. Resuming depends on it, so it must never change. Block 0
// has the name of the whole sector.
std::string make_run_name_stem(const RunSpec& spec, const QuantumNumbers& sector,
                               std::int64_t block);

}  // namespace ethmeasure
