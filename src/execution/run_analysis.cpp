#include "execution/run_analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "config/config_text.hpp"
#include "config/setting_attributes.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/version.hpp"
#include "scheduling/partition.hpp"
#include "scheduling/steps.hpp"
#include "spectrum/residual.hpp"

namespace ethmeasure {
namespace {

// Reports the progress of consecutive parts of some work, whose weights add up to `total_weight`.
class WeightedProgress {
 public:
  WeightedProgress(const Progress& progress, double total_weight)
      : progress_(progress), total_weight_(total_weight) {}

  Progress begin_part(double weight) {
    const double start = std::exchange(started_weight_, started_weight_ + weight);
    return [this, start, weight](double fraction) {
      progress_(total_weight_ > 0 ? (start + fraction * weight) / total_weight_ : 0);
    };
  }

 private:
  const Progress& progress_;
  double total_weight_;
  double started_weight_ = 0;
};

}  // namespace

void move_vectors(Eigensystem& system, Backend& from, Backend& to) {
  if (&from == &to) return;
  Eigenvectors& vectors = system.vectors;
  const std::int64_t bytes =
      std::ssize(system.energies) * vectors.length * vectors.get_type().bytes();
  Buffer copy = to.get_algebra().allocate(bytes);
  if (from.get_device_bytes()) {
    from.get_algebra().download(copy.get(), vectors.data.get(), bytes);
  } else {
    to.get_algebra().upload(copy.get(), vectors.data.get(), bytes);
  }
  vectors.data = std::move(copy);
}

RunAnalysis::RunAnalysis(SolvedRun run)
    : run_(std::move(run)),
      shells_(find_shells(run_.block.system, run_.spec.chain.sites, run_.spec.shells)) {}

void RunAnalysis::move_vectors(Backend& from, Backend& to) {
  ethmeasure::move_vectors(run_.block.system, from, to);
}

std::vector<IndexRange> RunAnalysis::make_steps(double step_flops) const {
  if (run_.context->unit_costs.empty()) return {run_.key.work_items};
  const double weight = get_unit_weight(static_cast<double>(shells_.measured.size()),
                                        {run_.block.system.vectors.complex, run_.spec.precision});
  const auto is_divisible = [&](std::int64_t unit) {
    return std::ranges::any_of(run_.context->split_stages, [&](const SplitStage& split) {
      return split.units.contains(unit) && split.plan->has_divisible_units();
    });
  };
  return divide_into_steps(run_.context->unit_costs, get_unit_range(run_.key.work_items),
                           step_flops / weight, shells_, is_divisible);
}

double RunAnalysis::get_cost_fraction(IndexRange step) const {
  if (run_.context->unit_costs.empty()) return 1;
  return get_step_fraction(run_.context->unit_costs, step, get_unit_range(run_.key.work_items));
}

void RunAnalysis::check_eigenvectors(Backend& backend) {
  residual_ =
      check_residual(*run_.hamiltonian, *run_.context->basis,
                     sample_eigenpairs(run_.block.system, backend.get_algebra()),
                     get_residual_limit(run_.block.scale, run_.block.system.sector.rounding_error));
}

void RunAnalysis::run_unsplit_stages(Backend& backend, const Progress& progress) {
  const Stopwatch stopwatch;
  const Sector& basis = *run_.context->basis;
  const RunSize size{run_.spec, *run_.choice, basis.get_product_space().get_count()};
  std::vector<std::pair<const Stage*, double>> stages;  // with their flops
  double total_flops = 0;
  for (const auto& stage : get_stages()) {
    if (!stage->is_enabled(run_.spec) || stage->get_plan_key(run_.spec)) continue;
    total_flops += stages.emplace_back(stage.get(), stage->estimate_cost(size).flops).second;
  }
  const Eigensystem energies_only{run_.block.system.sector, run_.block.system.energies, {}};
  WeightedProgress parts(progress, total_flops);
  for (const auto& [stage, flops] : stages) {
    stage->compute({run_.spec, basis, stage->needs_vectors() ? run_.block.system : energies_only,
                    shells_, backend.get_kernels(), parts.begin_part(flops)},
                   unsplit_record_);
  }
  unsplit_record_.attributes["seconds_statistics"] = stopwatch.get_seconds();
  add_description();
}

void RunAnalysis::add_description() {
  const SectorChoice& choice = *run_.choice;
  unsplit_record_.datasets["config"] = {{}, format_config(run_.spec, choice.numbers)};
  std::map<std::string, Attribute>& attributes = unsplit_record_.attributes;
  attributes.merge(get_setting_attributes(run_.spec, choice.numbers));
  attributes["version"] = std::string(version());
  attributes["seconds_build"] = run_.build_seconds;
  attributes["seconds_diagonalize"] = run_.solve_seconds;
  attributes["sector"] = choice.description;
  attributes["block"] = run_.block.index ? Attribute(*run_.block.index) : Attribute("none");
  attributes["block_test"] = run_.block_test;
  if (run_.block.weak_symmetry) attributes["weak_symmetry"] = *run_.block.weak_symmetry;
  attributes["unit_cell"] = std::int64_t{choice.unit_cell};
  attributes["unresolved_symmetries"] = fmt::to_string(fmt::join(choice.unresolved, ", "));
  attributes["dimension"] = run_.block.system.sector.dimension;
  const double space_dimension = choice.spec.hilbert_space.get_dimension();
  attributes["space_dimension"] = space_dimension <= 0x1p53
                                      ? Attribute(static_cast<std::int64_t>(space_dimension))
                                      : Attribute(space_dimension);
  attributes["shell_half_width"] = shells_.half_width;
  attributes["window_min"] = shells_.window.min;
  attributes["window_max"] = shells_.window.max;
  attributes["window_states"] = shells_.window.states.size();
}

PartialResult RunAnalysis::run_step(IndexRange step, Backend& backend, std::int64_t workspace_bytes,
                                    const Progress& progress) {
  PartialResult result{run_.key, make_level_record(run_.block.system, shells_)};
  result.key.work_items = step;
  Record& record = result.record;
  const std::vector<double>& unit_costs = run_.context->unit_costs;
  const IndexRange units = get_unit_range(step);
  const Shells step_shells = get_step_shells(step, shells_);
  WeightedProgress parts(progress, sum_costs(unit_costs, units));
  for (const SplitStage& split : run_.context->split_stages) {
    const IndexRange own{std::max(units.first, split.units.first),
                         std::min(units.last, split.units.last)};
    if (own.size() <= 0) continue;
    const WorkStep work{*split.plan,
                        {own.first - split.units.first, own.last - split.units.first},
                        step_shells,
                        caches_[split.stage],
                        workspace_bytes,
                        backend.get_device_bytes().has_value(),
                        result.key.is_finished()};
    split.stage->compute(
        {run_.spec, *run_.context->basis, run_.block.system, shells_, backend.get_kernels(),
         parts.begin_part(sum_costs(unit_costs, own)), &work},
        record);
  }
  record.attributes["device"] = backend.get_name();
  record.attributes["residual"] = residual_;
  record.attributes["block_count"] = run_.block_count;
  if (step.first > 0) return result;

  record.attributes.merge(unsplit_record_.attributes);
  record.datasets.merge(unsplit_record_.datasets);
  record.attributes["min_shell_size"] = StoredRun(record).get_min_shell_size();
  if (const auto error = result.key.is_finished() ? finalize_record(record) : std::nullopt) {
    throw SelfCheckError(
        fmt::format("{} failed its self-check and was not stored: {}", run_.key.run, *error));
  }
  return result;
}

}  // namespace ethmeasure
