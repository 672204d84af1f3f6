#include "lattice/lattice.hpp"

#include <algorithm>

namespace ethmeasure {

std::optional<int> Lattice::find_site(int site, int offset) const {
  const int target = site + offset;
  if (target >= 0 && target < site_count) return target;
  if (!is_periodic()) return {};
  return (target % site_count + site_count) % site_count;
}

std::vector<Bond> Lattice::get_bonds() const {
  std::vector<Bond> bonds;
  for (int site = 0; site < site_count; ++site) {
    if (const std::optional<int> neighbor = find_site(site, 1)) bonds.emplace_back(site, *neighbor);
  }
  return bonds;
}

std::pair<Lattice, Lattice> Lattice::bisect() const {
  return {{site_count / 2, Boundary::kOpen}, {site_count - site_count / 2, Boundary::kOpen}};
}

SitePermutation Lattice::make_translation(int shift) const {
  SitePermutation image(site_count);
  for (int site = 0; site < site_count; ++site) image[site] = (site + shift) % site_count;
  return image;
}

SitePermutation Lattice::make_mirror(int shift) const {
  SitePermutation image = make_translation(shift);
  std::ranges::reverse(image);
  return image;
}

SitePermutation Lattice::make_cell_reversal(int cell_size, int first_site) const {
  SitePermutation image(site_count);
  for (int site = 0; site < site_count; ++site) {
    const int mirrored = site + cell_size - 1 - 2 * (site % cell_size);
    image[(site + first_site) % site_count] = (mirrored + first_site) % site_count;
  }
  return image;
}

}  // namespace ethmeasure
