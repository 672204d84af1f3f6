#include <spdlog/spdlog.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/slurm_script.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"
#include "scheduling/shard_estimate.hpp"
#include "storage/output.hpp"

namespace ethmeasure {
namespace {

// The estimate is good to 20% in memory and a factor of 3 in time.
constexpr double kMemoryMargin = 1.3;
constexpr double kTimeMargin = 3;
constexpr double kProgramBytes = 0.5 * kGiB;
constexpr double kGpuLibraryBytes = 2.0 * kGiB;
constexpr double kStartMinutes = 10;
constexpr double kMaxMinutes = 24 * 60;  // a common limit; a longer task is requeued
constexpr double kMergedBytesPerSecond = 30 * kMiB;

constexpr int kGpuTaskCores = 4;
constexpr double kMaxCores = 16;
constexpr double kMinSecondsPerCore = 1800;

ShardEstimate get_max_estimate(const std::vector<ShardEstimate>& shards) {
  ShardEstimate max_estimate;
  for (const ShardEstimate& shard : shards) {
    max_estimate.seconds = std::max(max_estimate.seconds, shard.seconds);
    max_estimate.host_bytes = std::max(max_estimate.host_bytes, shard.host_bytes);
    max_estimate.device_bytes = std::max(max_estimate.device_bytes, shard.device_bytes);
  }
  return max_estimate;
}

double estimate_merge_seconds(const std::vector<ShardEstimate>& shards) {
  double bytes = 0;
  for (const ShardEstimate& shard : shards) bytes += shard.result_bytes;
  return bytes / kMergedBytesPerSecond;
}

// Reports an unusable output before the job is submitted.
void validate_output(const Output& output) {
  static_cast<void>(output.read_stored_runs());
  output.check_writable();
}

}  // namespace

SlurmTasks plan_slurm_tasks(const Job& job, int count) {
  if (job.shard) throw InputError("the script numbers the shards itself: leave shard out", "shard");
  validate_output(Output(job.output));
  int cores = job.threads.value_or(job.gpu ? kGpuTaskCores : 1);
  std::vector<ShardEstimate> shards = estimate_shards(job, count, cores);
  ShardEstimate max_estimate = get_max_estimate(shards);
  if (!job.threads && !job.gpu && max_estimate.seconds >= 2 * kMinSecondsPerCore) {
    const double useful_cores = std::min(kMaxCores, max_estimate.seconds / kMinSecondsPerCore);
    cores = static_cast<int>(std::bit_floor(static_cast<unsigned>(useful_cores)));
    shards = estimate_shards(job, count, cores);
    max_estimate = get_max_estimate(shards);
  }
  if (const auto idle_count = std::ranges::count(shards, 0, &ShardEstimate::runs); idle_count > 0) {
    spdlog::warn("{} of the {} tasks would have nothing to do: --tasks {} is enough", idle_count,
                 count, count - idle_count);
  }
  if (job.gpu)
    spdlog::info("each task needs a GPU with {}", format_bytes(max_estimate.device_bytes));

  const double work_bytes = job.max_memory ? static_cast<double>(*job.max_memory)
                                           : kMemoryMargin * max_estimate.host_bytes;
  const double bytes = work_bytes + kProgramBytes + (job.gpu ? kGpuLibraryBytes : 0);
  const double minutes =
      kStartMinutes + kTimeMargin * (max_estimate.seconds + estimate_merge_seconds(shards)) / 60;
  if (minutes > kMaxMinutes) {
    spdlog::warn(
        "a task takes roughly {:.0f} hours, and is requeued after each day; more --tasks "
        "would finish sooner",
        max_estimate.seconds / 3600);
  }
  return {count, cores, std::llround(std::ceil(bytes / kMiB)),
          std::llround(std::min(minutes, kMaxMinutes))};
}

}  // namespace ethmeasure
