#pragma once

#include <cstdint>

namespace ethmeasure {

enum class Device : std::uint8_t { kCpu, kGpu };

}  // namespace ethmeasure
