#include "analysis/lambda1/lines.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/sizes.hpp"

namespace ethmeasure::lambda1 {
namespace {

// One way in which a line's states differ on a site.
struct SiteChange {
  int bra = 0;
  int ket = 0;
  int body_count = 0;
};

std::vector<SiteChange> list_site_changes(const HilbertSpace& space, int m) {
  const int max_digit = space.local_space.get_max_digit();
  std::vector<SiteChange> changes;
  for (int bra = 0; bra <= max_digit; ++bra) {
    for (int ket = 0; ket <= max_digit; ++ket) {
      if (bra == ket) continue;
      if (space.has_spins()) changes.push_back({bra, ket, 1});
      if (!space.has_spins() && bra * ket == 0 && bra + ket <= m)
        changes.push_back({bra, ket, bra});
    }
  }
  return changes;
}

bool conserves_charge(const SectorSpec& sector) {
  return !sector.hilbert_space.has_spins() || sector.charges[kOccupation].has_value();
}

Line transform_line(const HilbertSpace& space, const SymmetryOperation& operation,
                    const Line& line) {
  Line image{apply_operation(operation, space.local_space, line.bra).state,
             apply_operation(operation, space.local_space, line.ket).state};
  for (int site = 0; site < space.lattice.site_count; ++site) {
    if (image.bra[site] == image.ket[site]) image.bra[site] = image.ket[site] = 0;
  }
  return image;
}

}  // namespace

double count_operators(const HilbertSpace& space, int m) {
  const int site_count = space.lattice.site_count;
  if (!space.has_spins())
    return std::pow(binomial(space.has_bosons() ? site_count + m - 1 : site_count, m), 2);
  const int radix = space.local_space.get_dimension();
  double count = 0;
  for (int bodies = 0; bodies <= m; ++bodies)
    count += binomial(site_count, bodies) * std::pow(radix * radix - 1, bodies);
  return count;
}

bool counts_holes(const HilbertSpace& space) {
  return space.has_fermions() && 2 * space.get_particle_count() > space.lattice.site_count;
}

std::vector<MaskClass> find_mask_classes(const HilbertSpace& space,
                                         std::span<const SymmetryOperation> group, int m) {
  std::vector<MaskClass> classes;
  const auto extend = [&](this const auto& self, std::uint64_t mask, int first_site) -> void {
    const auto precedes = [&](const auto& operation) {
      return permute_sites(mask, operation.site_image) < mask;
    };
    if (std::ranges::none_of(group, precedes)) {
      MaskClass& added = classes.emplace_back(mask);
      for (const SymmetryOperation& operation : group) {
        if (permute_sites(mask, operation.site_image) == mask)
          added.stabilizer.push_back(operation);
      }
    }
    if (std::popcount(mask) == (space.has_spins() ? m : 2 * m)) return;
    for (int site = first_site; site < space.lattice.site_count; ++site) {
      self(mask | std::uint64_t{1} << site, site + 1);
    }
  };
  extend(0, 0);
  return classes;
}

void for_each_line(const SectorSpec& sector, std::uint64_t mask, int m,
                   const std::function<void(const Line&, int)>& visit) {
  const std::vector<SiteChange> changes = list_site_changes(sector.hilbert_space, m);
  Line line;
  const auto extend = [&](this const auto& self, std::uint64_t sites, int bodies,
                          int charge) -> void {
    if (bodies > m || (!sector.hilbert_space.has_spins() && bodies - charge > m)) return;
    if (sites == 0) {
      if (charge == 0 || !conserves_charge(sector)) visit(line, bodies);
      return;
    }
    for (const SiteChange& change : changes) {
      line.bra[std::countr_zero(sites)] = static_cast<std::uint8_t>(change.bra);
      line.ket[std::countr_zero(sites)] = static_cast<std::uint8_t>(change.ket);
      self(sites & (sites - 1), bodies + change.body_count, charge + change.bra - change.ket);
    }
  };
  extend(mask, 0, 0);
}

std::vector<std::vector<Line>> find_line_classes(const SectorSpec& sector,
                                                 std::span<const SymmetryOperation> group, int m) {
  std::vector<std::vector<Line>> lines(m + 1);
  for (const MaskClass& masks : find_mask_classes(sector.hilbert_space, group, m)) {
    for_each_line(sector, masks.mask, m, [&](const Line& line, int body_count) {
      const auto precedes = [&](const SymmetryOperation& operation) {
        const Line image = transform_line(sector.hilbert_space, operation, line);
        return image < line || Line{image.ket, image.bra} < line;
      };
      if (std::ranges::none_of(masks.stabilizer, precedes)) lines[body_count].push_back(line);
    });
  }
  return lines;
}

ComplementSpace::ComplementSpace(const HilbertSpace& space, int body_count)
    : site_count(space.lattice.site_count - (space.has_spins()      ? body_count
                                             : space.has_fermions() ? 2 * body_count
                                                                    : 0)),
      max_digit(space.local_space.get_max_digit()) {
  if (!space.has_spins()) particle_count = space.get_max_bodies() - body_count;
}

std::vector<ProductState> ComplementSpace::list_states() const {
  std::vector<ProductState> states;
  ProductState state{};
  const auto extend = [&](this const auto& self, int sites, int particles) -> void {
    if (particles > sites * max_digit) return;
    if (sites == 0) return states.push_back(state);
    for (int digit = 0; digit <= max_digit && (particle_count < 0 || digit <= particles); ++digit) {
      state[sites - 1] = static_cast<std::uint8_t>(digit);
      self(sites - 1, particles - digit);
    }
  };
  extend(site_count, particle_count);
  return states;
}

double ComplementSpace::count_states() const {
  if (particle_count < 0) return std::pow(max_digit + 1, site_count);
  return binomial(max_digit > 1 ? site_count + particle_count - 1 : site_count, particle_count);
}

ProductState embed_complement(const HilbertSpace& space, const Line& line,
                              const ProductState& complement) {
  if (space.has_bosons()) return complement;
  ProductState embedded{};
  for (int site = 0, next = 0; site < space.lattice.site_count; ++site) {
    if (line.bra[site] == line.ket[site]) embedded[site] = complement[next++];
  }
  return embedded;
}

LineElement find_line_element(const ProductSpace& space, const Line& line,
                              const ProductState& complement) {
  const HilbertSpace& hilbert_space = space.get_hilbert_space();
  const bool holes = counts_holes(hilbert_space);
  const ProductState embedded = embed_complement(hilbert_space, line, complement);
  Line states = line;
  int below = 0;
  int swaps = 0;
  for (int site = 0; site < hilbert_space.lattice.site_count; ++site) {
    const bool differs = line.bra[site] != line.ket[site];
    const int digit = holes && !differs ? 1 - embedded[site] : embedded[site];
    states.bra[site] += digit;
    states.ket[site] += digit;
    below += digit;
    if (differs) swaps += below;
  }
  return {space.find_index(states.bra), space.find_index(states.ket),
          hilbert_space.has_fermions() && swaps % 2 != 0};
}

std::vector<double> count_lines(const SectorSpec& sector, int m) {
  const std::vector<SiteChange> changes = list_site_changes(sector.hilbert_space, m);
  const int charge_factor = conserves_charge(sector) ? 1 : 0;
  std::map<std::pair<int, int>, double> counts = {{{0, 0}, 1}};  // by bodies and charge
  for (int site = 0; site < sector.hilbert_space.lattice.site_count; ++site) {
    for (const auto& [key, count] : auto(counts)) {
      for (const SiteChange& change : changes) {
        const int bodies = key.first + change.body_count;
        const int charge = key.second + charge_factor * (change.bra - change.ket);
        if (bodies > m || (!sector.hilbert_space.has_spins() && bodies - charge > m)) continue;
        counts[{bodies, charge}] += count;
      }
    }
  }
  std::vector<double> result;
  for (int bodies = 0; bodies <= m; ++bodies) result.push_back(counts[{bodies, 0}]);
  return result;
}

}  // namespace ethmeasure::lambda1
