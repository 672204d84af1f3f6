#include "basis/phase.hpp"

#include <array>
#include <numbers>

namespace ethmeasure {

Complex Phase::to_complex() const {
  constexpr std::array<Complex, 4> kQuarterTurns = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const int quarters = 4 * numerator_;
  return kQuarterTurns[quarters / denominator_] *
         std::polar(1.0, std::numbers::pi / 2 * (quarters % denominator_) / denominator_);
}

}  // namespace ethmeasure
