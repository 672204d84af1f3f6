#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// The site to which each site moves.
using SitePermutation = std::vector<int>;
using Bond = std::pair<int, int>;

// Returns the image of a set of sites, given as a mask.
inline std::uint64_t permute_sites(std::uint64_t mask, const SitePermutation& permutation) {
  std::uint64_t image = 0;
  for (; mask != 0; mask &= mask - 1)
    image |= std::uint64_t{1} << permutation[std::countr_zero(mask)];
  return image;
}

// The geometry of a system: a ring or an open chain with the sites 0 ... site_count - 1.
struct Lattice {
  int site_count = 0;
  Boundary boundary = Boundary::kPeriodic;

  [[nodiscard]] bool is_periodic() const { return boundary == Boundary::kPeriodic; }
  // Returns the site `offset` steps from `site`, or nothing beyond an open end.
  [[nodiscard]] std::optional<int> find_site(int site, int offset) const;
  // Returns the pairs of nearest neighbors.
  [[nodiscard]] std::vector<Bond> get_bonds() const;
  // Returns the subsystem of sites 0 ... floor(L/2) - 1 and its complement, each numbered from 0.
  [[nodiscard]] std::pair<Lattice, Lattice> bisect() const;

  // These are taken modulo the number of sites, at either boundary condition.
  [[nodiscard]] SitePermutation make_translation(int shift) const;  // j -> j + shift
  [[nodiscard]] SitePermutation make_mirror(int shift) const;       // j -> L - 1 - j + shift
  // Reverses the sites within cells of `cell_size` sites, one of which begins at `first_site`.
  [[nodiscard]] SitePermutation make_cell_reversal(int cell_size, int first_site) const;

  bool operator==(const Lattice&) const = default;
};

}  // namespace ethmeasure
