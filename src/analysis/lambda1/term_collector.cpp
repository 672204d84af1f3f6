#include "analysis/lambda1/term_collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/toml_text.hpp"

namespace ethmeasure::lambda1 {

TermCollector::TermCollector(const HilbertSpace& space, int unit_cell, bool hermitian_products)
    : site_count_(space.lattice.site_count),
      unit_cell_(unit_cell),
      has_spins_(space.has_spins()),
      hermitian_products_(hermitian_products) {
  for (int shift = 0; shift < site_count_; shift += unit_cell) {
    translations_.push_back({space.lattice.make_translation(shift)});
  }
}

template <class Visit>
void TermCollector::for_each_image(const MaskClass& masks, const Line& product,
                                   const Visit& visit) const {
  for (const SymmetryOperation& translation : masks.stabilizer) {
    Line image;
    for (int site = 0; site < site_count_; ++site) {
      image.bra[translation.site_image[site]] = product.bra[site];
      image.ket[translation.site_image[site]] = product.ket[site];
    }
    visit(image, false);
    if (needs_adjoint(product)) visit(Line{image.ket, image.bra}, true);
  }
}

void TermCollector::add(const MaskClass& masks, const Line& product, Complex coefficient) {
  int stabilizer_size = 0;
  bool is_lowest = true;
  for_each_image(masks, product, [&](const Line& image, bool) {
    is_lowest = is_lowest && product <= image;
    if (image == product) ++stabilizer_size;
  });
  if (!is_lowest) return;
  // An observable's term is averaged over its translates.
  const double factor = static_cast<double>(translations_.size()) / stabilizer_size;
  const bool hc = needs_adjoint(product);
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::norm(coefficient) * factor * (hc ? 2 : 1), product,
                      factor * (hc ? coefficient : coefficient.real()), &masks});
  if (entries_.size() > 2 * kMaxTermCount) keep_largest_entries();
}

void TermCollector::keep_largest_entries() {
  std::ranges::sort(entries_, std::greater(),
                    [](const Entry& entry) { return std::tie(entry.weight, entry.product); });
  if (entries_.size() <= kMaxTermCount) return;
  entries_.resize(kMaxTermCount);
  const auto max_class_size =
      static_cast<double>(translations_.size()) * (hermitian_products_ ? 1 : 2);
  min_weight_ = 0.999 * entries_.back().weight / max_class_size;
}

void TermCollector::translate_term(Term& term) const {
  const auto get_last_site = [&](int shift) {
    int last = 0;
    for (const Factor& factor : term.ops)
      last = std::max(last, (factor.offset + shift) % site_count_);
    return last;
  };
  int best_shift = 0;
  for (int shift = unit_cell_; shift < site_count_; shift += unit_cell_) {
    if (get_last_site(shift) < get_last_site(best_shift)) best_shift = shift;
  }
  for (Factor& factor : term.ops) factor.offset = (factor.offset + best_shift) % site_count_;
  if (has_spins_) std::ranges::stable_sort(term.ops, {}, &Factor::offset);
  if (unit_cell_ == site_count_) {
    term.at = std::vector{0};
  } else if (unit_cell_ > 1) {
    term.every = unit_cell_;
  }
}

WitnessTerms TermCollector::make_terms(
    double total_weight,
    const std::function<std::vector<ScaledProduct>(const Line&)>& expand_product,
    const std::function<Term(const Line&)>& make_term) {
  constexpr double kRoundingWeight = 1e-24;
  keep_largest_entries();
  std::map<Line, Complex> coefficients;
  double kept_weight = 0;
  bool is_truncated = entries_.size() == kMaxTermCount;
  for (const Entry& entry : entries_) {
    if (entry.weight < kRoundingWeight * total_weight) {
      is_truncated = false;
      break;
    }
    std::map<Line, Complex> parts;
    for (const ScaledProduct& part : expand_product(entry.product)) {
      const Complex coefficient = entry.coefficient * part.coefficient;
      ScaledProduct lowest{part.product, coefficient};
      for_each_image(*entry.masks, part.product, [&](const Line& image, bool is_adjoint) {
        if (image < lowest.product)
          lowest = {image, is_adjoint ? std::conj(coefficient) : coefficient};
      });
      parts[lowest.product] += lowest.coefficient;
    }
    const auto is_new = [&](const auto& part) { return !coefficients.contains(part.first); };
    if (coefficients.size() + std::ranges::count_if(parts, is_new) > kMaxTermCount) {
      is_truncated = true;
      break;
    }
    for (const auto& [product, coefficient] : parts) coefficients[product] += coefficient;
    kept_weight += entry.weight;
  }
  WitnessTerms witness{.omitted_weight =
                           is_truncated ? std::max(0.0, 1 - kept_weight / total_weight) : 0};
  for (const auto& [product, coefficient] : coefficients) {
    Term& term = witness.terms.emplace_back(make_term(product));
    term.coeff *= coefficient;
    term.hc = needs_adjoint(product);
    translate_term(term);
  }
  sort_terms(witness.terms);
  return witness;
}

void sort_terms(std::vector<Term>& terms) {
  std::ranges::stable_sort(terms, std::greater(),
                           [](const Term& term) { return std::abs(term.coeff); });
}

std::string format_witness(const WitnessTerms& witness) {
  if (witness.terms.empty()) return "# No deviation was resolved.\n";
  std::string text = "# The eigenvalues of the whole operator span a range of 2.\n";
  if (witness.omitted_weight > 0) {
    text +=
        fmt::format("# The terms left out have {:.3g} of its weight.\n", witness.omitted_weight);
  }
  return text + format_observable("witness", witness.terms);
}

}  // namespace ethmeasure::lambda1
