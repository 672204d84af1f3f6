#include "symmetry/symmetry_finder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "symmetry/total_spin.hpp"

namespace ethmeasure {
namespace {

constexpr int kMaxLegs = 4;

}  // namespace

SymmetryFinder::SymmetryFinder(const CompiledOperator& hamiltonian)
    : hamiltonian_(hamiltonian),
      space_(hamiltonian.get_hilbert_space()),
      lattice_(space_.lattice),
      whole_space_{OperatorProbe(hamiltonian), SymmetryGroup(lattice_)},
      conserves_sz_(space_.has_spins() && get_probe().conserves_charge(kOccupation)) {
  if (!lattice_.is_periodic()) return;
  for (int shift = 1; shift < lattice_.site_count && unit_cell_ == 0; ++shift) {
    if (lattice_.site_count % shift == 0 && is_symmetry({lattice_.make_translation(shift)}, {})) {
      unit_cell_ = shift;
    }
  }
}

bool SymmetryFinder::conserves_total_spin() {
  if (!conserves_total_spin_) {
    conserves_total_spin_ =
        space_.has_spins() && space_.constraint == Constraint::kNone &&
        std::ranges::all_of(get_probe().get_scale_classes(), commutes_with_total_spin);
  }
  return *conserves_total_spin_;
}

bool SymmetryFinder::is_symmetry(const SymmetryOperation& operation, const Charges& charges) {
  const std::optional<int> occupation = charges[kOccupation];
  const bool within_sz = operation.flip && occupation;
  if (within_sz && 2 * *occupation != space_.get_max_occupation()) return false;
  if (within_sz && !zero_sz_) {
    zero_sz_.emplace(OperatorProbe(hamiltonian_, charges), whole_space_.symmetries);
  }
  Tests& tests = within_sz ? *zero_sz_ : whole_space_;
  if (tests.rejected.contains(operation)) return false;
  if (tests.symmetries.contains(operation)) return true;
  if (!tests.probe.commutes_with(operation)) {
    tests.rejected.insert(operation);
    return false;
  }
  tests.symmetries.add_generator(operation);
  return true;
}

std::optional<SymmetryOperation> SymmetryFinder::find_operation(Symmetry symmetry,
                                                                const Charges& charges) {
  std::vector<SymmetryOperation> candidates;
  if (symmetry == Symmetry::kMomentum && unit_cell_ > 0) {
    candidates.push_back({lattice_.make_translation(unit_cell_)});
  } else if (symmetry == Symmetry::kReflection) {
    for (int shift = 0; shift < count_mirror_axes(); ++shift) {
      candidates.push_back({lattice_.make_mirror(shift)});
    }
  } else if ((symmetry == Symmetry::kFlip && space_.has_spins()) ||
             (symmetry == Symmetry::kParticleHole && space_.has_fermions())) {
    candidates.push_back(make_on_site(true, false));
  } else if (symmetry == Symmetry::kZParity && space_.has_spins()) {
    candidates.push_back(make_on_site(false, true));
  }
  for (const SymmetryOperation& candidate : candidates) {
    if (is_symmetry(candidate, charges)) return candidate;
  }
  return {};
}

std::vector<SymmetryOperation> SymmetryFinder::find_products_with(
    const SymmetryOperation& within_cells, const Charges& charges) {
  std::vector<SitePermutation> permutations = {lattice_.make_translation(0)};
  if (get_period() % 2 == 0) {  // with open ends, this swaps legs that are numbered consecutively
    permutations.push_back(lattice_.make_translation(get_period() / 2));
  }
  for (int shift = 0; shift < count_mirror_axes(); ++shift) {
    permutations.push_back(lattice_.make_mirror(shift));
  }
  std::vector on_site = {make_on_site(false, false)};
  if (!space_.has_bosons()) on_site.push_back(make_on_site(true, false));
  if (space_.has_spins() && !charges[kOccupation]) {  // at a fixed sz, z-parity is a scalar
    on_site.insert(on_site.end(), {make_on_site(false, true), make_on_site(true, true)});
  }
  std::vector<SymmetryOperation> found;
  for (const SitePermutation& permutation : permutations) {
    for (const SymmetryOperation& local : on_site) {
      SymmetryOperation product = SymmetryOperation{permutation} * within_cells * local;
      if (is_symmetry(product, charges)) found.push_back(std::move(product));
    }
  }
  return found;
}

const std::vector<SymmetryOperation>& SymmetryFinder::find_products(const Charges& charges) {
  const auto [known, inserted] = products_.try_emplace(charges);
  std::vector<SymmetryOperation>& found = known->second;
  if (!inserted) return found;
  found = find_products_with(make_on_site(false, false), charges);
  // One kind of cell only: several could generate every permutation of the sites.
  for (int cell_size = 2; cell_size <= kMaxLegs && cell_size < lattice_.site_count; ++cell_size) {
    if (get_period() % cell_size != 0) continue;
    for (int first_site = 0; first_site < std::min(cell_size, count_mirror_axes()); ++first_site) {
      const std::vector<SymmetryOperation> more =
          find_products_with({lattice_.make_cell_reversal(cell_size, first_site)}, charges);
      found.append_range(more);
      if (!more.empty()) return found;
    }
  }
  return found;
}

std::string describe_operation(const SymmetryOperation& operation, const HilbertSpace& space) {
  const SitePermutation& image = operation.site_image;
  std::vector<std::string> factors;
  if (image == space.lattice.make_translation(image[0])) {
    if (image[0] != 0) factors.push_back(fmt::format("translation by {}", image[0]));
  } else if (image == space.lattice.make_mirror(image.back())) {
    factors.push_back(fmt::format("mirror j -> {} - j", image[0]));
  } else {
    factors.push_back(fmt::format("sites to ({})", fmt::join(image, " ")));
  }
  if (operation.flip) factors.emplace_back(space.has_fermions() ? "particle-hole" : "flip");
  if (operation.z_parity) factors.emplace_back("z-parity");
  return fmt::format("{}", fmt::join(factors, " x "));
}

}  // namespace ethmeasure
