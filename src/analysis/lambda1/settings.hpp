#pragma once

#include <cstdint>
#include <vector>

#include "core/setting.hpp"

namespace ethmeasure::lambda1 {

inline constexpr double kDefaultTolerance = 0.01;

enum class Mode : std::uint8_t { kNone, kBounds, kExact };

Mode get_mode(const RunSpec& spec);
double get_tolerance(const RunSpec& spec);
std::vector<Setting> make_settings();

}  // namespace ethmeasure::lambda1
