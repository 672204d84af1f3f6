#include <algorithm>

#include "analysis/statistics_kernels.hpp"
#include "backend/cpu/factories.hpp"
#include "backend/cpu/team.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cpu {
namespace {

constexpr std::int64_t kResultsPerTask = 4;
constexpr std::int64_t kItemsPerTask = 4096;

// Both take the kernel by value, so that the compiler knows that no store changes it.
template <class Sum>
void add_results(Sum sum, double* results) {
  const std::int64_t count = sum.get_result_count();
#pragma omp parallel for schedule(dynamic, kResultsPerTask) num_threads(get_team_size()) \
    firstprivate(sum)
  for (std::int64_t index = 0; index < count; ++index) results[index] += sum.sum_lane(index, 0, 1);
}

template <class Map>
void run_items(Map map) {
  const std::int64_t chunk_count = divide_up(map.get_item_count(), kItemsPerTask);
  const std::int64_t tasks = chunk_count * map.get_group_count();
#pragma omp parallel for schedule(guided) num_threads(get_team_size()) firstprivate(map)
  for (std::int64_t task = 0; task < tasks; ++task) {
    const std::int64_t first = task % chunk_count * kItemsPerTask;
    const std::int64_t last = std::min(first + kItemsPerTask, map.get_item_count());
    for (std::int64_t item = first; item < last; ++item) map.run(item, task / chunk_count);
  }
}

class CpuStatisticsKernels final : public StatisticsKernels {
 public:
  void add(const StatisticsSum& sum, double* results) override {
    std::visit([&](const auto& kernel) { add_results(kernel, results); }, sum);
  }
  void run(const StatisticsMap& map) override {
    std::visit([](const auto& kernel) { run_items(kernel); }, map);
  }
};

}  // namespace

std::unique_ptr<StatisticsKernels> make_statistics_kernels() {
  return std::make_unique<CpuStatisticsKernels>();
}

}  // namespace ethmeasure::cpu
