#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "scheduling/schedule.hpp"

namespace ethmeasure {

// Several threads may call these at once. Either may throw to cancel the work.
struct WorkSink {
  std::function<void(PartialResult)> store;
  std::function<void(double seconds)> advance = [](double) {};  // by the schedule's estimate
};

// What earlier processes have saved of one run of a task.
struct RunState {
  bool done = false;
  std::vector<IndexRange> saved;  // work items; disjoint and ascending
};

// What earlier processes have saved of a task.
struct TaskState {
  // One for each selected block, ascending. Nothing is saved of the blocks beyond its end.
  std::vector<RunState> runs;

  [[nodiscard]] bool is_done() const {
    return !runs.empty() && std::ranges::all_of(runs, &RunState::done);
  }
};

// Runs the tasks of a schedule.
class Executor {
 public:
  // Takes a state for each task. Work is saved in steps of about `step_flops`.
  Executor(const Schedule& schedule, std::vector<TaskState> states, WorkSink sink,
           double step_flops);

  void run();

 private:
  // Returns the end of the tasks from `first` on that run concurrently with it.
  [[nodiscard]] std::size_t find_round_end(std::size_t first) const;
  [[nodiscard]] bool is_concurrent(std::size_t index) const;
  // The pipeline, for one task or for a batch that shares a call of the GPU's eigensolver.
  void run_pipeline(std::size_t first, std::size_t last, Backend& host, Backend& device);

  const Schedule& schedule_;
  const Machine& machine_;
  const std::vector<Task>& tasks_;
  std::vector<TaskState> states_;
  WorkSink sink_;
  double step_flops_;
  std::vector<std::unique_ptr<Backend>> thread_backends_;  // while runs are concurrent
};

}  // namespace ethmeasure
