#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/record.hpp"
#include "ethmeasure/core/term.hpp"

namespace ethmeasure {

// Returns the names of the values of Disorder, in order.
const std::vector<std::string>& get_disorder_names();

// These return TOML that parses to the same bits. Stored digests depend on format_terms() and
// format_observable(), so what they write for existing keys must never change.
std::string format_toml_string(std::string_view text);
std::string format_toml_value(const Attribute& value);
std::string format_terms(std::span<const Term> terms);
std::string format_observable(std::string_view name, std::span<const Term> terms);

}  // namespace ethmeasure
