#include "basis/sector.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/parallel.hpp"
#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kStatesPerBlock = 8192;

}  // namespace

int get_unit_cell(const SectorSpec& sector) {
  const Lattice& lattice = sector.hilbert_space.lattice;
  if (sector.symmetries.empty()) return lattice.site_count;
  const SymmetryOperation& first = sector.symmetries.front().operation;
  const int shift = first.site_image[0];
  const bool is_translation = shift > 0 && lattice.site_count % shift == 0 &&
                              first == SymmetryOperation{lattice.make_translation(shift)};
  return is_translation ? shift : lattice.site_count;
}

Sector::Sector(const SectorSpec& spec)
    : spec_{spec.hilbert_space, spec.charges, {}},
      product_space_(spec.hilbert_space, spec.charges) {
  const auto state_count = checked_size<std::int32_t>(
      static_cast<std::int64_t>(std::min(product_space_.get_count(), 0x1p62)),
      "the number of product states");
  basis_index_.resize(state_count);
  std::ranges::iota(basis_index_, 0);
  phase_numerator_.assign(state_count, 0);
  representative_ = basis_index_;
  orbit_size_.assign(state_count, 1);
  modulus_.assign(state_count, 1);
  for (const ResolvedSymmetry& symmetry : spec.symmetries) {
    const std::optional<Action> action = find_action(symmetry.operation);
    if (!action) throw std::logic_error("the symmetries of a sector are incompatible");
    refine(symmetry, *action);
  }
}

std::optional<Sector::Action> Sector::find_action(const SymmetryOperation& operation) const {
  const ProductSpace& space = product_space_;
  const auto denominator = static_cast<int>(roots_.size());
  Action action{std::vector<std::int32_t>(get_dimension()), std::vector<int>(get_dimension()),
                denominator};
  std::atomic<bool> consistent = true;
  // The representatives define the image of each basis vector, and the other states must agree.
  for (const bool representatives : {true, false}) {
    for_each_block(space.size(), kStatesPerBlock, [&](std::int64_t first, std::int64_t last) {
      for (auto cursor = space.get_cursor(first); cursor.index < last && consistent;
           space.advance(cursor)) {
        const std::int32_t from = basis_index_[cursor.index];
        if (from == kOutside || (representative_[from] == cursor.index) != representatives) {
          continue;
        }
        const SignedState image =
            apply_operation(operation, spec_.hilbert_space.local_space, cursor.state);
        const std::int64_t target = space.find_index(image.state);
        const std::int32_t to = target == ProductSpace::kAbsent ? kOutside : basis_index_[target];
        if (to == kOutside || orbit_size_[to] != orbit_size_[from]) {
          consistent = false;
          break;
        }
        const int numerator = (phase_numerator_[cursor.index] - phase_numerator_[target] +
                               denominator + (image.negative ? denominator / 2 : 0)) %
                              denominator;
        if (representatives) {
          action.image[from] = to;
          action.phase_numerator[from] = numerator;
        } else if (action.image[from] != to || action.phase_numerator[from] != numerator) {
          consistent = false;
        }
      }
    });
    if (get_dimension() == space.size()) break;
  }
  if (!consistent) return {};
  return action;
}

Sector Sector::resolve_symmetry(const ResolvedSymmetry& symmetry, const Action& action) const {
  Sector sector = *this;
  sector.refine(symmetry, action);
  return sector;
}

Sector Sector::select_states(std::span<const std::int32_t> indices) const {
  Sector sector = *this;
  std::vector<std::int32_t> new_index(get_dimension(), kOutside);
  for (std::int32_t index = 0; index < std::ssize(indices); ++index)
    new_index[indices[index]] = index;
  for (std::int32_t& index : sector.basis_index_) {
    if (index != kOutside) index = new_index[index];
  }
  const auto select = [&]<class T>(std::vector<T>& values) {
    std::vector<T> selected;
    selected.reserve(indices.size());
    for (const std::int32_t index : indices) selected.push_back(values[index]);
    values = std::move(selected);
  };
  select(sector.representative_);
  select(sector.orbit_size_);
  select(sector.modulus_);
  return sector;
}

// Each cycle of basis vectors holds one eigenvector with the requested eigenvalue, or none.
void Sector::refine(const ResolvedSymmetry& symmetry, const Action& action) {
  constexpr int kUnvisited = -1;
  const int denominator = checked_size<std::uint16_t>(
      std::lcm(action.phase_denominator, symmetry.eigenvalue.get_denominator()),
      "the denominator of a sector's phases");
  const int factor = denominator / action.phase_denominator;
  const int inverse_eigenvalue = denominator - symmetry.eigenvalue.get_numerator(denominator);
  std::vector<std::int32_t> new_index(get_dimension(), kOutside);
  std::vector<int> added_numerator(get_dimension(), kUnvisited);
  std::vector<std::int32_t> representatives;
  std::vector<std::int32_t> orbit_sizes;
  std::vector<std::int32_t> cycle;
  for (std::int32_t start = 0; start < get_dimension(); ++start) {
    int numerator = 0;
    cycle.clear();
    for (auto index = start; added_numerator[index] == kUnvisited; index = action.image[index]) {
      cycle.push_back(index);
      added_numerator[index] = numerator;
      numerator =
          (numerator + factor * action.phase_numerator[index] + inverse_eigenvalue) % denominator;
    }
    if (cycle.empty() || numerator != 0) continue;
    for (const std::int32_t member : cycle) {
      new_index[member] = static_cast<std::int32_t>(representatives.size());
    }
    representatives.push_back(representative_[start]);
    orbit_sizes.push_back(orbit_size_[start] * static_cast<std::int32_t>(cycle.size()));
  }

  roots_.resize(denominator);
  for (int power = 0; power < denominator; ++power) {
    roots_[power] = Phase(power, denominator).to_complex();
  }
  real_ = true;
  for (std::size_t state = 0; state < basis_index_.size(); ++state) {
    const std::int32_t old_index = basis_index_[state];
    if (old_index == kOutside) continue;
    const int numerator =
        (factor * phase_numerator_[state] + added_numerator[old_index]) % denominator;
    basis_index_[state] = new_index[old_index];
    phase_numerator_[state] = static_cast<std::uint16_t>(numerator);
    real_ = real_ && (new_index[old_index] == kOutside || roots_[numerator].imag() == 0);
  }
  representative_ = std::move(representatives);
  orbit_size_ = std::move(orbit_sizes);
  modulus_ = std::vector<double>(orbit_size_.size());
  for (std::size_t index = 0; index < modulus_.size(); ++index) {
    modulus_[index] = 1 / std::sqrt(orbit_size_[index]);
  }
  spec_.symmetries.push_back(symmetry);
}

}  // namespace ethmeasure
