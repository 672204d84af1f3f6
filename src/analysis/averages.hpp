#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace ethmeasure {

// Stands for a value that does not exist, wherever statistics are concerned.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// Returns kNoValue for no values.
double compute_mean(std::span<const double> values);

// The mean of independent samples, in constant memory.
class Average {
 public:
  void add(double value);  // skips kNoValue

  [[nodiscard]] std::int64_t get_count() const { return count_; }
  [[nodiscard]] double get_mean() const { return count_ > 0 ? mean_ : kNoValue; }
  // Returns the standard error, which needs two samples.
  [[nodiscard]] double get_error() const;

 private:
  std::int64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;  // of the deviations from the mean
};

// A function that every run gives at the same number of points, averaged over the runs.
struct Curve {
  using Theory = std::array<double, 3>;  // for Poisson statistics, the GOE and the GUE

  std::string name;
  std::string observable;  // if it belongs to one
  std::vector<Average> x;
  std::vector<Average> y;
  std::span<const Theory> theory;  // by point, if there is one
  double noise_floor = 0;          // smaller values are rounding error, and count as zero

  // Skips the points whose y is kNoValue.
  void add(std::span<const double> run_x, std::span<const double> run_y);
};

// Returns the curve with this name and observable, which it appends to `curves` if necessary.
Curve& find_or_add_curve(std::vector<Curve>& curves, const std::string& name,
                         const std::string& observable = "");

struct SizePoint {
  double size = 0;
  double value = 0;         // positive
  double error = kNoValue;  // its standard error, if it has one
};

// value = prefactor * exp(-rate * size)
struct DecayFit {
  double rate = kNoValue;
  double error = kNoValue;
  double prefactor = kNoValue;
};

// Least squares on the logarithms, with equal weights; it takes two different sizes. The error is
// the larger of what the points' errors and their scatter about the line give.
DecayFit fit_decay(std::span<const SizePoint> points);

}  // namespace ethmeasure
