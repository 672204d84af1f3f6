#pragma once

#include <any>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/averages.hpp"
#include "analysis/kernel_set.hpp"
#include "analysis/outputs.hpp"
#include "analysis/stored_run.hpp"
#include "analysis/work_plan.hpp"
#include "core/progress.hpp"
#include "core/setting.hpp"
#include "spectrum/shells.hpp"

namespace ethmeasure {

// What a stage takes beside the sector and its eigenvectors, and beside its work plan.
struct StageCost {
  double flops = 0;  // its approximate time, in DGEMM flops
  double host_bytes = 0;
  double backend_bytes = 0;
};

// The part of a stage's work plan that one call computes.
struct WorkStep {
  const WorkPlan& plan;
  IndexRange units;
  const Shells& shells;  // of the measured eigenstates that this step covers
  // What the stage shares between the steps of a run in one process; empty at first. Results must
  // not depend on whether an earlier step filled it.
  std::any& cache;
  std::int64_t workspace_bytes = 0;
  bool is_on_gpu = false;
  bool is_whole_run = true;  // otherwise other steps, on any device, do the rest
};

struct StageInput {
  const RunSpec& spec;
  const Sector& basis;
  const Eigensystem& system;
  const Shells& shells;
  KernelSet kernels;  // of the back end that holds the eigenvectors
  Progress progress = [](double) {};
  const WorkStep* step = nullptr;  // null unless the stage has a work plan
};

// Identifies a number that each run contributes to a summary. Those with an `m` or an `observable`
// are fitted against L.
struct Quantity {
  std::string name;
  int m = 0;
  std::string observable;

  [[nodiscard]] bool is_fitted() const { return m > 0 || !observable.empty(); }
  auto operator<=>(const Quantity&) const = default;
};

struct QuantityValue {
  Quantity quantity;
  double value = kNoValue;
};

// A table of `ethmeasure summary`, with a row for each group and each m or observable.
struct SummaryLayout {
  struct Column {
    std::string quantity;
    std::string heading;
  };
  std::string title;
  std::vector<Column> columns;
};

// One analysis of an eigensystem. Its declarations determine the settings, the estimates, the
// merging and the summary. A stage has no state, so threads share it.
class Stage {
 public:
  virtual ~Stage() = default;

  // Declarations.
  [[nodiscard]] virtual std::vector<Setting> get_settings() const { return {}; }
  [[nodiscard]] virtual std::vector<RunOutput> get_outputs() const = 0;
  [[nodiscard]] virtual bool is_enabled(const RunSpec& /*spec*/) const { return true; }
  // If not, its StageInput has the energies alone.
  [[nodiscard]] virtual bool needs_vectors() const { return true; }

  // Planning. These are called for enabled stages, and throw InputError or ResourceError.
  virtual void validate(const RunSpec& /*spec*/) const {}
  // Returns warnings about what the stage is to compute. `spec` has resolved quantum numbers.
  [[nodiscard]] virtual std::vector<std::string> find_warnings(const RunSpec& /*spec*/) const {
    return {};
  }
  [[nodiscard]] virtual StageCost estimate_cost(const RunSize& /*size*/) const { return {}; }
  // Changes one of the stage's settings so that a run needs less memory, and returns it as text.
  // The error for a run that is too large suggests it.
  [[nodiscard]] virtual std::optional<std::string> reduce_memory(RunSpec& /*spec*/) const {
    return {};
  }
  // A long stage divides its work, so that it can be sharded and resumed. Runs in one sector with
  // equal keys share a plan; nothing means that the stage runs in one call.
  [[nodiscard]] virtual std::optional<std::int64_t> get_plan_key(const RunSpec& /*spec*/) const {
    return {};
  }
  [[nodiscard]] virtual std::shared_ptr<const WorkPlan> make_plan(const RunSpec& /*spec*/,
                                                                  const Sector& /*basis*/) const {
    return nullptr;
  }

  // Adds the stage's outputs, or one step's contribution to them, to `record`.
  virtual void compute(const StageInput& input, Record& record) const = 0;
  // Completes a record in which all steps are merged. Returns a message if a self-check fails.
  [[nodiscard]] virtual std::optional<std::string> finalize(Record& /*record*/) const { return {}; }

  // Summaries. These are called for every stored run, and throw InputError if it was altered.
  [[nodiscard]] virtual SummaryLayout get_summary_layout() const { return {}; }
  [[nodiscard]] virtual std::vector<QuantityValue> summarize(const StoredRun& /*run*/) const {
    return {};
  }
  // Returns the value below which the mean of one of those quantities is only rounding error.
  [[nodiscard]] virtual double get_noise_floor(const StoredRun& /*run*/,
                                               const Quantity& /*quantity*/) const {
    return -std::numeric_limits<double>::infinity();
  }
  // Returns the remarks that a summary prints about the run's group.
  [[nodiscard]] virtual std::vector<std::string> get_summary_notes(const StoredRun& /*run*/) const {
    return {};
  }
  // `curves` holds the averages over the earlier runs of the group.
  virtual void add_curves(const StoredRun& /*run*/, std::vector<Curve>& /*curves*/) const {}
};

// Returns the registered stages, in the order of their settings, computation and summary.
std::vector<std::unique_ptr<const Stage>>& get_stages();

}  // namespace ethmeasure
