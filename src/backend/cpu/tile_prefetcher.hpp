#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/cpu/tile_steps.hpp"

namespace ethmeasure::cpu {

// Prefetches the next step's values into the L2 cache, a row at a time. They are too scattered for
// the hardware prefetcher. The transform calls it, since forming the entries already saturates the
// memory bandwidth.
template <class Real, std::size_t kRowReals>
class TilePrefetcher {
 public:
  using States = std::array<const Real*, TileStep::kMaxUpdates + 1>;

  TilePrefetcher(std::span<const std::uint32_t> rows, const States& states, int count)
      : next_(rows.data()), end_(next_ + rows.size()), states_(states), count_(count) {}

  void fetch_row() {
    constexpr std::size_t kLineReals = 64 / sizeof(Real);
    if (next_ == end_) return;
    const std::uint32_t row = *next_++;
#pragma GCC unroll 8
    for (int index = 0; index < std::ssize(states_); ++index) {
      if (index == count_) break;
      for (std::size_t line = 0; line < kRowReals; line += kLineReals) {
        __builtin_prefetch(states_[index] + row + line, 0, 2);
      }
    }
  }

 private:
  const std::uint32_t* next_;
  const std::uint32_t* end_;
  States states_;
  int count_;
};

}  // namespace ethmeasure::cpu
