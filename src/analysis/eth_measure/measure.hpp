#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "analysis/kernel_set.hpp"
#include "analysis/work_plan.hpp"
#include "core/progress.hpp"
#include "spectrum/shells.hpp"

namespace ethmeasure {

class Sector;

struct MeasureInput {
  const Eigenvectors& vectors;
  const Shells& shells;
  KernelSet kernels;
  Precision precision = Precision::kDouble;
  std::int64_t workspace_bytes = 0;  // the limit on its allocations on the back end
  Progress progress = [](double) {};
};

// The plan for w_1 ... w_m in one sector. The results of its units add up to w.
class Measure : public WorkPlan {
 public:
  // Whether every w_m is computed independently, so that the sum rule checks them.
  [[nodiscard]] virtual bool checks_sum_rule() const = 0;

  // Returns the contribution of these units to w: measured states x m_max, row-major.
  [[nodiscard]] virtual std::vector<double> evaluate(IndexRange units,
                                                     const MeasureInput& input) const = 0;
};

// Returns min(available_bytes, workspace.preferred_bytes). Throws ResourceError if
// available_bytes is below workspace.min_bytes.
std::int64_t choose_workspace_bytes(const Workspace& workspace, std::int64_t available_bytes);

// Takes 1 <= m_max <= HilbertSpace::get_max_bodies(). Throws InputError or ResourceError, quickly,
// if these m cannot be measured in this sector.
std::unique_ptr<Measure> plan_measure(const Sector& basis, int m_max);

}  // namespace ethmeasure
