#include "operators/operator_sum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <ranges>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

SiteOperator get_adjoint(SiteOperator op) {
  using enum SiteOperator;
  for (const auto& [raising, lowering] : {std::pair{kSp, kSm}, {kBdag, kB}, {kCdag, kC}}) {
    if (op == raising) return lowering;
    if (op == lowering) return raising;
  }
  return op;
}

OperatorProduct get_adjoint(const OperatorProduct& product) {
  OperatorProduct adjoint{std::conj(product.coefficient),
                          {std::from_range, std::views::reverse(product.factors)}};
  for (SiteFactor& factor : adjoint.factors) factor.op = get_adjoint(factor.op);
  return adjoint;
}

}  // namespace

void throw_term_error(const Term& term, const std::string& problem) {
  throw InputError(fmt::format("{}{}the term \"{}\" {}", term.origin,
                               term.origin.empty() ? "" : ": ", format_ops(term.ops), problem));
}

std::vector<int> get_term_sites(const Term& term, const Lattice& lattice) {
  const int site_count = lattice.site_count;
  const auto fits = [&](int site) {
    return std::ranges::all_of(term.ops, [&](const Factor& factor) {
      return lattice.find_site(site, factor.offset).has_value();
    });
  };
  const bool listed = term.at && term.every <= 0;
  const int period = listed ? site_count : std::clamp(term.every, 1, site_count);
  std::vector<int> sites;
  std::bitset<kMaxSites> used;
  for (const int first : term.at.value_or(std::vector{0})) {
    if (first < 0 || first >= site_count || (listed && !fits(first))) {
      throw_term_error(
          term, fmt::format("does not fit at = {} on a chain with sites 0 to {}: change `at`",
                            first, site_count - 1));
    }
    for (int site = first; site < site_count; site += period) {
      if (used[site]) {
        throw_term_error(term, fmt::format("has site {} twice in `at`: list it once", site));
      }
      if (!fits(site)) continue;
      used.set(site);
      sites.push_back(site);
    }
  }
  return sites;
}

OperatorSum place_terms(const std::vector<Term>& terms, const Lattice& lattice,
                        SiteReduction reduction) {
  OperatorSum sum;
  for (const Term& term : terms) {
    if (term.coeff == 0.0) continue;
    const std::vector<int> sites = get_term_sites(term, lattice);
    const double divisor = reduction == SiteReduction::kAverage ? 1.0 * sites.size() : 1;
    for (const int site : sites) {
      OperatorProduct& product = sum.emplace_back(term.coeff / divisor);
      product.factors.reserve(term.ops.size());
      for (const Factor& factor : term.ops) {
        product.factors.push_back({factor.op, *lattice.find_site(site, factor.offset)});
      }
      if (term.hc) sum.push_back(get_adjoint(product));
    }
  }
  return sum;
}

}  // namespace ethmeasure
