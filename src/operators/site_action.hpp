#pragma once

#include <vector>

#include "basis/local_space.hpp"
#include "ethmeasure/core/term.hpp"

namespace ethmeasure {

// An operator on one site: |digit> -> coefficient * weight[digit] |digit + shift modulo the
// dimension>.
struct SiteAction {
  Complex coefficient = 1;
  int shift = 0;
  std::vector<double> weight;
};

// Returns the product of `ops`, which all act on one site in the order given, as a sum of
// SiteActions. Z stands for the fermion parity's negative as well. Fermion signs from other sites
// are left out.
std::vector<SiteAction> expand_site_operators(const std::vector<SiteOperator>& ops,
                                              const LocalSpace& local_space);

}  // namespace ethmeasure
