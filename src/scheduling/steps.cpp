#include "scheduling/steps.hpp"

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"
#include "scheduling/partition.hpp"

namespace ethmeasure {
namespace {

// Each part of a unit sums its first shell anew, so parts are longer than other steps.
constexpr double kStepsPerPart = 1.5;

// Returns some of the `count` equal parts of a range.
IndexRange get_parts(IndexRange whole, IndexRange index, std::int64_t count) {
  return {whole.first + whole.size() * index.first / count,
          whole.first + whole.size() * index.last / count};
}

// Appends a part of a unit, whole units, and another part: those of the three that the range has.
void append_as_steps(std::vector<IndexRange>& steps, IndexRange work_items) {
  const std::int64_t whole_first =
      std::min(divide_up(work_items.first, kWorkItemsPerUnit) * kWorkItemsPerUnit, work_items.last);
  const std::int64_t whole_last =
      std::max(work_items.last / kWorkItemsPerUnit * kWorkItemsPerUnit, whole_first);
  for (const IndexRange step : {IndexRange{work_items.first, whole_first},
                                {whole_first, whole_last},
                                {whole_last, work_items.last}}) {
    if (step.size() > 0) steps.push_back(step);
  }
}

}  // namespace

IndexRange get_work_items(IndexRange units) {
  return {units.first * kWorkItemsPerUnit, units.last * kWorkItemsPerUnit};
}

IndexRange get_unit_range(IndexRange step) {
  return {step.first / kWorkItemsPerUnit, divide_up(step.last, kWorkItemsPerUnit)};
}

Shells get_step_shells(IndexRange step, const Shells& shells) {
  if (step.size() >= kWorkItemsPerUnit) return shells;
  const std::int64_t first = step.first % kWorkItemsPerUnit;
  return select_shells(shells,
                       get_parts(shells.measured, {first, first + step.size()}, kWorkItemsPerUnit));
}

double get_step_fraction(std::span<const double> unit_costs, IndexRange step, IndexRange whole) {
  return get_cost_fraction(unit_costs, get_unit_range(step), whole) *
         std::min(1.0, static_cast<double>(step.size()) / kWorkItemsPerUnit);
}

std::vector<IndexRange> divide_into_steps(std::span<const double> unit_costs, IndexRange units,
                                          double step_cost, const Shells& shells,
                                          const std::function<bool(std::int64_t)>& is_divisible) {
  // Parts shorter than a shell would spend most of their time on that first sum.
  const std::int64_t max_parts = std::clamp<std::int64_t>(
      shells.measured.size() / std::max<std::int64_t>(get_max_shell_size(shells), 1), 1,
      kWorkItemsPerUnit);
  std::vector<IndexRange> steps;
  const auto add_whole_units = [&](IndexRange range) {
    const double count = std::ceil(sum_costs(unit_costs, range) / step_cost);
    const std::vector<double> equal(
        static_cast<std::size_t>(std::max(1.0, std::min(count, 4.0 * range.size()))), 1);
    for (const IndexRange slice : slice_units(unit_costs, range, equal)) {
      if (slice.size() > 0) steps.push_back(get_work_items(slice));
    }
  };
  std::int64_t first = units.first;
  for (std::int64_t unit = units.first; unit < units.last; ++unit) {
    const auto parts = static_cast<std::int64_t>(
        std::min<double>(std::ceil(unit_costs[unit] / (kStepsPerPart * step_cost)), max_parts));
    if (parts < 2 || !is_divisible(unit)) continue;
    add_whole_units({first, unit});
    first = unit + 1;
    for (std::int64_t part = 0; part < parts; ++part) {
      steps.push_back(get_parts(get_work_items({unit, first}), {part, part + 1}, parts));
    }
  }
  add_whole_units({first, units.last});
  return steps;
}

std::vector<IndexRange> find_unsaved_steps(std::span<const IndexRange> steps,
                                           std::span<const IndexRange> saved) {
  if (saved.empty()) return {std::from_range, steps};
  std::vector<IndexRange> unsaved;
  for (IndexRange rest : steps) {
    for (const IndexRange done : saved) {
      if (done.last <= rest.first || done.first >= rest.last) continue;
      if (done.first > rest.first) append_as_steps(unsaved, {rest.first, done.first});
      rest.first = done.last;
    }
    if (rest.size() > 0) append_as_steps(unsaved, rest);
  }
  return unsaved;
}

}  // namespace ethmeasure
