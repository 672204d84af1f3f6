#pragma once

#include <memory>
#include <vector>

#include "analysis/eth_measure/measure.hpp"
#include "analysis/lambda1/settings.hpp"
#include "basis/sector.hpp"

namespace ethmeasure::lambda1 {

// The work for Lambda_1 in one sector. A unit is one m for one *subset* of the window's
// eigenstates.
class Plan final : public WorkPlan {
 public:
  // With several subsets, this many *leading* eigenstates, of the largest Lambda_2, are solved
  // first.
  static constexpr std::int64_t kLeadingCount = 4;

  Plan(const RunSpec& spec, const Sector& basis);

  [[nodiscard]] const std::vector<double>& get_unit_costs() const override { return unit_costs_; }
  [[nodiscard]] bool has_divisible_units() const override { return false; }
  [[nodiscard]] double get_cpu_fraction() const override { return 1; }
  [[nodiscard]] Workspace estimate_workspace(ScalarType type, std::int64_t state_count,
                                             std::int64_t shell_size, bool gpu) const override;

  // For the ranking.
  [[nodiscard]] const Measure& get_measure() const { return *measure_; }
  // Unit i is subset i % count at m = 1 + i / count. Eigenstate j is in subset j % count.
  [[nodiscard]] std::int64_t get_subset_count() const { return subset_count_; }
  // Whether the operators for this m store all their elements.
  [[nodiscard]] bool is_dense(int m) const;
  // Returns how many eigenstates `exact` iterates at once.
  [[nodiscard]] std::int64_t count_slots(bool complex, double workspace_bytes, bool gpu) const;

 private:
  // Return the numbers of elements in all lines of up to m bodies, and in an operator's rows.
  [[nodiscard]] double count_line_values(int m) const;
  [[nodiscard]] double count_positions(int m) const;
  [[nodiscard]] double count_scratch_values(int m) const;
  [[nodiscard]] double count_filter_elements(int m) const;
  [[nodiscard]] double estimate_flops(int m, double window_states, double tolerance) const;
  [[nodiscard]] double estimate_slot_bytes(bool complex) const;
  [[nodiscard]] Workspace estimate_own_workspace(bool complex, double shell_size) const;

  SectorSpec sector_;
  Mode mode_;
  int m_max_;
  std::unique_ptr<Measure> measure_;
  double order_;                     // of the symmetry group
  std::vector<double> line_counts_;  // by number of bodies
  double column_count_ = 0;          // of an OrbitBasis
  double dense_position_count_ = 0;
  double block_element_count_ = 0;
  double block_cube_sum_ = 0;
  std::int64_t subset_count_ = 1;
  std::vector<double> unit_costs_;
};

}  // namespace ethmeasure::lambda1
