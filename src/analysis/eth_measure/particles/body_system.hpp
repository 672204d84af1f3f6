#pragma once

#include <vector>

#include "basis/hilbert_space.hpp"

namespace ethmeasure::particles {

// The inverse of the triangular system |Gamma_j|^2 = sum over m <= j of c(j, m) w_m, for bosons, or
// for fermions up to half filling.

// Returns the weights in w_m = sum over j <= m of result[j] |Gamma_j|^2. Gamma_0 is the trace.
std::vector<double> compute_norm_weights(const HilbertSpace& space, int m);

// Returns the largest factor, over m <= m_max, by which that sum amplifies the norms' relative
// errors, relative to w_1 + ... + w_m. It is evaluated for a Slater determinant or a condensate,
// whose weight is at lower m than that of a thermal state.
double estimate_error_amplification(const HilbertSpace& space, int m_max);

}  // namespace ethmeasure::particles
