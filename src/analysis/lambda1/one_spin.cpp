#include "analysis/lambda1/one_spin.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/observables/observables.hpp"

namespace ethmeasure::lambda1 {

Result solve_one_spin(const StageInput& input, std::span<const Candidate> candidates) {
  using enum SiteOperator;
  Result result;
  for (int site = 0; site < get_unit_cell(input.basis.get_spec()); ++site) {
    std::vector<Observable> components;
    for (const SiteOperator op : {kX, kY, kZ}) {
      components.push_back({"witness", {{.ops = {{op, site}}, .at = std::vector{0}}}});
    }
    const std::vector<ObservableStatistics> values =
        compute_observables(input, components, nullptr);
    for (const Candidate& candidate : candidates) {
      const std::int64_t row = candidate.state - input.shells.measured.first;
      const auto get_deviation = [&](int axis) {
        return values[axis].diagonal[row] - values[axis].microcanonical[row];
      };
      const double length = std::hypot(get_deviation(0), get_deviation(1), get_deviation(2));
      result.upper = std::max(result.upper, length);
      if (length <= std::max(result.lower, kNegligibleDeviation)) continue;
      result = {length, length, candidate.state};
      for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(get_deviation(axis)) < 1e-12 * length) continue;
        result.witness.terms.push_back(components[axis].terms.front());
        result.witness.terms.back().coeff = get_deviation(axis) / length;
      }
    }
  }
  sort_terms(result.witness.terms);
  return result;
}

}  // namespace ethmeasure::lambda1
