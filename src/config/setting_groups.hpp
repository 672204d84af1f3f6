#pragma once

#include <vector>

#include "core/setting.hpp"

// The settings of a run that belong to no single stage.
namespace ethmeasure {

std::vector<Setting> make_chain_settings();
std::vector<Setting> make_sector_settings();
// m-max, the shells and the window.
std::vector<Setting> make_shell_settings();
// The precision and the draw.
std::vector<Setting> make_numeric_settings();

}  // namespace ethmeasure
