#include "analysis/lambda1/run_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/lambda1/exact_solver.hpp"
#include "analysis/lambda1/witness_search.hpp"
#include "analysis/lambda1/witness_terms.hpp"

namespace ethmeasure::lambda1 {

RunSolver::RunSolver(const StageInput& input)
    : plan_(static_cast<const Plan&>(input.step->plan)), m_max_(get_m_max(input.spec)) {
  if (input.shells.window.states.size() == 0) return;
  const Shells shells = select_shells(input.shells, input.shells.window.states);
  const Measure& measure = plan_.get_measure();
  deviation_sq_ = measure.evaluate({0, std::ssize(measure.get_unit_costs())},
                                   {.vectors = input.system.vectors,
                                    .shells = shells,
                                    .kernels = input.kernels,
                                    .workspace_bytes = input.step->workspace_bytes});
}

std::vector<Candidate> RunSolver::rank_candidates(const StageInput& input, int m) const {
  const IndexRange window = input.shells.window.states;
  const double space_dimension = input.basis.get_hilbert_space().get_dimension();
  std::vector<Candidate> ranked;
  for (std::int64_t state = window.first; state < window.last; ++state) {
    const IndexRange shell = input.shells.members[state - input.shells.measured.first];
    const auto row = deviation_sq_.begin() + (state - window.first) * m_max_;
    const double squared_norm = std::max(std::accumulate(row, row + m, 0.0), 0.0);
    if (shell.size() > 1)
      ranked.push_back({state, shell, std::sqrt(space_dimension * squared_norm)});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Candidate::upper);
  for (Candidate& candidate : ranked) {
    candidate.upper =
        std::min(candidate.upper, 2 - 2 / static_cast<double>(candidate.shell.size()));
  }
  return ranked;
}

OperatorSpace& RunSolver::prepare_operators(const StageInput& input, int m) {
  if (!basis_) basis_.emplace(input.basis.get_spec());
  const bool dense = plan_.is_dense(m);
  if (std::exchange(sparse_m_, dense ? 0 : m) != (dense ? 0 : m)) operators_.reset();
  if (!operators_) {
    operators_.emplace(*basis_, input.basis, input.system.vectors, dense ? m_max_ : m, dense,
                       input.kernels);
  }
  return *operators_;
}

Result RunSolver::solve_problem(const StageInput& input, const Problem& problem,
                                double known_lower) {
  if (problem.candidates.empty()) return {};
  if (has_closed_form(input.basis.get_hilbert_space(), problem.m))
    return solve_one_spin(input, problem.candidates);
  OperatorSpace& operators = prepare_operators(input, problem.m);
  const bool is_exact = get_mode(input.spec) == Mode::kExact;
  if (is_exact && !blocks_) {
    blocks_.emplace(operators, plan_.count_slots(input.system.vectors.complex,
                                                 static_cast<double>(input.step->workspace_bytes),
                                                 input.step->is_on_gpu));
  }
  const Solution solution =
      is_exact ? solve_exactly(problem, operators, *blocks_, get_tolerance(input.spec), known_lower)
               : search_witness(problem, operators);
  if (solution.state < 0) return {.upper = solution.upper};
  return {solution.lower, solution.upper, solution.state,
          expand_in_terms(operators, solution.witness.data(), problem.m, host_rows_)};
}

// The leading eigenstates give a lower bound by which the others are dropped early. Shards may rank
// them differently, so every step reports its own.
std::vector<Result> RunSolver::solve(const StageInput& input, int m, IndexRange subsets,
                                     const Progress& progress) {
  const std::vector<Candidate> ranked = rank_candidates(input, m);
  const std::int64_t subset_count = plan_.get_subset_count();
  if (subset_count == 1) return {solve_problem(input, {m, ranked, progress}, 0)};
  const double leading_fraction = leading_results_.contains(m) ? 0 : 0.5;
  if (!leading_results_.contains(m)) {
    const Progress leading_progress = [&](double fraction) {
      progress(leading_fraction * fraction);
    };
    leading_results_[m] = solve_problem(
        input, {m, ranked | std::views::take(Plan::kLeadingCount), leading_progress}, 0);
  }
  const Progress other_progress = [&](double fraction) {
    progress(std::lerp(leading_fraction, 1.0, fraction));
  };
  std::vector<Candidate> others;
  for (const Candidate& candidate : ranked | std::views::drop(Plan::kLeadingCount)) {
    if (subsets.contains(candidate.state % subset_count)) others.push_back(candidate);
  }
  const Result& leading = leading_results_[m];
  return {leading, solve_problem(input, {m, others, other_progress}, leading.lower)};
}

}  // namespace ethmeasure::lambda1
