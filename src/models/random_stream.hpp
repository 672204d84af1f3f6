#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "core/hash.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// Random numbers that depend on a run's seed and sample, a name and an index alone. The standard
// library's distributions differ between compilers, so they cannot serve.
class RandomStream {
 public:
  RandomStream(const RunSpec& spec, std::string_view name, int index = 0)
      : key_(mix_bits(mix_bits(mix_bits(hash_text(name) ^ spec.seed) ^ spec.sample) ^ index)) {}

  // In [0, 1).
  double draw_unit() { return to_unit_interval(mix_bits(key_ ^ mix_bits(counter_++))); }
  // In [-1, 1).
  double draw_symmetric() { return 2 * draw_unit() - 1; }

  // The ratio-of-uniforms method: the logarithm only accepts or rejects, so the value does not
  // depend on how a maths library rounds.
  double draw_normal() {
    constexpr double kHalfHeight = 0.8577638849607069;  // sqrt(2 / e), rounded up
    while (true) {
      const double u = 1 - draw_unit();
      const double x = kHalfHeight * draw_symmetric() / u;
      if (x * x <= -4 * std::log(u)) return x;
    }
  }

  Complex draw_complex_normal() {
    const double re = draw_normal();
    return {re, draw_normal()};
  }

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace ethmeasure
