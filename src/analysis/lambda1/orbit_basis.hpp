#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "basis/sector.hpp"
#include "core/index_range.hpp"

namespace ethmeasure::lambda1 {

// An index with a sign.
struct SignedIndex {
  std::int32_t index = 0;
  bool negative = false;

  bool operator==(const SignedIndex&) const = default;
};

// The orbits of all product states of the whole space under the group of a sector's resolved
// symmetries. The group's elements U_g are signed permutations, and U_0 is the identity.
//
// Orbit j has a representative r_j whose stabilizer has S_j elements. With the *column*
// c = j * order + g, a vector psi has the elements <r_j| U_g^dagger |psi> / sqrt(S_j), and an
// operator X that commutes with the group has the *rows* X[i][c] = <r_i| X U_g |r_j> / sqrt(S_i
// S_j).
class OrbitBasis {
 public:
  // One of the elements X[row][column] that hold +-<bra| X |ket> / sqrt(weight).
  struct Element {
    std::int32_t row = 0;
    std::int32_t column = 0;
    bool negative = false;
    int weight = 1;
  };

  explicit OrbitBasis(const SectorSpec& sector);

  [[nodiscard]] const SectorSpec& get_sector() const { return sector_; }
  [[nodiscard]] const ProductSpace& get_space() const { return space_; }
  [[nodiscard]] int get_order() const { return static_cast<int>(operations_.size()); }
  // By element, up to signs.
  [[nodiscard]] const std::vector<SymmetryOperation>& get_operations() const { return operations_; }
  // Returns U_left U_right, as +-U_index.
  [[nodiscard]] SignedIndex multiply(int left, int right) const {
    return products_[left * get_order() + right];
  }

  [[nodiscard]] std::int64_t get_orbit_count() const { return std::ssize(stabilizers_); }
  [[nodiscard]] std::int64_t get_column_count() const { return std::ssize(images_); }
  // The ranges of orbits between which the resolved charges make every operator vanish.
  [[nodiscard]] const std::vector<IndexRange>& get_charge_classes() const { return classes_; }
  // Whether the flips exchange two charges in that class. Its representatives then have the lower
  // one, so the rows vanish in the columns of those elements.
  [[nodiscard]] bool has_two_charges(std::int64_t charge_class) const {
    return has_two_charges_[charge_class];
  }
  // Returns U_g |r_j>, as an index into get_space().
  [[nodiscard]] SignedIndex get_image(std::int64_t column) const { return images_[column]; }
  [[nodiscard]] std::span<const int> get_stabilizer(std::int64_t orbit) const {
    return stabilizers_[orbit];
  }

  // Both take indices into get_space().
  [[nodiscard]] Element find_element(std::int64_t bra, std::int64_t ket) const {
    return find_element(bra, 0, ket, 0);
  }
  template <class Visit>
  void for_each_element(std::int64_t bra, std::int64_t ket, const Visit& visit) const {
    for (const int left : stabilizers_[locations_[bra].orbit]) {
      for (const int right : stabilizers_[locations_[ket].orbit]) {
        visit(find_element(bra, left, ket, right));
      }
    }
  }

 private:
  // The state is +-U_element |r_orbit>.
  struct Location {
    std::int32_t orbit = -1;
    int element = 0;
  };
  using Action = std::vector<SignedIndex>;  // by state

  [[nodiscard]] std::vector<Action> generate_group();
  void find_orbits(const std::vector<Action>& actions);
  // `left` and `right` are elements of the stabilizers of the two orbits.
  [[nodiscard]] Element find_element(std::int64_t bra, int left, std::int64_t ket, int right) const;

  SectorSpec sector_;
  ProductSpace space_;
  std::vector<SymmetryOperation> operations_;
  std::vector<SignedIndex> products_;
  std::vector<int> inverses_;
  std::vector<IndexRange> classes_;
  std::vector<bool> has_two_charges_;
  std::vector<SignedIndex> images_;
  std::vector<std::vector<int>> stabilizers_;
  std::vector<Location> locations_;
};

// Returns the operations that generate the group of an OrbitBasis: the sector's, but for any that
// would make it too large.
std::vector<SymmetryOperation> select_generators(const SectorSpec& sector);

}  // namespace ethmeasure::lambda1
