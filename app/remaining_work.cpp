#include "app/remaining_work.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "app/progress_display.hpp"
#include "scheduling/steps.hpp"
#include "storage/checkpoint_index.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxLoggedSectors = 32;

// The runs and the partial results that an output holds at one moment.
class OutputSnapshot {
 public:
  // The checkpoints are read first, since a merge may be moving them to the results.
  explicit OutputSnapshot(const Output& output)
      : output_(output), checkpoints_(output), stored_(output.read_index().runs) {}

  TaskState read_task_state(const Plan& plan, const Task& task) {
    const PartialResultKey first_key = plan.get_key(task);
    TaskState state{.runs = {read_run_state(first_key)}};
    if (plan.get_group(task).selection.mode != BlockSelection::Mode::kAll) return state;
    // A run of one block may have counted too few, but the last block's count is exact.
    // Block 1 is saved before block 0.
    std::int64_t block_count =
        std::max(read_block_count(first_key.run), read_block_count(plan.get_key(task, 1).run));
    while (std::ssize(state.runs) < block_count) {
      const PartialResultKey key = plan.get_key(task, std::ssize(state.runs));
      state.runs.push_back(read_run_state(key));
      block_count = std::max(block_count, read_block_count(key.run));
    }
    return state;
  }

  // Returns the key of the result that the task saves last: that of block 0, unless another job has
  // stored that block alone.
  PartialResultKey find_last_key(const Plan& plan, const Task& task) {
    PartialResultKey key = plan.get_key(task);
    if (!stored_.contains(key.run)) return key;
    const TaskState state = read_task_state(plan, task);
    for (std::int64_t block = 1; block < std::ssize(state.runs); ++block) {
      if (!state.runs[block].done) key = plan.get_key(task, block);
    }
    return key;
  }

 private:
  RunState read_run_state(const PartialResultKey& key) {
    if (stored_.contains(key.run)) return {.done = true};
    checkpoints_.verify_run(key.run);
    if (checkpoints_.covers(key)) return {.done = true};
    RunState state;
    for (const SavedResult& result : checkpoints_.find_best_cover(key)) {
      state.saved.push_back(result.key.work_items);
    }
    return state;
  }

  // Returns 1 if nothing of the run is saved.
  std::int64_t read_block_count(const std::string& run) {
    constexpr std::string_view kName = "block_count";
    std::optional<Record> record;
    if (stored_.contains(run)) {
      if (!results_) results_.emplace(output_.results_path());
      record = results_->read(run, reject_all_names, [&](auto name) { return name == kName; });
    } else if (const auto saved = checkpoints_.results_by_run().find(run);
               saved != checkpoints_.results_by_run().end() && !saved->second.empty()) {
      record = checkpoints_.read(saved->second.front());
    }
    if (!record || !record->attributes.contains(std::string(kName))) return 1;
    return get_stored_attribute<std::int64_t>(*record, std::string(kName), "the run " + run);
  }

  const Output& output_;
  CheckpointIndex checkpoints_;
  const RunNames& stored_;
  std::optional<ResultsFile> results_;
};

// Returns none for a task with several runs, since the plan has no cost for each block.
std::span<const IndexRange> get_saved_steps(const TaskState& state) {
  if (state.runs.size() != 1) return {};
  return state.runs.front().saved;
}

}  // namespace

SavedWork read_saved_work(const Schedule& schedule, const Output& output,
                          const std::vector<std::span<const Task>>& shards) {
  const Plan& plan = schedule.get_plan();
  OutputSnapshot snapshot(output);
  SavedWork work;
  work.states.reserve(schedule.get_tasks().size());
  for (const Task& task : schedule.get_tasks()) {
    work.states.push_back(snapshot.read_task_state(plan, task));
  }
  for (const std::span<const Task> tasks : shards) {
    std::vector<PartialResultKey>& keys = work.shard_list.emplace_back();
    for (const Task& task : tasks) keys.push_back(snapshot.find_last_key(plan, task));
  }
  return work;
}

std::vector<TaskRun> list_runs(const Schedule& schedule, const Output& output) {
  const Plan& plan = schedule.get_plan();
  std::optional<OutputSnapshot> snapshot;
  std::vector<TaskRun> runs;
  for (const Task& task : schedule.get_tasks()) {
    runs.push_back({&task, plan.get_key(task).run});
    if (plan.get_group(task).selection.mode != BlockSelection::Mode::kAll) continue;
    if (!snapshot) snapshot.emplace(output);
    const std::int64_t block_count = std::ssize(snapshot->read_task_state(plan, task).runs);
    for (std::int64_t block = 1; block < block_count; ++block) {
      runs.push_back({&task, plan.get_key(task, block).run});
    }
  }
  return runs;
}

void check_remaining_work(const Schedule& schedule, const std::vector<TaskState>& states) {
  const Plan& plan = schedule.get_plan();
  const RunGroup* previous = nullptr;
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (states[index].is_done()) continue;
    const Task& task = schedule.get_tasks()[index];
    const RunGroup& group = plan.get_group(task);
    if (!get_saved_steps(states[index]).empty())
      spdlog::info("resuming {}", plan.get_key(task).run);
    if (std::exchange(previous, &group) == &group) continue;
    schedule.validate_memory(task);
    if (plan.get_groups().size() <= kMaxLoggedSectors) {
      spdlog::info("{}: d = {}", group.describe(), group.choice.dimension);
    }
    if (schedule.get_machine().has_gpu() && !schedule.get_placement(task).solve_on_gpu) {
      spdlog::info("{}: too large for the GPU's eigensolver, so it is diagonalized on the CPU",
                   group.describe());
    }
  }
}

double estimate_remaining_seconds(const Schedule& schedule, const std::vector<TaskState>& states) {
  const Plan& plan = schedule.get_plan();
  double seconds = 0;
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (states[index].is_done()) continue;
    const Task& task = schedule.get_tasks()[index];
    seconds += schedule.get_seconds(task);
    for (const IndexRange step : get_saved_steps(states[index])) {
      seconds -= schedule.get_split_seconds(task) *
                 get_step_fraction(plan.get_context(task)->unit_costs, step, task.units);
    }
  }
  return seconds;
}

void log_remaining_work(const Schedule& schedule, const std::vector<TaskState>& states) {
  const auto remaining_count = std::ranges::count(states, false, &TaskState::is_done);
  const std::string time =
      remaining_count == 0
          ? ""
          : fmt::format(", about {} on {}",
                        format_seconds(estimate_remaining_seconds(schedule, states)),
                        schedule.get_machine().describe());
  spdlog::info("runs to do: {} of {}{}", remaining_count, states.size(), time);
}

}  // namespace ethmeasure
