#pragma once

#include <span>
#include <vector>

#include "execution/executor.hpp"
#include "storage/output.hpp"
#include "storage/shard_list.hpp"

namespace ethmeasure {

// What an output holds of a job at one moment.
struct SavedWork {
  std::vector<TaskState> states;  // of the schedule's tasks
  // For each task of each shard, the result whose presence shows that the task is done.
  ShardList shard_list;
};

// Takes the tasks of each shard, if the shard list is needed.
SavedWork read_saved_work(const Schedule& schedule, const Output& output,
                          const std::vector<std::span<const Task>>& shards = {});

struct TaskRun {
  const Task* task = nullptr;
  std::string name;
};

// Returns the runs of the tasks. Those of further blocks are known only once the output holds some
// of the work.
std::vector<TaskRun> list_runs(const Schedule& schedule, const Output& output);

// Logs each sector that has work left. Throws ResourceError if one does not fit the memory.
void check_remaining_work(const Schedule& schedule, const std::vector<TaskState>& states);

double estimate_remaining_seconds(const Schedule& schedule, const std::vector<TaskState>& states);

// Logs how many runs remain, and how long they take.
void log_remaining_work(const Schedule& schedule, const std::vector<TaskState>& states);

}  // namespace ethmeasure
