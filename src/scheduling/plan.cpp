#include "scheduling/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/run_name.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/version.hpp"
#include "scheduling/steps.hpp"
#include "scheduling/threads.hpp"
#include "symmetry/model_sectors.hpp"

namespace ethmeasure {
namespace {

// Points with smaller spaces are validated one to a core.
constexpr double kSmallSpace = 1 << 16;

// Among the many points of a sweep, a message has to say which one is invalid.
template <class Function>
auto annotate_errors(const RunSpec& spec, bool in_sweep, const Function& function) {
  if (!in_sweep) return function();
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} (at {})", error.what(), describe_point(spec)),
                     error.setting());
  } catch (const ResourceError& error) {
    throw ResourceError(fmt::format("{} (at {})", error.what(), describe_point(spec)));
  }
}

}  // namespace

std::string RunGroup::describe() const {
  return describe_point(point->spec) + (choice.description.empty() ? "" : ", ") +
         choice.description;
}

Plan::Plan(const Job& job, const SizeGuard& guard) : job_(job) {
  std::vector<std::vector<RunGroup>> by_point(job.points.size());
  const auto plan = [&](std::size_t index) {
    const SweepPoint& point = job.points[index];
    by_point[index] = annotate_errors(point.spec, job.points.size() > 1,
                                      [&] { return plan_point(point, guard); });
  };
  const auto space = [&](std::size_t index) {
    return make_hilbert_space(job.points[index].spec.chain).get_dimension();
  };
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  for (std::size_t index = 0; index < job.points.size(); ++index) {
    (space(index) <= kSmallSpace ? small : large).push_back(index);
  }
  // The largest first, so that a job that is too large is refused at once.
  std::ranges::stable_sort(large, std::greater(), space);
  std::ranges::for_each(large, plan);
  parallel_for(std::ssize(small), [&](std::int64_t index, int) { plan(small[index]); });

  // `k = [0, "auto"]` names one sector twice.
  std::set<std::pair<std::string, BlockSelection::Mode>> stems;
  for (std::vector<RunGroup>& groups : by_point) {
    for (RunGroup& group : groups) {
      if (!stems.emplace(group.name_stem, group.selection.mode).second) continue;
      run_count_ += group.draw_count;
      groups_.push_back(std::move(group));
    }
  }
  if (run_count_ > kMaxRuns) {
    throw InputError(
        fmt::format("with all its sectors the job has {} runs, above the limit of {}: split it",
                    run_count_, kMaxRuns));
  }
}

std::vector<RunGroup> Plan::plan_point(const SweepPoint& point, const SizeGuard& guard) const {
  const RunSpec& spec = point.spec;
  ModelSectors model = find_model_sectors(spec, guard, get_block_selection(spec).searches());
  std::vector<const Stage*> stages;
  for (const auto& stage : get_stages()) {
    if (stage->is_enabled(spec)) stages.push_back(stage.get());
  }
  for (const Stage* stage : stages) stage->validate(spec);

  std::vector<RunGroup> groups;
  for (SectorChoice& choice : model.choices) {
    const std::shared_ptr<const SectorContext> context = sectors_.get_context(choice, spec);
    const BlockSelection selection = get_block_selection(spec, choice);
    const SolvedSize size =
        estimate_solved_size(model.hamiltonian, choice, context->basis, selection);
    choice.basis.reset();
    groups.push_back(
        {.point = &point,
         .choice = choice,
         .selection = selection,
         .component_count = size.component_count,
         .unit_count = std::ssize(context->unit_costs),
         .draw_count = job_.count_draws(point),
         .cost = estimate_run_cost(spec, model.hamiltonian, choice, size, *context, job_.gpu),
         .name_stem = make_run_name_stem(spec, choice.numbers, selection.index)});
    RunSpec resolved = spec;
    resolved.sector = choice.numbers;
    for (const Stage* stage : stages)
      groups.back().warnings.append_range(stage->find_warnings(resolved));
  }
  return groups;
}

std::vector<Task> Plan::make_whole_tasks() const {
  std::vector<Task> tasks;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    for (std::int64_t draw = 0; draw < groups_[group].draw_count; ++draw) {
      tasks.push_back({group, draw, {0, groups_[group].unit_count}});
    }
  }
  return tasks;
}

RunSpec Plan::get_spec(const Task& task) const {
  return job_.make_run_spec(*get_group(task).point, task.draw);
}

PartialResultKey Plan::get_key(const Task& task, std::optional<std::int64_t> block) const {
  const RunGroup& group = get_group(task);
  std::string name = block && *block != group.selection.index
                         ? make_run_name_stem(group.point->spec, group.choice.numbers, *block)
                         : group.name_stem;
  if (group.point->random) {
    const RunSpec drawn = get_spec(task);
    name += fmt::format("_seed={}_sample={}", drawn.seed, drawn.sample);
  }
  return {std::move(name), get_work_items(task.units), group.unit_count * kWorkItemsPerUnit,
          std::string(version())};
}

std::shared_ptr<const SectorContext> Plan::get_context(const Task& task) const {
  return sectors_.get_context(get_group(task).choice, get_group(task).point->spec);
}

double Plan::get_flops(const Task& task) const {
  const RunCost& cost = get_group(task).cost;
  return cost.get_setup_flops() + task.cost_fraction * cost.split_flops +
         (task.units.first == 0 ? cost.unsplit.flops : 0);
}

}  // namespace ethmeasure
