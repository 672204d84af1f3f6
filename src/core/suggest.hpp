#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ethmeasure {

// The known name with the smallest edit distance to `name`, ignoring case.
std::string find_nearest_name(std::string_view name, const std::vector<std::string>& known);

}  // namespace ethmeasure
