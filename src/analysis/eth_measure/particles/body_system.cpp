#include "analysis/eth_measure/particles/body_system.hpp"

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"

namespace ethmeasure::particles {

// The closed form, since inverting numerically would square the system's error amplification.
std::vector<double> compute_norm_weights(const HilbertSpace& space, int m) {
  const bool bosons = space.has_bosons();
  const int sites = space.lattice.site_count;
  const int n = space.get_particle_count();
  std::vector<double> weights(m + 1);
  weights[m] = 1 / binomial(bosons ? sites + n + m - 1 : sites - 2 * m, n - m);
  for (int j = m - 1; j >= 0; --j) {
    const int mode_count = bosons ? sites + m + j - 1 : sites - m - j + 1;
    weights[j] = -weights[j + 1] * ((n - j) * (n - j)) / ((m - j) * mode_count);
  }
  return weights;
}

double estimate_error_amplification(const HilbertSpace& space, int m_max) {
  std::vector<double> norms{0};  // of the traceless parts
  double max_amplification = 1;
  double total = 0;
  for (int m = 1; m <= m_max; ++m) {
    HilbertSpace kept_space = space;
    kept_space.charges[kOccupation] = m;
    const double trace = binomial(space.get_particle_count(), m);
    const double full_norm = space.has_bosons() ? trace * trace : trace;
    norms.push_back(full_norm - trace * trace / kept_space.get_dimension());

    const std::vector<double> weights = compute_norm_weights(space, m);
    double magnitude = 0;
    for (int j = 1; j <= m; ++j) {
      total += weights[j] * norms[j];
      magnitude += std::abs(weights[j]) * norms[j];
    }
    max_amplification = std::max(max_amplification, magnitude / std::abs(total));
  }
  return max_amplification;
}

}  // namespace ethmeasure::particles
