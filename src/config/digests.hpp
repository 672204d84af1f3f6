#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ethmeasure/core/record.hpp"

// Jobs find their stored runs and their default output by these digests, so none may change.
namespace ethmeasure {

// Returns the attribute `terms_id` or `observables_id` for the TOML text of those terms.
std::string compute_terms_digest(const std::string& text);

// The next two take the result of get_setting_attributes().

// Returns the digest in a run's name, which ignores `seed` and `sample`.
std::uint64_t compute_run_digest(const std::map<std::string, Attribute>& attributes);
// Returns a sweep point's contribution to the digest in the default name of the output.
std::uint64_t compute_point_digest(const std::map<std::string, Attribute>& attributes);

}  // namespace ethmeasure
