#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/eth_measure/spin_kernels.hpp"
#include "basis/sector.hpp"

namespace ethmeasure::spins {

using Mask = std::uint32_t;  // a set of sites

inline Mask make_site_mask(int sites) { return static_cast<Mask>((std::uint64_t{1} << sites) - 1); }

// Returns the maximum number of sites in a mask whose entries can be non-zero in the sector.
int get_max_flips(const SectorSpec& spec);

// The flip masks of up to m_max sites that can contribute, in classes that a sector's symmetries
// map onto each other, and whose sums are therefore equal.
class MaskClasses {
 public:
  static constexpr std::int32_t kNoClass = -1;

  MaskClasses(const SectorSpec& spec, int m_max);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(members_.size()); }
  [[nodiscard]] const std::vector<Mask>& get_members(std::int32_t index) const {
    return members_[index];
  }
  // Returns the index of the class that contains `mask`, or kNoClass.
  [[nodiscard]] std::int32_t find_class(Mask mask) const;

 private:
  std::vector<Mask> masks_;  // ascending
  std::vector<std::int32_t> class_of_;
  std::vector<std::vector<Mask>> members_;
};

// Identifies entries that are zero for every state of a sector.
class EntryFilter {
 public:
  explicit EntryFilter(const SectorSpec& spec);

  // Returns false if all entries with these digits are zero. `pair` has zeros on the sites still to
  // be chosen, of which up to `free_flips` may be flipped (spins 1/2 only). `sz_change` is the
  // row's digit sum minus the column's.
  [[nodiscard]] bool may_contribute(AddressPair pair, int sz_change, int free_flips) const;

  // Returns roughly the fraction of the digits of the `flipped` sites that may_contribute()
  // accepts.
  [[nodiscard]] double estimate_contributing_fraction(Mask flipped, int free_flips) const;

  // Returns whether a state of the sector may have the digits `address` on `sites` of its sites.
  [[nodiscard]] bool may_occur(std::uint32_t address, int sites) const;

 private:
  [[nodiscard]] bool is_blocked(std::uint32_t address) const;
  [[nodiscard]] int sum_digits(std::uint32_t address) const;

  Lattice lattice_;
  int max_digit_;
  Constraint constraint_;
  std::optional<int> occupation_;
  bool fixed_z_parity_;
  std::vector<std::vector<double>> sz_change_fractions_;
};

}  // namespace ethmeasure::spins
