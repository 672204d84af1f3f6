#pragma once

#include <string>
#include <vector>

#include "config/config_entry.hpp"
#include "ethmeasure/core/term.hpp"

namespace ethmeasure {

// These throw InputError.
std::vector<Term> read_terms(const std::vector<Section>& sections);

// `lines` are the values of --observable, "[NAME=]OPS[ + hc][@SITES]". Each replaces the file's
// observable of its name.
std::vector<Observable> read_observables(const std::vector<Section>& sections,
                                         const std::vector<std::string>& lines);

}  // namespace ethmeasure
