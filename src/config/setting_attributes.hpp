#pragma once

#include <map>
#include <string>

#include "ethmeasure/core/record.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Returns all that affects a run's result. Two runs are the same if and only if these are:
// - each setting as resolved, with `_` for `-`: `spin` for spins only, `N` and `filling` for
//   particles only, `m_max` clamped, and each symmetry a number or "none";
// - each coupling as `param_NAME`, defaults included;
// - `terms_id` and `observables_id`, digests of the user's own terms and observables as written,
//   which are the same for every L and sample.
// `sector` is the run's SectorChoice::numbers.
std::map<std::string, Attribute> get_setting_attributes(const RunSpec& spec,
                                                        const QuantumNumbers& sector);

}  // namespace ethmeasure
