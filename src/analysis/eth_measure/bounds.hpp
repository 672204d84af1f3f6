#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ethmeasure {

// The members are stored under their own names.
struct Bounds {
  std::vector<double> lambda2;  // by m; NaN unless some state shares its shell
  std::vector<double> lambda1_upper;
};

// Takes the window's rows of `deviation_sq`, which has m_max columns, and of `shell_size`.
Bounds compute_bounds(std::span<const double> deviation_sq, int m_max,
                      std::span<const std::int64_t> shell_size, double space_dimension);

}  // namespace ethmeasure
