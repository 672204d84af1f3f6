#include "analysis/level_statistics/unfolding.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/averages.hpp"

namespace ethmeasure {
namespace {

using std::numbers::pi;

constexpr std::int64_t kMinLevelCount = 10;

// Returns the least-squares polynomial through (x[i], i), at each x in [-1, 1]. It is built from
// polynomials that are orthonormal on those points, which avoids an ill-conditioned system.
std::vector<double> fit_level_count(const Eigen::VectorXd& x, int degree) {
  constexpr double kMinNorm = 1e-7;  // below it, there are fewer distinct points than coefficients
  const auto size = static_cast<double>(x.size());
  const Eigen::VectorXd count = Eigen::VectorXd::LinSpaced(x.size(), 0, size - 1);
  Eigen::VectorXd fit = Eigen::VectorXd::Zero(x.size());
  Eigen::VectorXd previous = fit;
  Eigen::VectorXd current = Eigen::VectorXd::Constant(x.size(), 1 / std::sqrt(size));
  double norm = 0;
  for (int order = 0; order <= degree; ++order) {
    fit += current.dot(count) * current;
    Eigen::VectorXd next = x.cwiseProduct(current) - norm * previous;
    next -= next.dot(current) * current;
    norm = next.norm();
    if (norm < kMinNorm) break;
    previous.swap(current);
    current = next / norm;
  }
  return {fit.begin(), fit.end()};
}

}  // namespace

Unfolded unfold_levels(std::span<const double> energies, IndexRange levels) {
  if (levels.size() < kMinLevelCount) return {};
  const double lowest = energies[levels.first];
  const double width = energies[levels.last - 1] - lowest;
  if (width == 0) return {};
  Eigen::VectorXd x(levels.size());
  for (std::int64_t i = 0; i < levels.size(); ++i) {
    x[i] = 2 * (energies[levels.first + i] - lowest) / width - 1;
  }
  const int degree = std::clamp(static_cast<int>(std::log2(levels.size())) - 3, 1, 9);
  Unfolded unfolded{fit_level_count(x, degree), degree};
  std::ranges::sort(unfolded.levels);  // the polynomial may be non-monotonic in a sparse tail
  return unfolded;
}

std::vector<double> compute_number_variance(const Unfolded& unfolded, double step, int count) {
  const std::vector<double>& levels = unfolded.levels;
  std::vector<double> variances(count, kNoValue);
  if (levels.empty()) return variances;
  // The grid starts half a mean spacing in, so that no level lies on it by construction.
  const double start = levels.front() + 0.5;
  std::vector<double> excess;  // of the count over its mean, at each point of the grid
  for (std::size_t below = 0;;) {
    const double position = start + step * static_cast<double>(excess.size());
    if (position >= levels.back()) break;
    while (levels[below] < position) ++below;
    excess.push_back(static_cast<double>(below) - position);
  }
  // Up to here, the fit takes at most a tenth off the variance of uncorrelated levels.
  const double max_length = static_cast<double>(levels.size()) / (10 * (unfolded.degree + 1));
  for (int cells = 1; cells <= count && cells * step <= max_length; ++cells) {
    const std::int64_t intervals = std::ssize(excess) - cells;
    if (intervals <= 0) break;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t start_index = 0; start_index < intervals; ++start_index) {
      sum += std::pow(excess[start_index + cells] - excess[start_index], 2);
    }
    variances[cells - 1] = sum / static_cast<double>(intervals);
  }
  return variances;
}

std::vector<double> compute_form_factor(const Unfolded& unfolded, double start, double step,
                                        int count) {
  const std::int64_t size = std::ssize(unfolded.levels);
  std::vector<double> factors(count, kNoValue);
  // Before this time, the taper's own transform is not negligible beside the GUE's ramp.
  const double min_time = 2 * std::pow(size, -0.7);
  if (size == 0 || start + (count - 1) * step < min_time) return factors;
  // Times closer than about 2 / size give nearly the same value, so more would only cost.
  const int times = std::clamp(static_cast<int>(step * static_cast<double>(size) / 2), 1, 64);
  const double time_step = step / times;

  std::vector<double> re(size);
  std::vector<double> im(size);
  std::vector<double> rotation_re(size);
  std::vector<double> rotation_im(size);
  double norm = 0;
  for (std::int64_t i = 0; i < size; ++i) {
    const double level = unfolded.levels[i];
    const double position = std::clamp((level + 0.5) / static_cast<double>(size), 0.0, 1.0);
    const double taper = std::pow(std::sin(pi * position), 2);
    norm += taper * taper;
    re[i] = taper * std::cos(2 * pi * level * (start + time_step / 2));
    im[i] = taper * std::sin(2 * pi * level * (start + time_step / 2));
    rotation_re[i] = std::cos(2 * pi * level * time_step);
    rotation_im[i] = std::sin(2 * pi * level * time_step);
  }
  for (int interval = 0; interval < count; ++interval) {
    double total = 0;
    for (int time = 0; time < times; ++time) {
      double sum_re = 0;
      double sum_im = 0;
#pragma omp simd reduction(+ : sum_re, sum_im)
      for (std::int64_t i = 0; i < size; ++i) {
        sum_re += re[i];
        sum_im += im[i];
        const double rotated = re[i] * rotation_re[i] - im[i] * rotation_im[i];
        im[i] = re[i] * rotation_im[i] + im[i] * rotation_re[i];
        re[i] = rotated;
      }
      total += sum_re * sum_re + sum_im * sum_im;
    }
    if (start + interval * step >= min_time) factors[interval] = total / (times * norm);
  }
  return factors;
}

}  // namespace ethmeasure
