#include "scheduling/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"
#include "scheduling/partition.hpp"
#include "storage/recorder.hpp"

namespace ethmeasure {
namespace {

// Rates, in the flops of RunCost.
constexpr double kCoreRate = 30e9;
constexpr double kGpuRate = 12e12;
constexpr double kCoreStepSeconds = 20;
constexpr double kGpuStepSeconds = 10;
constexpr double kGpuStartSeconds = 0.8;
constexpr double kGpuCallSeconds = 1e-3;

// A tiny run gains nothing from more cores. A small one shares them if there are enough others.
constexpr double kTinyFlops = 0.05 * kCoreRate;
constexpr double kSmallFlops = 10 * kCoreRate;

constexpr double kMaxBatchDimension = 1024;
constexpr double kMaxBatchBytes = 128 * kMiB;
constexpr double kMaxBatchRuns = 256;
constexpr double kMaxBatchFlops = 5 * kGpuRate;
// The unsplit stages of a batch run on the host's cores.
constexpr double kMaxBatchUnsplitFlops = 0.005 * kCoreRate;

// Of the memory that is left for the measure, since allocators round up.
constexpr double kUsableFraction = 0.9;
constexpr double kKeptBytesPerState = 8;
// Every shard, and the merge, lists all runs of the job.
constexpr double kListedBytesPerRun = 700;
// How much of the eigensolver's workspace a CPU back end may keep for the next run.
constexpr double kPooledBytes = 12 * kMiB;
// The heap and BLAS buffers of each further thread that has runs of its own.
constexpr double kWorkerBytes = 6 * kMiB;

double estimate_gpu_solve_seconds(const RunCost& cost, bool batched) {
  const double n = cost.dimension;
  return n * ((cost.complex ? 1.7e-12 : 0.8e-12) * n * n + (batched ? 3e-6 : 3.5e-5));
}

}  // namespace

Schedule::Schedule(const Plan& plan, const Machine& machine, std::vector<Task> tasks)
    : plan_(plan), machine_(machine), tasks_(std::move(tasks)) {
  double small_flops = 0;
  std::map<double, int> runs_by_dimension;
  for (const Task& task : tasks_) {
    ++runs_by_dimension[plan.get_group(task).cost.dimension];
    if (plan.get_group(task).cost.get_flops() <= kSmallFlops) small_flops += plan.get_flops(task);
  }
  for (const Task& task : tasks_) {
    if (placements_.contains(task.group)) continue;
    const RunCost& cost = plan.get_group(task).cost;
    int batch_size = get_max_batch_size(cost, small_flops);
    if (machine.has_gpu()) batch_size = std::min(batch_size, runs_by_dimension[cost.dimension]);
    Placement placement = make_placement(cost, batch_size);
    while (batch_size > 1 &&
           (!fits_memory(placement) || placement.solve_on_gpu != machine.has_gpu())) {
      batch_size = machine.has_gpu() ? batch_size / 2 : 1;
      placement = make_placement(cost, batch_size);
    }
    placements_[task.group] = placement;
  }
}

int Schedule::get_max_batch_size(const RunCost& cost, double small_flops) const {
  const int threads = machine_.get_thread_count();
  if (!machine_.has_gpu()) {
    const bool many =
        cost.get_flops() <= kSmallFlops && small_flops >= 2 * threads * cost.get_flops();
    return many || (cost.get_flops() <= kTinyFlops && tasks_.size() > 1) ? threads : 1;
  }
  if (cost.dimension > kMaxBatchDimension || cost.unsplit.flops > threads * kMaxBatchUnsplitFlops) {
    return 1;
  }
  const double max_size = std::min(kMaxBatchBytes / (cost.get_vector_bytes() + cost.record_bytes),
                                   kMaxBatchFlops / cost.get_flops());
  return static_cast<int>(std::clamp(max_size, 1.0, kMaxBatchRuns));
}

Placement Schedule::make_placement(const RunCost& cost, int batch_size) const {
  const double vectors = cost.get_vector_bytes() + cost.retained_bytes;
  const double basis = kKeptBytesPerState * cost.product_state_count;
  const double host_solver =
      machine_.get_host().get_eigensolver().get_required_bytes(cost.dimension, cost.complex) +
      cost.retained_bytes;
  const double checks = std::max(estimate_sector_bytes(cost.product_state_count) - basis,
                                 cost.unsplit.host_bytes + cost.record_bytes);
  Placement placement{.batch_size = batch_size};
  const auto fit_workspace = [&](double free_bytes) {
    const double bytes = std::max(kUsableFraction * free_bytes, cost.workspace.min_bytes);
    placement.workspace_bytes = static_cast<std::int64_t>(std::ceil(bytes));
    return std::min(bytes, cost.workspace.preferred_bytes);
  };
  if (!machine_.has_gpu()) {
    const double resident_bytes = vectors + std::min(host_solver - vectors, kPooledBytes);
    const double workspace =
        fit_workspace((machine_.get_host_bytes() - basis) / batch_size - resident_bytes -
                      cost.record_bytes - cost.workspace.host_bytes);
    const double solved = resident_bytes + std::max(workspace + cost.workspace.host_bytes,
                                                    checks + cost.unsplit.backend_bytes);
    placement.host_bytes = basis + batch_size * std::max(host_solver + cost.sparse_bytes, solved);
    return placement;
  }
  const double gpu_solver =
      batch_size *
      (machine_.get_gpu_solver_bytes(cost.dimension, cost.complex) + cost.retained_bytes);
  placement.solve_on_gpu = gpu_solver <= machine_.get_gpu_bytes();
  const double workspace = fit_workspace(machine_.get_gpu_bytes() - batch_size * vectors);
  placement.gpu_bytes =
      std::max(placement.solve_on_gpu ? gpu_solver : 0,
               batch_size * vectors + std::max(workspace, cost.unsplit.backend_bytes));
  const double solving = cost.sparse_bytes + (placement.solve_on_gpu ? 0 : host_solver);
  const double batch =
      batch_size > 1 ? batch_size * (vectors + cost.sparse_bytes + cost.record_bytes) : 0;
  placement.host_bytes =
      basis + batch +
      std::max(std::min(batch_size, machine_.get_thread_count()) * std::max(solving, checks),
               cost.workspace.host_bytes);
  return placement;
}

double Schedule::get_step_flops() const {
  return machine_.has_gpu() ? kGpuStepSeconds * kGpuRate
                            : kCoreStepSeconds * kCoreRate * machine_.get_thread_count();
}

// One run's eigensolver is limited by memory, and by its serial parts.
double Schedule::get_host_rate(const Task& task) const {
  const double threads = machine_.get_thread_count();
  return kCoreRate * (get_placement(task).batch_size > 1 ? threads : std::pow(threads, 0.7));
}

double Schedule::get_setup_seconds(const Task& task) const {
  const RunCost& cost = plan_.get_group(task).cost;
  const Placement& placement = get_placement(task);
  return cost.build_flops / get_host_rate(task) +
         (placement.solve_on_gpu ? estimate_gpu_solve_seconds(cost, placement.batch_size > 1)
                                 : cost.solve_flops / get_host_rate(task)) +
         (machine_.has_gpu() ? kGpuCallSeconds : 0);
}

double Schedule::get_unsplit_seconds(const Task& task) const {
  if (task.units.first > 0) return 0;
  return plan_.get_group(task).cost.unsplit.flops /
         (machine_.has_gpu() ? kGpuRate : get_host_rate(task));
}

double Schedule::get_split_seconds(const Task& task) const {
  const RunCost& cost = plan_.get_group(task).cost;
  return task.cost_fraction * cost.split_flops /
         (machine_.has_gpu() ? kGpuRate
                             : kCoreRate * machine_.get_thread_count() / cost.cpu_fraction);
}

ShardEstimate Schedule::estimate() const {
  ShardEstimate total{.runs = std::ssize(tasks_),
                      .seconds = machine_.has_gpu() ? kGpuStartSeconds : 0};
  for (const Task& task : tasks_) {
    total.seconds += get_seconds(task);
    total.result_bytes += task.cost_fraction * plan_.get_group(task).cost.record_bytes;
  }
  for (const auto& [group, placement] : placements_) {
    const int extra_threads = machine_.has_gpu() ? 0 : placement.batch_size - 1;
    total.host_bytes =
        std::max(total.host_bytes, placement.host_bytes + extra_threads * kWorkerBytes);
    total.device_bytes = std::max(total.device_bytes, placement.gpu_bytes);
  }
  constexpr double kCudaContextBytes = 660 * kMiB;  // on an H100, as nvidia-smi counts it
  if (machine_.has_gpu()) total.device_bytes += kCudaContextBytes;
  const double queued_bytes =
      tasks_.size() > 1 ? std::min<double>(total.result_bytes, 2 * Recorder::kBufferBytes) : 0;
  total.host_bytes += machine_.get_program_bytes() + queued_bytes +
                      kListedBytesPerRun * static_cast<double>(plan_.get_run_count());
  return total;
}

bool Schedule::fits_memory(const Placement& placement) const {
  return placement.host_bytes <= machine_.get_host_bytes() &&
         placement.gpu_bytes <= machine_.get_gpu_bytes();
}

int Schedule::find_fitting_m_max(const Task& task, RunSpec spec) const {
  const RunGroup& group = plan_.get_group(task);
  const std::shared_ptr<const Sector> basis = plan_.get_context(task)->basis;
  RunCost cost = group.cost;
  const int m_max = get_m_max(spec);
  for (spec.m_max = 1; spec.m_max <= m_max; ++spec.m_max) {
    cost.workspace =
        estimate_split_workspace(spec, group.choice, cost, {basis, spec}, machine_.has_gpu());
    if (!fits_memory(make_placement(cost, 1))) break;
  }
  return spec.m_max - 1;
}

void Schedule::validate_memory(const Task& task) const {
  const RunGroup& group = plan_.get_group(task);
  const Placement& placement = get_placement(task);
  if (fits_memory(placement)) return;
  std::string remedy;
  const auto add_remedy = [&](const RunSpec& spec, const std::string& setting) {
    if (const int m_max = find_fitting_m_max(task, spec); m_max > 0) {
      remedy += fmt::format("{} with {}m-max = {}", remedy.empty() ? ". It fits" : ", or", setting,
                            m_max);
    }
  };
  add_remedy(group.point->spec, "");
  for (const auto& stage : get_stages()) {
    RunSpec spec = group.point->spec;
    if (const auto setting = stage->reduce_memory(spec)) add_remedy(spec, *setting + " and ");
  }
  machine_.validate_memory(fmt::format("{} (d = {})", group.describe(), group.choice.dimension),
                           placement.host_bytes, placement.gpu_bytes, remedy);
}

void Schedule::validate_whole_matrix(const Task& task) const {
  const RunGroup& group = plan_.get_group(task);
  if (group.component_count == 1) return;
  RunCost cost = group.cost;
  cost.dimension = static_cast<double>(group.choice.matrix_dimension);
  cost.retained_bytes = 0;
  // Concurrent runs usually have the same model, and so the same blocks.
  const auto run_count = static_cast<int>(std::min<std::int64_t>(
      {get_placement(task).batch_size, machine_.get_thread_count(), std::ssize(tasks_)}));
  const Placement placement = make_placement(cost, run_count);
  machine_.validate_memory(
      fmt::format("{} is not split into blocks, so its whole matrix (d = {}{})", group.describe(),
                  group.choice.matrix_dimension,
                  run_count > 1 ? fmt::format(", in {} concurrent runs", run_count) : ""),
      placement.host_bytes, placement.gpu_bytes,
      ". With block = none, the job is scheduled for the whole matrix");
}

std::vector<ShardEstimate> estimate_shards(const Job& job, int shards, int threads) {
  const Machine machine = Machine::make_model(job, threads);
  const Plan plan(job, machine.make_size_guard());
  std::vector<ShardEstimate> estimates;
  for (std::vector<Task>& tasks : partition_tasks(plan, shards)) {
    const Schedule schedule(plan, machine, std::move(tasks));
    for (const Task& task : schedule.get_tasks()) {
      if (job.max_memory && task.draw == 0) schedule.validate_memory(task);
    }
    estimates.push_back(schedule.estimate());
  }
  return estimates;
}

}  // namespace ethmeasure
