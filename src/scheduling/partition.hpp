#pragma once

#include <span>
#include <vector>

#include "scheduling/plan.hpp"

namespace ethmeasure {

double sum_costs(std::span<const double> costs, IndexRange units);
// Returns the fraction of the cost of `whole` that lies in `part`.
double get_cost_fraction(std::span<const double> costs, IndexRange part, IndexRange whole);

// Cuts a range of units into consecutive slices whose costs are as nearly as possible in proportion
// to `weights`. A slice may be empty.
std::vector<IndexRange> slice_units(std::span<const double> costs, IndexRange units,
                                    std::span<const double> weights);

// Returns each shard's tasks, in the order of the job. They depend on the job and `count` alone.
std::vector<std::vector<Task>> partition_tasks(const Plan& plan, int count);

}  // namespace ethmeasure
