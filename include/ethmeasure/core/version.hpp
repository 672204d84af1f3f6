#pragma once

#include <string_view>

namespace ethmeasure {

// The release and the commit, for example "1.0.0 (41a109a)".
std::string_view version();

}  // namespace ethmeasure
