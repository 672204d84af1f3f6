#include <algorithm>

#include "analysis/lambda1/kernels.hpp"
#include "backend/cpu/factories.hpp"
#include "backend/cpu/team.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cpu {
namespace {

constexpr std::int64_t kItemsPerTask = 4096;

// Runs the items first ... last - 1 in the widest calls that the map has.
template <int kWidth, class Map>
void run_items(const Map& map, std::int64_t first, std::int64_t last, std::int64_t group) {
  if constexpr (kWidth > 1 && requires { map.template run<kWidth>(first, group); }) {
    for (; first + kWidth <= last; first += kWidth) map.template run<kWidth>(first, group);
    run_items<kWidth / 2>(map, first, last, group);
  } else {
    for (; first < last; ++first) map.run(first, group);
  }
}

// Takes the map by value, so that the compiler knows that no store changes it.
template <class Map>
[[gnu::flatten]] void run_task(const Map map, std::int64_t first, std::int64_t last) {
  const std::int64_t item_count = map.get_item_count();
  for (std::int64_t group = first / item_count; group * item_count < last; ++group) {
    const std::int64_t offset = group * item_count;
    run_items<16>(map, std::max<std::int64_t>(first - offset, 0),
                  std::min(last - offset, item_count), group);
  }
}

template <class Map>
void run_map(const Map& map) {
  const std::int64_t total = map.get_item_count() * map.get_group_count();
  const std::int64_t task_count = divide_up(total, kItemsPerTask);
#pragma omp parallel for schedule(guided) num_threads(task_count > 1 ? get_team_size() : 1)
  for (std::int64_t task = 0; task < task_count; ++task) {
    run_task(map, task * kItemsPerTask, std::min((task + 1) * kItemsPerTask, total));
  }
}

class CpuLambda1Kernels final : public Lambda1Kernels {
 public:
  void add(const lambda1::DotProducts& sum, double* results) override {
    const std::int64_t count = sum.get_result_count();
#pragma omp parallel for num_threads(count > 1 ? get_team_size() : 1)
    for (std::int64_t index = 0; index < count; ++index)
      results[index] += sum.sum_lane(index, 0, 1);
  }
  void run(const lambda1::Map& map) override {
    std::visit([](const auto& kernel) { run_map(kernel); }, map);
  }
};

}  // namespace

std::unique_ptr<Lambda1Kernels> make_lambda1_kernels() {
  return std::make_unique<CpuLambda1Kernels>();
}

}  // namespace ethmeasure::cpu
