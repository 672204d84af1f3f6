#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "scheduling/machine.hpp"
#include "scheduling/plan.hpp"
#include "scheduling/shard_estimate.hpp"

namespace ethmeasure {

// How the runs of one group use a machine.
struct Placement {
  int batch_size = 1;  // concurrent on the cores, or in a batch on the GPU
  bool solve_on_gpu = false;
  std::int64_t workspace_bytes = 0;  // the limit for one run's split stages
  double host_bytes = 0;             // the peaks
  double gpu_bytes = 0;
};

// One process's tasks, and how it does them. That changes the last bits of a result, so it never
// depends on the clock, or on which tasks are finished.
class Schedule {
 public:
  // The plan and the machine must outlive it.
  Schedule(const Plan& plan, const Machine& machine, std::vector<Task> tasks);

  [[nodiscard]] const Plan& get_plan() const { return plan_; }
  [[nodiscard]] const Machine& get_machine() const { return machine_; }
  [[nodiscard]] const std::vector<Task>& get_tasks() const { return tasks_; }
  [[nodiscard]] const Placement& get_placement(const Task& task) const {
    return placements_.at(task.group);
  }

  // Returns the flops of split stages between two checkpoints.
  [[nodiscard]] double get_step_flops() const;
  // Return what a task adds to the wall time: up to its eigensystem, in the stages with work
  // plans, and in the others.
  [[nodiscard]] double get_setup_seconds(const Task& task) const;
  [[nodiscard]] double get_split_seconds(const Task& task) const;
  [[nodiscard]] double get_unsplit_seconds(const Task& task) const;
  [[nodiscard]] double get_seconds(const Task& task) const {
    return get_setup_seconds(task) + get_split_seconds(task) + get_unsplit_seconds(task);
  }
  [[nodiscard]] ShardEstimate estimate() const;

  // Both throw ResourceError. The second is for a task that was scheduled for one component of its
  // matrix.
  void validate_memory(const Task& task) const;
  void validate_whole_matrix(const Task& task) const;

 private:
  [[nodiscard]] int get_max_batch_size(const RunCost& cost, double small_flops) const;
  [[nodiscard]] double get_host_rate(const Task& task) const;
  [[nodiscard]] Placement make_placement(const RunCost& cost, int batch_size) const;
  [[nodiscard]] bool fits_memory(const Placement& placement) const;
  // Returns the largest m-max with which the task would fit if it had this spec, or 0.
  [[nodiscard]] int find_fitting_m_max(const Task& task, RunSpec spec) const;

  const Plan& plan_;
  const Machine& machine_;
  std::vector<Task> tasks_;
  std::map<std::size_t, Placement> placements_;  // by group
};

}  // namespace ethmeasure
