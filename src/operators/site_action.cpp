#include "operators/site_action.hpp"

#include <algorithm>
#include <cmath>

namespace ethmeasure {
namespace {

using enum SiteOperator;

// Applies one operator that has a single target to a digit, and returns its real weight.
double apply_site_operator(SiteOperator op, int max_digit, int& digit) {
  const int from = digit;
  switch (op) {
    case kX:
    case kY:  // the caller adds Y's factor i
      digit = 1 - from;
      return op == kX ? 1 : 2 * from - 1;
    case kZ:
      return 2 * from - 1;
    case kSz:
      return from - max_digit / 2.0;
    case kN:
      return from;
    case kBdag:  // without a cut-off, since an annihilator may follow
      return std::sqrt(++digit);
    case kB:
      return std::sqrt(digit--);
    case kSp:
    case kCdag:
      return std::sqrt((max_digit - from) * ++digit);
    default:  // Sm and c
      return std::sqrt(digit-- * (max_digit - from + 1));
  }
}

SiteAction compose_site_operators(const std::vector<SiteOperator>& ops, int radix) {
  SiteAction action{.weight = std::vector<double>(radix)};
  for (int from = 0; from < radix; ++from) {
    int digit = from;
    double weight = 1;
    for (const SiteOperator op : ops) {
      if (weight != 0) weight *= apply_site_operator(op, radix - 1, digit);
    }
    if (weight == 0 || digit >= radix) continue;
    action.weight[from] = weight;
    action.shift = (digit - from + radix) % radix;
  }
  for (const SiteOperator op : ops) {
    if (op == kY) action.coefficient *= Complex(0, 1);
  }
  return action;
}

}  // namespace

std::vector<SiteAction> expand_site_operators(const std::vector<SiteOperator>& ops,
                                              const LocalSpace& local_space) {
  const auto mixed = std::ranges::find_if(ops, [](auto op) { return op == kSx || op == kSy; });
  if (mixed == ops.end()) return {compose_site_operators(ops, local_space.get_dimension())};

  std::vector<SiteAction> actions;
  const auto add_replacement = [&](SiteOperator replacement, Complex factor) {
    std::vector<SiteOperator> replaced = ops;
    replaced[mixed - ops.begin()] = replacement;
    for (SiteAction& action : expand_site_operators(replaced, local_space)) {
      action.coefficient *= factor;
      actions.push_back(std::move(action));
    }
  };
  if (local_space.get_dimension() == 2) {
    add_replacement(*mixed == kSx ? kX : kY, 0.5);
  } else {
    add_replacement(kSp, *mixed == kSx ? Complex(0.5) : Complex(0, -0.5));
    add_replacement(kSm, *mixed == kSx ? Complex(0.5) : Complex(0, 0.5));
  }
  return actions;
}

}  // namespace ethmeasure
