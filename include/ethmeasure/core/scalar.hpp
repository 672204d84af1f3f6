#pragma once

#include <complex>
#include <cstdint>

namespace ethmeasure {

using Complex = std::complex<double>;

enum class Precision : std::uint8_t { kDouble, kSingle };

}  // namespace ethmeasure
