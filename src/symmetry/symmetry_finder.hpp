#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "basis/symmetry_group.hpp"
#include "operators/operator_probe.hpp"

namespace ethmeasure {

// Finds which candidate symmetries a Hamiltonian has, without constructing any sector.
class SymmetryFinder {
 public:
  // `hamiltonian` must outlive the finder.
  explicit SymmetryFinder(const CompiledOperator& hamiltonian);

  [[nodiscard]] const CompiledOperator& get_hamiltonian() const { return hamiltonian_; }
  // Returns the probe of the Hamiltonian in the whole space.
  [[nodiscard]] const OperatorProbe& get_probe() const { return whole_space_.probe; }

  // Returns the number of sites of the shortest translation that is a symmetry, or 0.
  [[nodiscard]] int get_unit_cell() const { return unit_cell_; }
  [[nodiscard]] bool conserves_sz() const { return conserves_sz_; }
  bool conserves_total_spin();

  // Returns the operation behind k, reflection, flip, z-parity or particle-hole, if it is a
  // symmetry of the states with these charges. At sz = 0, a uniform field does not break the flip.
  std::optional<SymmetryOperation> find_operation(Symmetry symmetry, const Charges& charges);

  // Returns every symmetry that is a product of a half-cell translation or a mirror, a reversal of
  // the sites within each cell (which swaps a ladder's legs), the flip and z-parity.
  const std::vector<SymmetryOperation>& find_products(const Charges& charges);

 private:
  // The results of the tests within one space.
  struct Tests {
    OperatorProbe probe;
    SymmetryGroup symmetries;
    std::set<SymmetryOperation> rejected;
  };

  bool is_symmetry(const SymmetryOperation& operation, const Charges& charges);
  std::vector<SymmetryOperation> find_products_with(const SymmetryOperation& within_cells,
                                                    const Charges& charges);
  [[nodiscard]] SymmetryOperation make_on_site(bool flip, bool z_parity) const {
    return {lattice_.make_translation(0), flip, z_parity};
  }
  [[nodiscard]] int get_period() const { return unit_cell_ > 0 ? unit_cell_ : lattice_.site_count; }
  [[nodiscard]] int count_mirror_axes() const { return lattice_.is_periodic() ? get_period() : 1; }

  const CompiledOperator& hamiltonian_;
  const HilbertSpace& space_;
  const Lattice& lattice_;
  Tests whole_space_;
  std::optional<Tests> zero_sz_;
  int unit_cell_ = 0;
  bool conserves_sz_;
  std::optional<bool> conserves_total_spin_;
  std::map<Charges, std::vector<SymmetryOperation>> products_;
};

// Returns for example "translation by 1 x flip".
std::string describe_operation(const SymmetryOperation& operation, const HilbertSpace& space);

}  // namespace ethmeasure
