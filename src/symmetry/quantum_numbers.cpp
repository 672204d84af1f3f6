#include "symmetry/quantum_numbers.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ethmeasure {
namespace {

using enum Symmetry;

constexpr double kMaxCombined = 1024;

std::string format_assignment(Symmetry symmetry, double value) {
  if (symmetry == kMomentum || symmetry == kSz || symmetry == kTotalSpin) {
    return fmt::format("{} = {}", get_setting_name(symmetry), value);
  }
  return fmt::format("{} = {:+}", get_setting_name(symmetry), value);
}

InputError make_error(Symmetry symmetry, const QuantumNumbers& requested,
                      const std::string& problem) {
  return InputError(
      fmt::format("{}: {}", format_assignment(symmetry, requested[symmetry].value), problem),
      std::string(get_setting_name(symmetry)));
}

bool is_integer(double value) { return value == std::floor(value); }

// Returns why the Hamiltonian cannot have this quantum number in any sector; empty if it can.
std::string explain_missing_symmetry(Symmetry symmetry, const HilbertSpace& space,
                                     SymmetryFinder& finder) {
  const bool for_spins =
      symmetry == kSz || symmetry == kFlip || symmetry == kZParity || symmetry == kTotalSpin;
  if (for_spins && !space.has_spins()) return "only spins have this symmetry";
  if (symmetry == kParticleHole &&
      (!space.has_fermions() || 2 * space.get_particle_count() != space.lattice.site_count)) {
    return "only fermions at half filling have this symmetry";
  }
  if (symmetry == kMomentum && !space.lattice.is_periodic()) {
    return "an open chain has no translation symmetry";
  }
  if (symmetry == kSz) return finder.conserves_sz() ? "" : "the model does not conserve sz";
  if (symmetry == kTotalSpin) {
    return finder.conserves_total_spin() ? "" : "the model does not conserve the total spin";
  }
  const int max_occupation = space.get_max_occupation();
  const bool at_zero_sz = finder.conserves_sz() && max_occupation % 2 == 0 &&
                          finder.find_operation(symmetry, {max_occupation / 2});
  if (symmetry == kCombined || finder.find_operation(symmetry, {}) || at_zero_sz) return "";
  return fmt::format("the model lacks the {} symmetry",
                     symmetry == kMomentum ? "translation" : get_setting_name(symmetry));
}

// Returns the valid values, if this is not one of them; otherwise empty.
std::string describe_violated_range(Symmetry symmetry, double value, const HilbertSpace& space,
                                    int cell_count) {
  const double max = space.get_max_occupation() / 2.0;
  if (symmetry == kMomentum) {
    if (is_integer(value) && std::abs(value) < cell_count) return "";
    return fmt::format("a whole number from 0 to {} (the ring has {} unit cells)", cell_count - 1,
                       cell_count);
  }
  if (symmetry == kSz || symmetry == kTotalSpin) {
    const double min = symmetry == kSz ? -max : max - std::floor(max);
    if (is_integer(max - value) && value >= min && value <= max) return "";
    return fmt::format("{} to {} in steps of 1", min, max);
  }
  const double size = std::abs(value);
  const bool valid = is_integer(size) && size >= 1 && size <= kMaxCombined;
  return valid && (size == 1 || symmetry == kCombined) ? "" : "+1 or -1";
}

}  // namespace

QuantumNumbers validate_numbers(QuantumNumbers requested, SymmetryFinder& finder) {
  const HilbertSpace& space = finder.get_hamiltonian().get_hilbert_space();
  const int cell_count = finder.get_unit_cell() > 0
                             ? space.lattice.site_count / finder.get_unit_cell()
                             : space.lattice.site_count;
  QuantumNumber& k = requested[kMomentum];
  if (k.mode == QuantumNumber::Mode::kZoneEdge) {
    if (cell_count % 2 != 0) {
      throw InputError(
          fmt::format("k = L/2 needs an even number of unit cells, and this ring has {}",
                      cell_count),
          "k");
    }
    k = QuantumNumber::fixed(cell_count / 2.0);
  }
  for (const Symmetry symmetry : kSymmetries) {
    if (!is_fixed(requested[symmetry])) continue;
    if (const std::string cause = explain_missing_symmetry(symmetry, space, finder);
        !cause.empty()) {
      throw make_error(symmetry, requested, cause + "; leave it out or use auto");
    }
    const std::string range =
        describe_violated_range(symmetry, requested[symmetry].value, space, cell_count);
    if (!range.empty()) throw make_error(symmetry, requested, "out of range; use " + range);
    requested[symmetry].value += 0.0;  // turns -0 into 0
  }
  if (is_fixed(k) && k.value < 0) k.value += cell_count;
  return requested;
}

InputError make_conflict_error(Symmetry symmetry, const QuantumNumbers& requested,
                               const QuantumNumbers& chosen) {
  const char* requirement = "this symmetry must map the sector onto itself";
  if (symmetry == kReflection) requirement = "reflection needs k = 0 or L/2";
  if (symmetry == kFlip) requirement = "flip needs sz = 0";
  if (symmetry == kZParity) requirement = "z-parity and flip exclude each other where 2SL is odd";
  if (symmetry == kParticleHole) requirement = "for even N, particle-hole changes k by L/2";
  if (symmetry == kCombined) requirement = "the model has no such combined symmetry here";
  return make_error(symmetry, requested,
                    fmt::format("{}, and the sector has {}; leave it out or change the sector",
                                requirement, describe_numbers(chosen)));
}

std::string describe_numbers(const QuantumNumbers& numbers) {
  std::string text;
  for (const Symmetry symmetry : kSymmetries) {
    if (!is_fixed(numbers[symmetry])) continue;
    text += (text.empty() ? "" : ", ") + format_assignment(symmetry, numbers[symmetry].value);
  }
  return text.empty() ? "no quantum numbers" : text;
}

}  // namespace ethmeasure
