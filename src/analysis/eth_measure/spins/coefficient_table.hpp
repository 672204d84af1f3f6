#pragma once

#include <span>
#include <vector>

#include "analysis/eth_measure/spins/coefficient_tasks.hpp"

namespace ethmeasure::spins {

// Returns the slices' contribution to w (measured states x m_max), computed by the coefficient
// kernel and a shell table. `outputs` estimates the coefficients of all the plan's slices.
std::vector<double> measure_by_coefficients(std::span<const MaskSlice> slices, double outputs,
                                            const SpinSector& sector, const MeasureInput& input);

// Returns the workspace of that function, for `states` eigenstates in shells of at most
// `shell_size`.
Workspace estimate_coefficient_workspace(double outputs, const SpinSector& sector, ScalarType type,
                                         std::int64_t states, std::int64_t shell_size, bool gpu);

// Returns the cost of one entry of a mask with `flipped` sites, in DGEMM flops.
double estimate_coefficient_entry_cost(const HilbertSpace& space, int flipped, int m_max);

}  // namespace ethmeasure::spins
