#pragma once

#include <vector>

#include "basis/symmetry_operation.hpp"
#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Tests identities of an operator's matrix within a space of any size. It compares elements in the
// columns of a few states that together exercise every product, so it takes time about linear in
// the number of products. Unlike a comparison of terms, it sees what holds only at a fixed N or sz,
// or under a constraint. Each scale class must satisfy an identity by itself, so that large terms
// cannot hide a violation by small ones.
class OperatorProbe {
 public:
  // `op` must outlive the probe.
  explicit OperatorProbe(const CompiledOperator& op, const Charges& charges = {});

  [[nodiscard]] const std::vector<CompiledOperator>& get_scale_classes() const { return classes_; }

  [[nodiscard]] bool is_hermitian() const;
  [[nodiscard]] bool commutes_with(const SymmetryOperation& operation) const;
  // Takes an index into Charges.
  [[nodiscard]] bool conserves_charge(int charge) const;
  // Returns the matrix's distance from a multiple of the identity: its largest off-diagonal
  // element, or the spread of its diagonal if that is larger and exceeds rounding error.
  [[nodiscard]] double estimate_variation() const;

 private:
  const CompiledOperator& op_;
  std::vector<CompiledOperator> classes_;
  ProductSpace space_;
  std::vector<ProductState> states_;
};

}  // namespace ethmeasure
