#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "config/job.hpp"
#include "scheduling/run_cost.hpp"
#include "scheduling/sector_cache.hpp"
#include "spectrum/blocks/block_selection.hpp"
#include "storage/partial_result.hpp"

namespace ethmeasure {

// The runs of one point in one sector, which differ only in their draw.
struct RunGroup {
  const SweepPoint* point = nullptr;
  SectorChoice choice;  // without its basis
  BlockSelection selection;
  std::int64_t component_count = 1;  // of the matrix, if it is large enough for the plan to look
  std::int64_t unit_count = 0;
  std::int64_t draw_count = 0;
  RunCost cost;
  std::string name_stem;              // of the first selected block
  std::vector<std::string> warnings;  // from the stages
  // Set once one draw has shown that there is no hidden symmetry. The draws have the same terms
  // with generic coefficients, so they have the same symmetries.
  std::unique_ptr<std::atomic<bool>> is_irreducible = std::make_unique<std::atomic<bool>>();

  // Returns for example "ising, L = 10, k = 0, reflection = +1".
  [[nodiscard]] std::string describe() const;
};

// Some or all of the units of one run, or of one run for each selected block.
struct Task {
  std::size_t group = 0;
  std::int64_t draw = 0;
  IndexRange units;
  double cost_fraction = 1;  // of all units
};

// The runs of a job whose every point is known to be valid. The job must outlive it.
class Plan {
 public:
  // Throws InputError, and whatever the guard throws.
  Plan(const Job& job, const SizeGuard& guard);

  [[nodiscard]] const Job& get_job() const { return job_; }
  [[nodiscard]] const std::vector<RunGroup>& get_groups() const { return groups_; }
  [[nodiscard]] std::int64_t get_run_count() const { return run_count_; }
  // Returns one task for each run, with all its units.
  [[nodiscard]] std::vector<Task> make_whole_tasks() const;

  [[nodiscard]] const RunGroup& get_group(const Task& task) const { return groups_[task.group]; }
  [[nodiscard]] RunSpec get_spec(const Task& task) const;
  // Returns the key of one block of the task; by default, of the first selected one.
  [[nodiscard]] PartialResultKey get_key(const Task& task,
                                         std::optional<std::int64_t> block = {}) const;
  [[nodiscard]] std::shared_ptr<const SectorContext> get_context(const Task& task) const;
  [[nodiscard]] double get_flops(const Task& task) const;

 private:
  [[nodiscard]] std::vector<RunGroup> plan_point(const SweepPoint& point,
                                                 const SizeGuard& guard) const;

  const Job& job_;
  std::vector<RunGroup> groups_;
  std::int64_t run_count_ = 0;
  mutable SectorCache sectors_;
};

}  // namespace ethmeasure
