#include "analysis/level_statistics/random_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ethmeasure::theory {
namespace {

using std::numbers::pi;

template <class T>
T select_value(Ensemble ensemble, T poisson, T goe, T gue) {
  return ensemble == Ensemble::kPoisson ? poisson : ensemble == Ensemble::kGoe ? goe : gue;
}

}  // namespace

std::string_view get_name(Ensemble ensemble) {
  return select_value(ensemble, "Poisson", "GOE", "GUE");
}

// The fitted values and the surmises for gap ratios are those of Atas et al., arXiv:1212.5611.
double get_mean_gap_ratio(Ensemble ensemble) {
  return select_value(ensemble, 2 * std::numbers::ln2 - 1, 0.5307, 0.5996);
}

double get_gap_ratio_density(Ensemble ensemble, double ratio) {
  const double sum = ratio + ratio * ratio;
  return select_value(ensemble, 2 / std::pow(1 + ratio, 2), 27.0 / 4 * sum / std::pow(1 + sum, 2.5),
                      81 * std::numbers::sqrt3 / (2 * pi) * sum * sum / std::pow(1 + sum, 4));
}

double get_spacing_density(Ensemble ensemble, double spacing) {
  const double square = spacing * spacing;
  return select_value(ensemble, std::exp(-spacing), pi / 2 * spacing * std::exp(-pi / 4 * square),
                      32 / (pi * pi) * square * std::exp(-4 / pi * square));
}

// It is the integral of 2 K(t) sin^2(pi length t) / (pi t)^2. Only 1 - K, which dies out, is
// summed.
double get_number_variance(Ensemble ensemble, double length) {
  constexpr int kSteps = 4000;
  constexpr double kStep = 0.002;
  double deficit = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double time = (step + 0.5) * kStep;
    const double kernel = std::sin(pi * length * time) / (pi * time);
    deficit += 2 * kStep * (1 - get_form_factor(ensemble, time)) * kernel * kernel;
  }
  return length - deficit;
}

double get_form_factor(Ensemble ensemble, double time) {
  if (ensemble != Ensemble::kGoe) return ensemble == Ensemble::kGue ? std::min(time, 1.0) : 1;
  return time < 1 ? 2 * time - time * std::log(1 + 2 * time)
                  : 2 - time * std::log((2 * time + 1) / (2 * time - 1));
}

}  // namespace ethmeasure::theory
