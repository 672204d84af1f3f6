#pragma once

#include <vector>

#include "summary/summary.hpp"

namespace ethmeasure {

// Returns the longest series among the groups, with their fits. A group may be in several: N = 4 at
// L = 8 belongs both to a series at fixed N and to one at half filling.
std::vector<Series> find_series(const std::vector<Group>& groups);

}  // namespace ethmeasure
