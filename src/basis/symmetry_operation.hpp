#pragma once

#include <compare>

#include "basis/product_space.hpp"

namespace ethmeasure {

// Maps product states to product states: first z-parity, then the flip, then the site permutation.
struct SymmetryOperation {
  SitePermutation site_image;
  bool flip = false;  // the spin flip, or particle-hole for fermions
  bool z_parity = false;

  auto operator<=>(const SymmetryOperation&) const = default;
};

// `second` after `first`, up to an overall sign.
SymmetryOperation operator*(const SymmetryOperation& second, const SymmetryOperation& first);
// Returns the inverse, up to an overall sign.
SymmetryOperation invert_operation(const SymmetryOperation& operation);

struct SignedState {
  ProductState state{};
  bool negative = false;
};

SignedState apply_operation(const SymmetryOperation& operation, const LocalSpace& local_space,
                            const ProductState& state);

}  // namespace ethmeasure
