#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

enum class SiteOperator : std::uint8_t {
  kX,
  kY,
  kZ,
  kSx,
  kSy,
  kSz,
  kSp,
  kSm,
  kB,
  kBdag,
  kN,
  kC,
  kCdag
};

struct Factor {
  SiteOperator op = SiteOperator::kZ;
  int offset = 0;  // from the term's site j

  bool operator==(const Factor&) const = default;
};

enum class Disorder : std::uint8_t {
  kNone,
  kUniform,       // a draw from [-1, 1] for each site
  kNormal,        // a standard normal draw for each site
  kQuasiPeriodic  // cos(2 pi frequency j + phase), with one random phase
};

inline constexpr double kInverseGoldenRatio = 0.6180339887498949;

// A product of one-site operators, summed over sites j.
struct Term {
  std::vector<Factor> ops;  // the rightmost acts first
  Complex coeff = 1.0;
  bool hc = false;
  std::string param;  // the coupling that multiplies it, if any
  Disorder disorder = Disorder::kNone;
  std::string draw;  // terms with the same name here share their random numbers
  double frequency = kInverseGoldenRatio;
  std::optional<std::vector<int>> at;  // only these j
  int every = 0;  // if positive, repeats `at` (default [0]) with this period while the term fits
  std::string origin;  // for messages, for example "sweep.toml:12"
};

// The terms are averaged over j, and then added up.
struct Observable {
  std::string name;
  std::vector<Term> terms;
};

// Parses a product such as "Sp0 Sm1". Throws InputError, whose message starts with any origin.
std::vector<Factor> parse_ops(std::string_view text, std::string_view origin = {});
// The inverse of parse_ops().
std::string format_ops(const std::vector<Factor>& ops);

}  // namespace ethmeasure
