#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "spectrum/shells.hpp"

namespace ethmeasure {

// Saved work is counted in *work items*: one unit of a work plan for some consecutive eigenstates.
// A *step* is a range of them that is computed and saved together: whole units, or part of one.
inline constexpr std::int64_t kWorkItemsPerUnit = 64;

IndexRange get_work_items(IndexRange units);
IndexRange get_unit_range(IndexRange step);
// Returns the same shells, for only the eigenstates that the step measures.
Shells get_step_shells(IndexRange step, const Shells& shells);

// Returns the fraction of the cost of `whole` that lies in the step.
double get_step_fraction(std::span<const double> unit_costs, IndexRange step, IndexRange whole);

// Returns steps of about `step_cost` that make up these units. Only a unit that `is_divisible` is
// cut into parts.
std::vector<IndexRange> divide_into_steps(
    std::span<const double> unit_costs, IndexRange units, double step_cost, const Shells& shells,
    const std::function<bool(std::int64_t)>& is_divisible = [](std::int64_t) { return true; });

// Returns the parts of the steps that are not saved, as steps. Both lists ascend.
std::vector<IndexRange> find_unsaved_steps(std::span<const IndexRange> steps,
                                           std::span<const IndexRange> saved);

}  // namespace ethmeasure
