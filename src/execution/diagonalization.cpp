#include "execution/diagonalization.hpp"

#include <map>

#include "ethmeasure/core/error.hpp"
#include "models/expanded_terms.hpp"

namespace ethmeasure {

Diagonalization::Diagonalization(const Plan& plan, const Task& task)
    : plan_(plan),
      task_(task),
      spec_(plan.get_spec(task)),
      context_(plan.get_context(task)),
      hamiltonian_(std::make_shared<CompiledOperator>(
          compile_terms(spec_, expand_hamiltonian_terms(spec_)))),
      solver_(*hamiltonian_, plan.get_group(task).choice, context_->basis,
              plan.get_group(task).selection) {}

std::vector<SolvedRun> Diagonalization::finish(
    std::optional<Eigensystem> system, double solve_seconds, Backend& backend, Backend& host,
    const std::function<void()>& validate_whole_matrix) const {
  const Stopwatch stopwatch;
  const RunGroup& group = plan_.get_group(task_);
  SolvedBlocks solved;
  try {
    solved = solver_.solve(std::move(system),
                           {backend.get_eigensolver(), backend.get_algebra(),
                            host.get_eigensolver(), validate_whole_matrix},
                           *group.is_irreducible);
  } catch (const InputError& error) {
    throw InputError(group.describe() + ": " + error.what(), error.setting());
  }
  if (solved.is_irreducible) *group.is_irreducible = true;

  const auto run_count = static_cast<double>(solved.blocks.size());
  const double seconds = solve_seconds + stopwatch.get_seconds();
  std::map<const Sector*, std::shared_ptr<const SectorContext>> contexts = {
      {context_->basis.get(), context_}};
  std::vector<SolvedRun> runs;
  for (SolvedBlock& block : solved.blocks) {
    std::shared_ptr<const SectorContext>& context = contexts[block.basis.get()];
    if (!context) context = std::make_shared<SectorContext>(block.basis, spec_);
    std::string outcome = block.inconclusive_reason.empty()
                              ? solved.outcome
                              : kInconclusivePrefix + block.inconclusive_reason;
    runs.push_back({plan_.get_key(task_, block.index), select_block(spec_, block.index),
                    &group.choice, context, hamiltonian_, std::move(block), solved.block_count,
                    std::move(outcome), build_seconds_ / run_count, seconds / run_count});
  }
  return runs;
}

}  // namespace ethmeasure
