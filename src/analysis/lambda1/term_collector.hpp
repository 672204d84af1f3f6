#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "analysis/lambda1/lines.hpp"
#include "ethmeasure/core/term.hpp"

namespace ethmeasure::lambda1 {

// The largest terms of a Hermitian operator, as those of an observable.
struct WitnessTerms {
  std::vector<Term> terms;  // the largest coefficient first
  double omitted_weight =
      0;  // as a fraction of the sum of the squared coefficients of all products
};

struct ScaledProduct {
  Line product;
  Complex coefficient;
};

// Keeps the largest of the products that make up an operator. One term stands for a product's
// translates and their adjoints.
//
// A product has two numbers on each site, as a Line has, and its adjoint has them swapped. Its mask
// is the set of sites on which they differ.
class TermCollector {
 public:
  static constexpr std::size_t kMaxTermCount = 10'000;

  // `unit_cell` is L if there are no translations. With `hermitian_products`, as Pauli strings are,
  // each is its own adjoint.
  TermCollector(const HilbertSpace& space, int unit_cell, bool hermitian_products);

  [[nodiscard]] const std::vector<SymmetryOperation>& get_translations() const {
    return translations_;
  }

  // Whether add() could keep a product of this weight, the square of its coefficient.
  [[nodiscard]] bool exceeds_min_weight(double weight) const { return weight > min_weight_; }
  // Takes every product with the mask of each class, in any order. Thread-safe.
  void add(const MaskClass& masks, const Line& product, Complex coefficient);

  // `expand_product` writes an added product as a sum of those that have terms, with the same mask.
  // `make_term` returns the operators of such a one, and a factor for its coefficient. The mask
  // classes must still exist.
  [[nodiscard]] WitnessTerms make_terms(
      double total_weight,
      const std::function<std::vector<ScaledProduct>(const Line&)>& expand_product,
      const std::function<Term(const Line&)>& make_term);

 private:
  struct Entry {
    double weight = 0;  // of all the products that it stands for
    Line product;
    Complex coefficient;
    const MaskClass* masks = nullptr;
  };

  [[nodiscard]] bool needs_adjoint(const Line& product) const {
    return !hermitian_products_ && product.bra != product.ket;
  }
  // Calls visit(image, is_adjoint) for the translates with the same mask, and for their adjoints.
  template <class Visit>
  void for_each_image(const MaskClass& masks, const Line& product, const Visit& visit) const;
  void keep_largest_entries();
  // Translates the term to the lowest sites.
  void translate_term(Term& term) const;

  int site_count_;
  int unit_cell_;
  bool has_spins_;
  bool hermitian_products_;
  std::vector<SymmetryOperation> translations_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<double> min_weight_ = 0;
};

// Puts the largest coefficient first.
void sort_terms(std::vector<Term>& terms);

// Returns the TOML text of the observable `witness`.
std::string format_witness(const WitnessTerms& witness);

}  // namespace ethmeasure::lambda1
