#pragma once

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Throws the InputError that the command line gives for the same settings, if any. It writes them
// as flags and TOML, and passes those to the reader of jobs.
void validate_spec(const RunSpec& spec);

}  // namespace ethmeasure
