#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Writes an operator as a constant plus a sum of components h_S, where h_S acts on exactly the set
// of sites S and is traceless on each. A product of a site permutation and one-site unitaries that
// commutes with the operator permutes its components.
class SupportDecomposition {
 public:
  struct Component {
    std::uint64_t sites = 0;  // the mask of S
    double norm = 0;          // Hilbert-Schmidt, with the identity normalized to 1
    std::vector<CompiledOperator::Move> moves;
  };

  explicit SupportDecomposition(const CompiledOperator& op);

  // Returns the non-zero components, ascending in their masks.
  [[nodiscard]] const std::vector<Component>& get_components() const { return components_; }

  // Returns the sum of get_weight(component) * component.
  [[nodiscard]] CompiledOperator sum_components(
      const std::function<double(const Component&)>& get_weight) const;
  [[nodiscard]] CompiledOperator compile_component(const Component& component) const {
    return {space_, component.moves, weights_};
  }
  // Returns the number of sets of several sites that interact within, but not with each other.
  [[nodiscard]] int count_subsystems() const;

 private:
  HilbertSpace space_;
  std::vector<double> weights_;  // to which the components' products refer
  std::vector<Component> components_;
};

// Returns the one-body part, the sum of h_ij c_i^dagger c_j, of an operator on bosons or fermions:
// h is its matrix for one particle, less its value in the vacuum.
OperatorSum extract_one_body_part(const CompiledOperator& op);

}  // namespace ethmeasure
