#include "scheduling/run_cost.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "operators/reachable_states.hpp"
#include "spectrum/blocks/block_solver.hpp"

namespace ethmeasure {
namespace {

// Degenerate or banded spectra have shells up to this many times the usual size. A job that fits
// only the usual ones would fail after its diagonalization.
constexpr double kMaxShellFactor = 3;

double estimate_column_entries(const CompiledOperator& hamiltonian, const SectorChoice& choice,
                               const Sector& basis) {
  const ProductState typical =
      basis.get_product_space().get_state(basis.get_representative(basis.get_dimension() / 2));
  double count = 0;
  hamiltonian.for_each_target(typical, [&](const ProductState&, Complex, int, int) { ++count; });
  const int site_count = basis.get_hilbert_space().lattice.site_count;
  return count + (choice.matrix_dimension > choice.dimension ? site_count * site_count / 4.0 : 0);
}

void add_split_stage(RunCost& cost, const WorkPlan& plan, const RunSize& size, bool gpu) {
  const RunSpec& spec = size.spec;
  const auto dimension = static_cast<double>(size.choice.dimension);
  const double state_count = size.count_measured_states();
  const ScalarType type{cost.complex, spec.precision};
  const double flops = std::ranges::fold_left(plan.get_unit_costs(), 0.0, std::plus()) *
                       get_unit_weight(state_count, type);
  cost.split_flops += flops;
  if (flops > 0) {
    cost.cpu_fraction += (plan.get_cpu_fraction() - cost.cpu_fraction) * flops / cost.split_flops;
  }

  const auto estimate_workspace = [&](double shell_size) {
    return plan.estimate_workspace(
        type, static_cast<std::int64_t>(std::min(state_count + shell_size, dimension)),
        static_cast<std::int64_t>(std::ceil(shell_size)), gpu);
  };
  const double shell_size =
      dimension * estimate_central_fraction(2 * spec.shells.shell_factor / spec.chain.sites);
  Workspace& workspace = cost.workspace;
  workspace.min_bytes =
      std::max(workspace.min_bytes,
               estimate_workspace(std::min(kMaxShellFactor * shell_size, dimension)).min_bytes);
  workspace.host_bytes = std::max(workspace.host_bytes, estimate_workspace(shell_size).host_bytes);
  workspace.preferred_bytes = std::max({workspace.preferred_bytes, workspace.min_bytes,
                                        estimate_workspace(shell_size).preferred_bytes});
}

}  // namespace

Workspace estimate_split_workspace(const RunSpec& spec, const SectorChoice& sector, RunCost cost,
                                   const SectorContext& context, bool gpu) {
  SectorChoice choice = sector;
  choice.dimension = std::min(choice.dimension, static_cast<std::int64_t>(cost.dimension));
  cost.workspace = {};
  for (const SplitStage& split : context.split_stages) {
    add_split_stage(cost, *split.plan, {spec, choice, cost.product_state_count}, gpu);
  }
  return cost.workspace;
}

double get_unit_weight(double state_count, ScalarType type) {
  return state_count * static_cast<double>(type.bytes()) / sizeof(Complex);
}

SolvedSize estimate_solved_size(const CompiledOperator& hamiltonian, const SectorChoice& choice,
                                const std::shared_ptr<const Sector>& basis,
                                BlockSelection selection) {
  constexpr std::int64_t kMinDimension = 1000;
  const SolvedSize whole{.dimension = choice.matrix_dimension};
  if (!selection.searches() || choice.dimension < kMinDimension ||
      choice.dimension != choice.matrix_dimension || connects_most_states(hamiltonian, *basis)) {
    return whole;
  }
  const BlockSolver solver(hamiltonian, choice, basis, selection);
  const std::vector<MatrixComponent>& components = solver.get_components();
  if (components.empty()) return whole;
  SolvedSize size{std::ssize(components), std::ssize(components.front()), 0, 0};
  const std::size_t last = selection.mode == BlockSelection::Mode::kAll
                               ? components.size() - 1
                               : std::min<std::size_t>(selection.index, components.size() - 1);
  for (const MatrixComponent& component : components) {
    if (component.size() < components[last].size()) break;
    const double ratio =
        static_cast<double>(component.size()) / static_cast<double>(size.dimension);
    size.square_sum += ratio * ratio;
    size.cube_sum += ratio * ratio * ratio;
  }
  return size;
}

RunCost estimate_run_cost(const RunSpec& spec, const CompiledOperator& hamiltonian,
                          const SectorChoice& sector, const SolvedSize& solved,
                          const SectorContext& context, bool gpu) {
  SectorChoice choice = sector;
  if (solved.component_count > 1) choice.dimension = choice.matrix_dimension = solved.dimension;
  const RunSize size{spec, choice, context.basis->get_product_space().get_count()};
  const auto n = static_cast<double>(choice.matrix_dimension);
  RunCost cost{
      .dimension = n, .complex = !choice.real, .product_state_count = size.product_state_count};
  const double column_entries = estimate_column_entries(hamiltonian, choice, *context.basis);
  cost.build_flops = 2e7 + column_entries * (3000 * n + 1000 * cost.product_state_count);
  cost.solve_flops = cost.complex ? n * n * (18 * n + 5000) : n * n * (5 * n + 3000);
  cost.solve_flops *= solved.cube_sum;
  cost.sparse_bytes =
      48 * static_cast<double>(sector.matrix_dimension) * std::min(column_entries, n);
  cost.retained_bytes = (solved.square_sum - 1) * cost.get_vector_bytes();
  cost.record_bytes = estimate_stored_bytes(size);
  for (const auto& stage : get_stages()) {
    if (!stage->is_enabled(spec)) continue;
    const StageCost own = stage->estimate_cost(size);
    cost.unsplit = {cost.unsplit.flops + own.flops,
                    std::max(cost.unsplit.host_bytes, own.host_bytes),
                    std::max(cost.unsplit.backend_bytes, own.backend_bytes)};
  }
  for (const SplitStage& split : context.split_stages)
    add_split_stage(cost, *split.plan, size, gpu);
  return cost;
}

}  // namespace ethmeasure
