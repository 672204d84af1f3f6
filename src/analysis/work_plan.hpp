#pragma once

#include <cstdint>
#include <vector>

#include "core/scalar_type.hpp"

namespace ethmeasure {

// Bytes on a back end.
struct Workspace {
  double min_bytes = 0;        // with less, the stage throws ResourceError
  double preferred_bytes = 0;  // the stage allocates no more than this
  double host_bytes = 0;       // its tables on the host, in addition
};

// Divides a long stage into *units* of work, so that a run can be sharded and resumed. The list
// depends on the sector and the settings alone, never on the device, memory or precision. Threads
// may share a plan.
class WorkPlan {
 public:
  virtual ~WorkPlan() = default;

  // Returns each unit's approximate time for one eigenstate with complex vectors, in DGEMM flops.
  [[nodiscard]] virtual const std::vector<double>& get_unit_costs() const = 0;
  // Whether a step may compute a unit for only some of the eigenstates.
  [[nodiscard]] virtual bool has_divisible_units() const { return true; }
  // Returns the fraction of the unit costs that applies on a CPU.
  [[nodiscard]] virtual double get_cpu_fraction() const = 0;
  // For `state_count` eigenstates in shells of at most `shell_size` states.
  [[nodiscard]] virtual Workspace estimate_workspace(ScalarType type, std::int64_t state_count,
                                                     std::int64_t shell_size, bool gpu) const = 0;
};

}  // namespace ethmeasure
