#pragma once

#include <string>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Returns the stored `config`: TOML that reproduces this run bit for bit, as a `custom` model.
// `sector` is the run's SectorChoice::numbers.
std::string format_config(const RunSpec& spec, const QuantumNumbers& sector);

}  // namespace ethmeasure
