#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "analysis/stage.hpp"

namespace ethmeasure {

// A stage that divides its work. The units of a run are those of these stages, one after another.
struct SplitStage {
  const Stage* stage = nullptr;
  std::int64_t plan_key = 0;
  std::shared_ptr<const WorkPlan> plan;
  IndexRange units;  // among those of the run
};

// What the runs in one sector with the same plans share.
struct SectorContext {
  SectorContext(std::shared_ptr<const Sector> sector, const RunSpec& spec);

  std::shared_ptr<const Sector> basis;
  std::vector<SplitStage> split_stages;
  std::vector<double> unit_costs;  // see WorkPlan::get_unit_costs()
};

// Keeps the most recently used contexts, up to a bound on their memory. Thread-safe.
class SectorCache {
 public:
  // Uses choice.basis if it is set, and otherwise constructs the basis if necessary.
  std::shared_ptr<const SectorContext> get_context(const SectorChoice& choice, const RunSpec& spec);

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<const SectorContext>> contexts_;  // the newest first
};

}  // namespace ethmeasure
