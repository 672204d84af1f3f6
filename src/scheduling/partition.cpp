#include "scheduling/partition.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <queue>

namespace ethmeasure {
namespace {

// A run is split only if it is at least this fraction of a shard's mean load.
constexpr double kMinSplitFraction = 1.0 / 8;
// A portion justifies repeating the diagonalization if it takes this fraction of that time.
constexpr double kMinPortionFraction = 1.0 / 4;

struct Portion {
  std::size_t shard = 0;
  double flops = 0;
};

// Assigns runs to shards in order, up to max_load flops each. Returns nothing if they do not fit.
std::optional<std::vector<std::vector<Portion>>> pack_runs(const Plan& plan,
                                                           std::span<const Task> runs,
                                                           std::vector<double> loads,
                                                           double max_load) {
  std::vector<std::vector<Portion>> portions;
  std::size_t shard = 0;
  for (const Task& run : runs) {
    const RunCost& cost = plan.get_group(run).cost;
    std::vector<Portion>& run_portions = portions.emplace_back();
    for (double remaining = cost.split_flops; remaining > 0;) {
      if (shard == loads.size()) return {};
      const double setup = cost.get_setup_flops() + (run_portions.empty() ? cost.unsplit.flops : 0);
      const double capacity = max_load - loads[shard] - setup;
      const double taken = std::min(remaining, capacity);
      if (taken == remaining || taken >= kMinPortionFraction * cost.get_setup_flops()) {
        run_portions.push_back({shard, taken});
        loads[shard] += setup + taken;
        remaining -= taken;
      }
      if (remaining > 0) ++shard;
    }
  }
  return portions;
}

void split_runs(const Plan& plan, std::span<const Task> runs, const std::vector<double>& loads,
                double total_flops, std::vector<std::vector<Task>>& shards) {
  double too_low = 0;
  double sufficient = 2 * total_flops;
  for (int halving = 0; halving < 60; ++halving) {
    const double max_load = (too_low + sufficient) / 2;
    (pack_runs(plan, runs, loads, max_load) ? sufficient : too_low) = max_load;
  }
  const std::vector<std::vector<Portion>> portions =
      pack_runs(plan, runs, loads, sufficient).value();
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Task& run = runs[index];
    const std::shared_ptr<const SectorContext> context = plan.get_context(run);
    const std::vector<double>& costs = context->unit_costs;
    std::vector<double> weights;
    for (const Portion& portion : portions[index]) weights.push_back(portion.flops);
    const std::vector<IndexRange> slices = slice_units(costs, run.units, weights);
    for (std::size_t portion = 0; portion < slices.size(); ++portion) {
      if (slices[portion].size() == 0) continue;
      shards[portions[index][portion].shard].push_back(
          {run.group, run.draw, slices[portion],
           get_cost_fraction(costs, slices[portion], run.units)});
    }
  }
}

// Each run, the largest first, goes to the shard with the lowest load. Returns their loads.
std::vector<double> assign_whole_runs(const Plan& plan, std::span<const Task> runs,
                                      std::vector<std::vector<Task>>& shards) {
  using Load = std::pair<double, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> by_load;
  for (std::size_t shard = 0; shard < shards.size(); ++shard) by_load.emplace(0, shard);
  std::vector<double> loads(shards.size());
  for (const Task& run : runs) {
    const std::size_t shard = by_load.top().second;
    by_load.pop();
    shards[shard].push_back(run);
    by_load.emplace(loads[shard] += plan.get_flops(run), shard);
  }
  return loads;
}

}  // namespace

double sum_costs(std::span<const double> costs, IndexRange units) {
  return std::accumulate(costs.begin() + units.first, costs.begin() + units.last, 0.0);
}

double get_cost_fraction(std::span<const double> costs, IndexRange part, IndexRange whole) {
  return part == whole ? 1 : sum_costs(costs, part) / sum_costs(costs, whole);
}

std::vector<IndexRange> slice_units(std::span<const double> costs, IndexRange units,
                                    std::span<const double> weights) {
  const double scale =
      sum_costs(costs, units) / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<IndexRange> slices;
  std::int64_t unit = units.first;
  double remaining_cost = 0;
  for (const double weight : weights) {
    const bool last = slices.size() + 1 == weights.size();
    const std::int64_t first = unit;
    for (remaining_cost += weight * scale;
         unit < units.last && (last || costs[unit] <= 2 * remaining_cost); ++unit) {
      remaining_cost -= costs[unit];
    }
    slices.push_back({first, unit});
  }
  return slices;
}

std::vector<std::vector<Task>> partition_tasks(const Plan& plan, int count) {
  std::vector<Task> runs = plan.make_whole_tasks();
  if (count == 1) return {std::move(runs)};
  std::ranges::stable_sort(runs, std::greater(),
                           [&](const Task& run) { return plan.get_flops(run); });
  double total_flops = 0;
  for (const Task& run : runs) total_flops += plan.get_flops(run);
  const auto split = std::ranges::stable_partition(runs, [&](const Task& run) {
    const RunCost& cost = plan.get_group(run).cost;
    return cost.get_flops() < kMinSplitFraction * total_flops / count || run.units.size() < 2 ||
           cost.split_flops < 2 * kMinPortionFraction * cost.get_setup_flops();
  });

  std::vector<std::vector<Task>> shards(count);
  const std::vector<double> loads = assign_whole_runs(plan, {runs.begin(), split.begin()}, shards);
  split_runs(plan, split, loads, total_flops, shards);
  for (std::vector<Task>& tasks : shards) {
    std::ranges::sort(tasks, {}, [](const Task& task) { return std::pair(task.group, task.draw); });
  }
  return shards;
}

}  // namespace ethmeasure
