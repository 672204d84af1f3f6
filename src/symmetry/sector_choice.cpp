#include "symmetry/sector_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "operators/reachable_states.hpp"
#include "symmetry/involution.hpp"
#include "symmetry/quantum_numbers.hpp"
#include "symmetry/symmetry_finder.hpp"
#include "symmetry/total_spin.hpp"

namespace ethmeasure {
namespace {

using enum Symmetry;
using Mode = QuantumNumber::Mode;

constexpr std::array kInvolutions = {kReflection, kFlip, kZParity, kParticleHole};

// The choices made so far.
struct Branch {
  QuantumNumbers numbers;
  std::shared_ptr<const Sector> sector;
  std::vector<std::string> combined;  // what each resolved combined symmetry is
  int combined_signs = 0;             // bit i is set if number i has the value -1

  [[nodiscard]] const Charges& get_charges() const { return sector->get_spec().charges; }
};

// No sector and no conflict means that the branch is empty.
struct Outcome {
  std::vector<SectorChoice> sectors;
  std::optional<InputError> conflict;
};

Branch split_branch(Branch branch, const Involution& involution, double sign) {
  const Phase eigenvalue = involution.plus_eigenvalue * Phase(sign < 0 ? 1 : 0, 2);
  branch.sector = std::make_shared<const Sector>(
      branch.sector->resolve_symmetry({involution.operation, eigenvalue}, involution.action));
  return branch;
}

// A depth-first search through the symmetries in their order. Backtracking from a conflict gives
// explicit values priority.
class SectorSearch {
 public:
  SectorSearch(SymmetryFinder& finder, const QuantumNumbers& requested, SizeGuard guard,
               bool may_fragment)
      : finder_(finder),
        hamiltonian_(finder.get_hamiltonian()),
        space_(hamiltonian_.get_hilbert_space()),
        requested_(validate_numbers(requested, finder)),
        guard_(std::move(guard)),
        may_fragment_(may_fragment),
        cell_count_(finder.get_unit_cell() > 0 ? space_.lattice.site_count / finder.get_unit_cell()
                                               : 0) {}

  std::vector<SectorChoice> run() {
    std::vector<double> momenta(cell_count_);
    std::ranges::iota(momenta, 0);
    std::vector<double> sz_values;
    const int max_occupation = space_.get_max_occupation();
    for (int twice = max_occupation % 2; finder_.conserves_sz() && twice <= max_occupation;
         twice += 2) {
      sz_values.push_back(twice / 2.0);
      if (twice > 0) sz_values.push_back(-twice / 2.0);
    }
    Branch start;
    start.numbers.numbers.fill(QuantumNumber::none());
    Outcome outcome = try_values(kMomentum, momenta, start, [&](const Branch& with_k) {
      return try_values(kSz, sz_values, with_k,
                        [&](const Branch& both) { return build_sector(both); });
    });
    if (outcome.conflict) throw InputError(*outcome.conflict);
    if (outcome.sectors.empty()) {
      throw InputError(
          fmt::format("the sector with {} is empty at L = {}: choose other numbers, or use auto",
                      describe_numbers(requested_), space_.lattice.site_count));
    }
    return std::move(outcome.sectors);
  }

 private:
  using Next = std::function<Outcome(const Branch&)>;

  // Calls `next` with the values that the user's choice stands for. `possible` is empty where the
  // symmetry is not there.
  Outcome try_values(Symmetry symmetry, const std::vector<double>& possible, Branch branch,
                     const Next& next) {
    const QuantumNumber requested = requested_[symmetry];
    if (is_fixed(requested)) {
      if (possible.empty())
        return {.conflict = make_conflict_error(symmetry, requested_, branch.numbers)};
      branch.numbers[symmetry] = requested;
      return next(branch);
    }
    Outcome all;
    bool compatible = false;
    for (const double value : requested.mode == Mode::kNone ? std::vector<double>{} : possible) {
      branch.numbers[symmetry] = QuantumNumber::fixed(value);
      Outcome outcome = next(branch);
      compatible = compatible || !outcome.conflict;
      std::ranges::move(outcome.sectors, std::back_inserter(all.sectors));
      if (requested.mode == Mode::kAuto && !all.sectors.empty()) break;
    }
    if (compatible) return all;
    branch.numbers[symmetry] = QuantumNumber::none();
    return next(branch);
  }

  // Returns an upper bound on the ratio of the number of product states to the sector's dimension.
  double estimate_reduction(const QuantumNumbers& numbers, const Charges& charges) {
    SymmetryGroup named(space_.lattice);
    SymmetryGroup resolved(space_.lattice);
    const QuantumNumber k = numbers[kMomentum];
    for (const Symmetry symmetry : kSymmetries) {
      const std::optional<SymmetryOperation> operation = finder_.find_operation(symmetry, charges);
      if (!operation) continue;
      named.add_generator(*operation);
      const bool unused = (symmetry == kZParity && charges[kOccupation]) ||
                          (symmetry == kReflection && std::fmod(2 * k.value, cell_count_) > 0);
      if (!unused && requested_[symmetry].mode != Mode::kNone) resolved.add_generator(*operation);
    }
    for (const SymmetryOperation& product : finder_.find_products(charges)) {
      if (requested_[kCombined].mode != Mode::kNone && !named.contains(product)) {
        resolved.add_generator(product);
      }
    }
    return resolved.get_order();
  }

  void validate_size(const SectorSpec& spec, const QuantumNumbers& numbers) {
    const ProductSpace space(space_, spec.charges);
    const double reduction = estimate_reduction(numbers, spec.charges);
    const bool real = hamiltonian_.is_real() &&
                      (spec.symmetries.empty() || spec.symmetries[0].eigenvalue.is_real());
    const auto accepts = [&](double connected_count) {
      try {
        guard_(space.get_count(), connected_count / reduction, real);
        return true;
      } catch (const ResourceError&) {
        return false;
      }
    };
    if (may_fragment_ && space.get_count() < 0x1p31 && !accepts(space.get_count()) && accepts(1) &&
        has_acceptable_component(hamiltonian_, space, accepts)) {
      return;
    }
    guard_(space.get_count(), space.get_count() / reduction, real);
  }

  Outcome build_sector(Branch branch) {
    SectorSpec spec{space_, get_resolved_charges(space_, branch.numbers), {}};
    const QuantumNumber k = branch.numbers[kMomentum];
    if (is_fixed(k)) {
      spec.symmetries.push_back({{space_.lattice.make_translation(finder_.get_unit_cell())},
                                 Phase(-static_cast<int>(k.value), cell_count_)});
    }
    if (is_fixed(requested_[kFlip]) && !finder_.find_operation(kFlip, spec.charges)) {
      return {.conflict = make_conflict_error(kFlip, requested_, branch.numbers)};
    }
    if (guard_) validate_size(spec, branch.numbers);
    branch.sector = std::make_shared<const Sector>(spec);
    return resolve_named(branch, 0);
  }

  Outcome resolve_named(const Branch& branch, std::size_t step) {
    if (branch.sector->get_dimension() == 0) return {};
    if (step == kInvolutions.size()) return resolve_combined(branch);
    const Symmetry symmetry = kInvolutions[step];
    const std::optional<SymmetryOperation> operation =
        finder_.find_operation(symmetry, branch.get_charges());
    const std::optional<Involution> involution =
        operation && requested_[symmetry].mode != Mode::kNone
            ? find_involution(*branch.sector, *operation)
            : std::nullopt;
    const std::vector<double> signs = involution ? std::vector{1.0, -1.0} : std::vector<double>{};
    return try_values(symmetry, signs, branch, [&](const Branch& chosen) {
      const QuantumNumber sign = chosen.numbers[symmetry];
      return resolve_named(
          involution && is_fixed(sign) ? split_branch(chosen, *involution, sign.value) : chosen,
          step + 1);
    });
  }

  // Returns a product of symmetries that splits the sector, although its factors do not account for
  // it.
  std::optional<Involution> find_next_combined(const Branch& branch) {
    SymmetryGroup accounted(space_.lattice);
    for (const ResolvedSymmetry& resolved : branch.sector->get_spec().symmetries) {
      accounted.add_generator(resolved.operation);
    }
    for (const Symmetry symmetry : kSymmetries) {
      if (is_fixed(branch.numbers[symmetry])) continue;
      const auto operation = finder_.find_operation(symmetry, branch.get_charges());
      if (operation && (symmetry == kMomentum || branch.sector->find_action(*operation))) {
        accounted.add_generator(*operation);
      }
    }
    for (const SymmetryOperation& product : finder_.find_products(branch.get_charges())) {
      if (accounted.contains(product)) continue;
      if (auto involution = find_involution(*branch.sector, product)) return involution;
    }
    return {};
  }

  // The numbers +1, -1, +2, -2, ... count through the signs of all combined symmetries in binary.
  Outcome resolve_combined(Branch branch) {
    if (branch.sector->get_dimension() == 0) return {};
    const QuantumNumber requested = requested_[kCombined];
    const int requested_signs =
        2 * (static_cast<int>(std::abs(requested.value)) - 1) + (requested.value < 0 ? 1 : 0);
    const auto depth = static_cast<int>(branch.combined.size());
    const std::optional<Involution> involution = find_next_combined(branch);
    if (!involution || requested.mode == Mode::kNone) {
      if (is_fixed(requested) && (depth == 0 || requested_signs != branch.combined_signs)) {
        return {.conflict = make_conflict_error(kCombined, requested_, branch.numbers)};
      }
      const int size = 1 + branch.combined_signs / 2;
      if (depth > 0) {
        branch.numbers[kCombined] =
            QuantumNumber::fixed(branch.combined_signs % 2 == 0 ? size : -size);
      }
      return resolve_total_spin(branch, involution);
    }
    Outcome all;
    for (const int bit : {0, 1}) {
      if (is_fixed(requested) && (requested_signs >> depth) % 2 != bit) continue;
      Branch child = split_branch(branch, *involution, 1 - 2 * bit);
      child.combined.push_back(describe_operation(involution->operation, space_));
      child.combined_signs |= bit << depth;
      Outcome outcome = resolve_combined(child);
      if (outcome.conflict) return outcome;
      std::ranges::move(outcome.sectors, std::back_inserter(all.sectors));
      if (requested.mode == Mode::kAuto && !all.sectors.empty()) break;
    }
    return all;
  }

  // Indexed by twice the total spin.
  [[nodiscard]] std::vector<std::int64_t> count_spins(const Branch& branch) const {
    return count_by_total_spin(branch.sector->get_spec(),
                               is_fixed(branch.numbers[kMomentum]) ? cell_count_ : 0);
  }

  // Returns how many states have the branch's total spin, if it has one.
  [[nodiscard]] std::int64_t count_states(const Branch& branch) const {
    const QuantumNumber spin = branch.numbers[kTotalSpin];
    return is_fixed(spin) ? count_spins(branch)[static_cast<std::size_t>(2 * spin.value)]
                          : branch.sector->get_dimension();
  }

  Outcome resolve_total_spin(const Branch& branch,
                             const std::optional<Involution>& unresolved_combined) {
    std::vector<std::int64_t> counts;
    if (finder_.conserves_total_spin()) counts = count_spins(branch);
    std::vector<double> spins;
    for (std::size_t twice = 0; twice < counts.size(); ++twice) {
      if (counts[twice] > 0) spins.push_back(static_cast<double>(twice) / 2);
    }
    return try_values(kTotalSpin, spins, branch, [&](const Branch& chosen) {
      SectorChoice choice = make_choice(chosen);
      if (unresolved_combined && splits_sector(*unresolved_combined, chosen)) {
        choice.unresolved.emplace_back(get_setting_name(kCombined));
      }
      if (const QuantumNumber spin = chosen.numbers[kTotalSpin]; is_fixed(spin)) {
        const auto own = counts.begin() + static_cast<int>(2 * spin.value);
        choice.lower_spin_states = std::accumulate(counts.begin(), own, std::int64_t{0});
      } else if (spins.size() > 1) {
        choice.unresolved.emplace_back(get_setting_name(kTotalSpin));
      }
      return choice.dimension > 0 ? Outcome{{std::move(choice)}, {}} : Outcome{};
    });
  }

  // A total spin may determine the sign, as it does that of the flip at sz = 0.
  [[nodiscard]] bool splits_sector(const Involution& involution, const Branch& branch) const {
    if (!is_fixed(branch.numbers[kTotalSpin])) return !is_scalar(involution.action);
    const std::int64_t even = count_states(split_branch(branch, involution, 1));
    return 0 < even && even < count_states(branch);
  }

  bool splits_further(Symmetry symmetry, const Branch& branch) {
    if (is_fixed(branch.numbers[symmetry]) || count_states(branch) <= 1) return false;
    if (symmetry == kSz) {
      return finder_.conserves_sz() && branch.numbers[kTotalSpin] != QuantumNumber::fixed(0);
    }
    const auto operation = finder_.find_operation(symmetry, branch.get_charges());
    if (!operation) return false;
    if (const auto involution = find_involution(*branch.sector, *operation)) {
      return splits_sector(*involution, branch);
    }
    if (const auto action = branch.sector->find_action(*operation)) return !is_scalar(*action);
    return symmetry == kMomentum;  // T + 1/T keeps the sector even where T does not
  }

  SectorChoice make_choice(const Branch& branch) {
    QuantumNumbers shown = branch.numbers;
    if (is_fixed(shown[kSz])) shown[kZParity] = QuantumNumber::none();  // sz determines it
    SectorChoice choice{
        .numbers = branch.numbers,
        .spec = branch.sector->get_spec(),
        .dimension = count_states(branch),
        .matrix_dimension = branch.sector->get_dimension(),
        .real = branch.sector->is_real() && hamiltonian_.is_real(),
        .unit_cell = is_fixed(branch.numbers[kMomentum]) ? finder_.get_unit_cell() : 0,
        .description = describe_numbers(shown),
        .basis = branch.sector};
    if (choice.unit_cell > 1) {
      choice.description += fmt::format(" (unit cell of {} sites)", choice.unit_cell);
    }
    if (!branch.combined.empty()) {
      choice.description += fmt::format(" (combined: {})", fmt::join(branch.combined, "; "));
    }
    for (const Symmetry symmetry : kSymmetries) {
      if (splits_further(symmetry, branch))
        choice.unresolved.emplace_back(get_setting_name(symmetry));
    }
    return choice;
  }

  SymmetryFinder& finder_;
  const CompiledOperator& hamiltonian_;
  const HilbertSpace& space_;
  QuantumNumbers requested_;
  SizeGuard guard_;
  bool may_fragment_;
  int cell_count_;
};

}  // namespace

Charges get_resolved_charges(const HilbertSpace& space, const QuantumNumbers& numbers) {
  if (!is_fixed(numbers[kSz])) return {};
  return {static_cast<int>(numbers[kSz].value + space.get_max_occupation() / 2.0)};
}

std::vector<SectorChoice> choose_sectors(SymmetryFinder& finder, const QuantumNumbers& requested,
                                         const SizeGuard& guard, bool may_fragment) {
  return SectorSearch(finder, requested, guard, may_fragment).run();
}

}  // namespace ethmeasure
