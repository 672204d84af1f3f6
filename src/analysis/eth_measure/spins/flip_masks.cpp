#include "analysis/eth_measure/spins/flip_masks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace ethmeasure::spins {
namespace {

bool has_z_parity(const SectorSpec& spec) {
  const SymmetryOperation z_parity{.site_image = spec.hilbert_space.lattice.make_translation(0),
                                   .z_parity = true};
  return spec.charges[kOccupation] ||
         std::ranges::contains(spec.symmetries, z_parity, &ResolvedSymmetry::operation);
}

// Returns, for each number of flipped sites, the fraction of their pairs of digits with each change
// of sz, in ascending order of the change.
std::vector<std::vector<double>> compute_sz_change_fractions(int site_count, int max_digit) {
  std::vector<std::vector<double>> fractions = {{1}};
  for (int sites = 1; sites <= site_count; ++sites) {
    std::vector<double> next(2 * sites * max_digit + 1);
    for (int change = -max_digit; change <= max_digit; ++change) {
      const double fraction =
          change == 0 ? 0 : (max_digit + 1.0 - std::abs(change)) / (max_digit * (max_digit + 1));
      for (std::size_t index = 0; index < fractions.back().size(); ++index) {
        next[index + max_digit + change] += fraction * fractions.back()[index];
      }
    }
    fractions.push_back(std::move(next));
  }
  return fractions;
}

}  // namespace

// On each flipped site, the row or the column has a spin that is not lowest, and one not highest.
int get_max_flips(const SectorSpec& spec) {
  const HilbertSpace& space = spec.hilbert_space;
  const std::optional<int> occupation = spec.charges[kOccupation];
  if (!occupation) return space.lattice.site_count;
  return 2 * std::min(*occupation, space.get_max_occupation() - *occupation);
}

MaskClasses::MaskClasses(const SectorSpec& spec, int m_max) {
  m_max = std::min(m_max, get_max_flips(spec));
  const bool even_only = spec.hilbert_space.local_space.get_max_digit() == 1 && has_z_parity(spec);
  for (std::uint64_t mask = 0; mask <= make_site_mask(spec.hilbert_space.lattice.site_count);) {
    const int flipped = std::popcount(mask);
    if (!even_only || flipped % 2 == 0) masks_.push_back(static_cast<Mask>(mask));
    if (m_max == 0) break;
    mask += flipped < m_max ? 1 : mask & -mask;  // the masks in between have more sites
  }
  class_of_.assign(masks_.size(), kNoClass);
  for (std::size_t start = 0; start < masks_.size(); ++start) {
    if (class_of_[start] != kNoClass) continue;
    class_of_[start] = size();
    std::vector orbit = {masks_[start]};
    for (std::size_t next = 0; next < orbit.size(); ++next) {
      for (const ResolvedSymmetry& symmetry : spec.symmetries) {
        const auto image =
            static_cast<Mask>(permute_sites(orbit[next], symmetry.operation.site_image));
        std::int32_t& image_class =
            class_of_[std::ranges::lower_bound(masks_, image) - masks_.begin()];
        if (image_class == kNoClass) orbit.push_back(image);
        image_class = size();
      }
    }
    members_.push_back(std::move(orbit));
  }
}

std::int32_t MaskClasses::find_class(Mask mask) const {
  const auto found = std::ranges::lower_bound(masks_, mask);
  return found != masks_.end() && *found == mask ? class_of_[found - masks_.begin()] : kNoClass;
}

EntryFilter::EntryFilter(const SectorSpec& spec)
    : lattice_(spec.hilbert_space.lattice),
      max_digit_(spec.hilbert_space.local_space.get_max_digit()),
      constraint_(spec.hilbert_space.constraint),
      occupation_(spec.charges[kOccupation]),
      fixed_z_parity_(has_z_parity(spec)),
      sz_change_fractions_(compute_sz_change_fractions(lattice_.site_count, max_digit_)) {}

bool EntryFilter::may_contribute(AddressPair pair, int sz_change, int free_flips) const {
  if (is_blocked(pair.row) || is_blocked(pair.column)) return false;
  if (occupation_) return std::abs(sz_change) <= free_flips;
  return !fixed_z_parity_ || free_flips > 0 || sz_change % 2 == 0;
}

double EntryFilter::estimate_contributing_fraction(Mask flipped, int free_flips) const {
  // Under the constraint, neighboring flipped sites must differ.
  const int bonds = constraint_ == Constraint::kNone ? 0 : std::popcount(flipped & flipped << 1U);
  const int sites = std::popcount(flipped);
  const int max_change = sites * max_digit_;
  const int allowed = occupation_ ? std::min(free_flips, max_change) : max_change;
  const auto unchanged = sz_change_fractions_[sites].begin() + max_change;
  return std::ldexp(std::accumulate(unchanged - allowed, unchanged + allowed + 1, 0.0), -bonds);
}

bool EntryFilter::may_occur(std::uint32_t address, int sites) const {
  const int missing = occupation_ ? *occupation_ - sum_digits(address) : 0;
  return !is_blocked(address) && missing >= 0 &&
         missing <= (lattice_.site_count - sites) * max_digit_;
}

bool EntryFilter::is_blocked(std::uint32_t address) const {
  if (constraint_ == Constraint::kNone) return false;
  const std::uint32_t wrapped = lattice_.is_periodic() ? address >> (lattice_.site_count - 1) : 0;
  return (address & (address << 1U | wrapped)) != 0;
}

int EntryFilter::sum_digits(std::uint32_t address) const {
  if (max_digit_ == 1) return std::popcount(address);
  std::uint32_t sum = 0;
  for (const std::uint32_t radix = max_digit_ + 1; address != 0; address /= radix) {
    sum += address % radix;
  }
  return static_cast<int>(sum);
}

}  // namespace ethmeasure::spins
