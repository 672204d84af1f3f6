#pragma once

#include <optional>
#include <vector>

#include "basis/symmetry_operation.hpp"

namespace ethmeasure {

// The group that some symmetry operations generate, up to signs. It is stored as a stabilizer
// chain (Schreier-Sims), so its cost is polynomial in the number of sites at any order.
class SymmetryGroup {
 public:
  explicit SymmetryGroup(const Lattice& lattice,
                         const std::vector<SymmetryOperation>& generators = {});

  void add_generator(const SymmetryOperation& generator) { add_generator(0, generator); }

  // Returns the number of elements; exact below 2^53.
  [[nodiscard]] double get_order() const;
  [[nodiscard]] bool contains(const SymmetryOperation& operation) const {
    return contains(0, operation);
  }

 private:
  // The base points are the sites, then the flip, then z-parity. Level i is the subgroup that fixes
  // the base points below i.
  struct Level {
    std::vector<SymmetryOperation> generators;
    // One element for each image of base point i but the point itself, which the identity serves.
    std::vector<SymmetryOperation> transversal;
  };

  [[nodiscard]] int get_image(int level, const SymmetryOperation& operation) const;
  // Returns the operation divided by the transversal element with its image, if there is one.
  [[nodiscard]] std::optional<SymmetryOperation> reduce(int level,
                                                        const SymmetryOperation& operation) const;
  [[nodiscard]] bool contains(int level, SymmetryOperation operation) const;
  void add_generator(int level, const SymmetryOperation& generator);
  void extend_orbit(int level, const SymmetryOperation& element);

  int site_count_;
  std::vector<Level> levels_;
};

}  // namespace ethmeasure
