#include "analysis/averages.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ethmeasure {

double compute_mean(std::span<const double> values) {
  if (values.empty()) return kNoValue;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void Average::add(double value) {
  if (std::isnan(value)) return;
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
}

double Average::get_error() const {
  const auto count = static_cast<double>(count_);
  return count_ > 1 ? std::sqrt(squares_ / (count * (count - 1))) : kNoValue;
}

void Curve::add(std::span<const double> run_x, std::span<const double> run_y) {
  x.resize(std::max(x.size(), run_x.size()));
  y.resize(x.size());
  for (std::size_t point = 0; point < run_x.size(); ++point) {
    if (std::isnan(run_y[point])) continue;
    x[point].add(run_x[point]);
    y[point].add(std::abs(run_y[point]) < noise_floor ? 0 : run_y[point]);
  }
}

Curve& find_or_add_curve(std::vector<Curve>& curves, const std::string& name,
                         const std::string& observable) {
  const auto found = std::ranges::find_if(curves, [&](const Curve& curve) {
    return curve.name == name && curve.observable == observable;
  });
  return found != curves.end() ? *found : curves.emplace_back(name, observable);
}

DecayFit fit_decay(std::span<const SizePoint> points) {
  Average size;
  Average logarithm;
  for (const SizePoint& point : points) {
    size.add(point.size);
    logarithm.add(std::log(point.value));
  }
  double spread = 0;
  double covariance = 0;
  double sampling = 0;
  for (const SizePoint& point : points) {
    const double distance = point.size - size.get_mean();
    spread += distance * distance;
    covariance += distance * (std::log(point.value) - logarithm.get_mean());
    sampling += std::pow(distance * point.error / point.value, 2);
  }
  if (spread == 0) return {};

  DecayFit fit{.rate = -covariance / spread};
  const double intercept = logarithm.get_mean() + fit.rate * size.get_mean();
  fit.prefactor = std::exp(intercept);
  double squared_residuals = 0;
  for (const SizePoint& point : points) {
    squared_residuals += std::pow(std::log(point.value) - intercept + fit.rate * point.size, 2);
  }
  const double freedom = static_cast<double>(points.size()) - 2;
  const double from_scatter =
      freedom > 0 ? std::sqrt(squared_residuals / freedom / spread) : kNoValue;
  fit.error = std::fmax(std::sqrt(sampling) / spread, from_scatter);
  return fit;
}

}  // namespace ethmeasure
