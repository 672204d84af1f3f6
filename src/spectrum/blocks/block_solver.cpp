#include "spectrum/blocks/block_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>

#include "ethmeasure/core/error.hpp"
#include "spectrum/blocks/eigenstate_split.hpp"
#include "spectrum/blocks/weak_symmetry.hpp"
#include "spectrum/level_refinement.hpp"
#include "spectrum/resolution.hpp"

namespace ethmeasure {
namespace {

std::string describe_small_blocks() {
  return fmt::format("{}: no block would have {} states, as in a classical model", kNotSplitPrefix,
                     kMinBlockDimension);
}

// Returns why the spectrum of a block may still be a superposition of several; empty if it is not.
std::string describe_inconclusive_test(const ProbeResult& probed, const ProbedBlock& block) {
  if (probed.is_classical) return {};
  if (probed.subsystem_count > 1) {
    return fmt::format(
        "the sites form {} subsystems that do not interact, so each conserves its own energy",
        probed.subsystem_count);
  }
  if (block.is_irreducible || block.weak_symmetry) return {};
  return "some eigenstates are coupled too weakly to tell from rounding error, as when the terms "
         "differ greatly in size";
}

}  // namespace

// An invariant subspace that may consist of several blocks.
struct BlockSolver::Candidate {
  enum class State : std::uint8_t { kUnsolved, kSolved, kProbed };

  State state = State::kUnsolved;
  std::int64_t dimension = 0;
  const MatrixComponent* component = nullptr;  // null for the whole matrix
  std::size_t part_index = 0;                  // among the blocks of that component
  std::optional<SectorHamiltonian> matrix;
  SolvedBlock block;
  bool is_refined = true;
};

// What the probes have found in the candidates so far.
struct BlockSolver::ProbeSummary {
  bool has_split = false;
  // These describe the last candidate that was probed.
  bool is_classical = false;
  bool is_irreducible = false;
};

BlockSolver::BlockSolver(const CompiledOperator& hamiltonian, const SectorChoice& choice,
                         std::shared_ptr<const Sector> basis, BlockSelection selection)
    : hamiltonian_(hamiltonian),
      choice_(choice),
      basis_(std::move(basis)),
      selection_(selection),
      matrix_(hamiltonian, choice, *basis_) {
  // Where other multiplets of total spin are shifted away, the sector is no set of basis vectors.
  if (!selection.searches() || choice.dimension <= kMinBlockDimension ||
      choice.dimension != choice.matrix_dimension) {
    return;
  }
  components_ = find_components(matrix_.get_operator());
  has_only_small_components_ = std::ssize(components_.front()) < kMinBlockDimension;
  if (components_.size() == 1 || has_only_small_components_) components_.clear();
}

std::optional<Eigenproblem> BlockSolver::get_eigenproblem() const {
  if (!components_.empty()) return {};
  return matrix_.get_eigenproblem();
}

void BlockSolver::diagonalize(Candidate& candidate, std::optional<Eigensystem> system,
                              const SolverSet& solvers) const {
  SolvedBlock& block = candidate.block;
  if (candidate.component == nullptr) {
    block.basis = basis_;
    candidate.matrix = matrix_;
  } else {
    block.basis = std::make_shared<Sector>(basis_->select_states(*candidate.component));
    candidate.matrix.emplace(
        hamiltonian_,
        SectorChoice{.dimension = candidate.dimension, .matrix_dimension = candidate.dimension},
        *block.basis);
  }
  block.system =
      system ? std::move(*system)
             : solvers.solver.solve(std::array{candidate.matrix->get_eigenproblem()}).front();
  block.scale = candidate.matrix->get_scale();
  refine_levels(block.system, candidate.matrix->get_operator(), block.scale, solvers.algebra,
                solvers.host_solver);
  candidate.state = Candidate::State::kSolved;
}

// Takes diagonalized candidates. Energies that agree within rounding error leave the order to the
// component and the part index, so that it is the same on every machine.
void BlockSolver::sort_by_lowest_energy(std::vector<Candidate>& candidates) {
  std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
    return candidate.block.system.sector.energy_min;
  });
  const auto are_separated = [](const Candidate& lower, const Candidate& upper) {
    const SectorSpectrum& low = lower.block.system.sector;
    const SectorSpectrum& high = upper.block.system.sector;
    return low.energy_min < high.energy_min - 2 * (low.rounding_error + high.rounding_error);
  };
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto last = std::ranges::next(std::adjacent_find(first, candidates.end(), are_separated),
                                        1, candidates.end());
    std::ranges::sort(first, last, {}, [](const Candidate& candidate) {
      return std::pair(candidate.component, candidate.part_index);
    });
    first = last;
  }
}

// Returns the blocks that the probes find in a diagonalized candidate.
std::vector<BlockSolver::Candidate> BlockSolver::split_candidate(Candidate candidate,
                                                                 const SolverSet& solvers,
                                                                 ProbeSummary& summary) const {
  const SolvedBlock block = std::move(candidate.block);
  ProbeResult probed = split_eigenstates(block.system, hamiltonian_, *block.basis, solvers.algebra,
                                         solvers.host_solver);
  summary.has_split = summary.has_split || probed.blocks.size() > 1;
  summary.is_classical = probed.is_classical;
  summary.is_irreducible =
      probed.blocks.front().is_irreducible && !probed.is_classical && probed.subsystem_count <= 1;
  std::vector<Candidate> parts;
  for (ProbedBlock& part : probed.blocks) {
    std::string inconclusive_reason = describe_inconclusive_test(probed, part);
    parts.push_back({.state = Candidate::State::kProbed,
                     .dimension = part.system.sector.dimension,
                     .component = candidate.component,
                     .part_index = parts.size(),
                     .matrix = candidate.matrix,
                     .block = {.basis = block.basis,
                               .system = std::move(part.system),
                               .scale = block.scale,
                               .weak_symmetry = part.weak_symmetry,
                               .inconclusive_reason = std::move(inconclusive_reason)},
                     .is_refined = probed.blocks.size() == 1});
  }
  return parts;
}

// Numbers the blocks by falling dimension and then by rising lowest energy, up to the last selected
// one. The parts of a split candidate are smaller than it, so the loop reaches them later. Returns
// no blocks if the sector is to stay whole.
SolvedBlocks BlockSolver::select_blocks(std::vector<Candidate> candidates,
                                        const SolverSet& solvers) const {
  SolvedBlocks result{.block_count = std::ssize(candidates)};
  std::map<std::int64_t, std::vector<Candidate>, std::greater<>> by_dimension;
  const auto enqueue = [&](std::vector<Candidate> added) {
    for (Candidate& candidate : added) {
      by_dimension[candidate.dimension].push_back(std::move(candidate));
    }
  };
  enqueue(std::move(candidates));

  const bool all = selection_.mode == BlockSelection::Mode::kAll;
  const auto is_complete = [&] { return !all && !result.blocks.empty(); };
  ProbeSummary summary;
  std::int64_t index = 0;
  for (auto& [dimension, group] : by_dimension) {
    if (is_complete()) break;
    if (index == 0 && dimension < kMinBlockDimension) return {.outcome = describe_small_blocks()};
    for (Candidate& candidate : group) {
      if (candidate.state == Candidate::State::kUnsolved) diagonalize(candidate, {}, solvers);
    }
    sort_by_lowest_energy(group);
    for (Candidate& queued : group) {
      if (is_complete()) break;
      Candidate candidate = std::move(queued);  // frees the vectors of an unselected block
      if (candidate.state == Candidate::State::kSolved) {
        std::vector<Candidate> parts = split_candidate(std::move(candidate), solvers, summary);
        result.block_count += std::ssize(parts) - 1;
        if (parts.size() > 1) {
          enqueue(std::move(parts));
          continue;
        }
        candidate = std::move(parts.front());
      }
      SolvedBlock& block = candidate.block;
      if (!candidate.is_refined) {
        refine_levels(block.system, candidate.matrix->get_operator(), block.scale, solvers.algebra,
                      solvers.host_solver);
      }
      if (result.block_count > 1) block.index = index;
      if (all || index == selection_.index) result.blocks.push_back(std::move(block));
      ++index;
    }
  }
  set_outcome(result, summary);
  return result;
}

void BlockSolver::set_outcome(SolvedBlocks& result, const ProbeSummary& summary) const {
  if (result.block_count == 1) {
    result.outcome = summary.is_classical ? describe_small_blocks() : kNoBlocksFound;
    result.is_irreducible = summary.is_irreducible;
    return;
  }
  const std::string components =
      fmt::format("the matrix has {} connected components", components_.size());
  constexpr const char* kByProbes = "a hidden symmetry splits the eigenstates";
  result.outcome = components_.empty() ? kByProbes
                   : summary.has_split ? components + ", and " + kByProbes
                                       : components;
}

SolvedBlocks BlockSolver::solve(std::optional<Eigensystem> system, const SolverSet& solvers,
                                bool is_known_irreducible) const {
  Candidate whole{.dimension = choice_.dimension};
  if (system) diagonalize(whole, std::move(system), solvers);

  SolvedBlocks result{.outcome = kNoBlocksFound};
  if (!selection_.searches()) {
    result.outcome =
        selection_.mode == BlockSelection::Mode::kNone ? kBlocksNotRequested : kBlocksUnresolved;
  } else if (has_only_small_components_) {
    result.outcome = describe_small_blocks();
  } else if (!components_.empty()) {
    std::vector<Candidate> candidates;
    candidates.reserve(components_.size());
    for (const MatrixComponent& component : components_) {
      candidates.push_back({.dimension = std::ssize(component), .component = &component});
    }
    result = select_blocks(std::move(candidates), solvers);
  } else if (choice_.dimension > kMinBlockDimension &&
             (!is_known_irreducible || may_have_weak_symmetry(whole.block.system.energies))) {
    result = select_blocks({whole}, solvers);
  }

  if (selection_.index >= result.block_count) {
    throw InputError(
        fmt::format(
            "block = {} does not exist: the sector has {} ({}), counted from 0", selection_.index,
            result.block_count == 1 ? "1 block" : fmt::format("{} blocks", result.block_count),
            result.outcome),
        "block");
  }
  if (result.blocks.empty()) {
    if (whole.state == Candidate::State::kUnsolved) {
      solvers.validate_whole_matrix();
      diagonalize(whole, {}, solvers);
    }
    result.blocks.push_back(std::move(whole.block));
  }
  for (const SolvedBlock& block : result.blocks) {
    validate_resolution(block.system, hamiltonian_, *block.basis, block.scale, solvers.algebra,
                        solvers.host_solver);
  }
  return result;
}

}  // namespace ethmeasure
