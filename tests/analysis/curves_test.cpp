#include "analysis/level_statistics/curves.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "analysis/level_statistics/random_matrix.hpp"
#include "backend/backend.hpp"
#include "spectrum/gap_ratio.hpp"

namespace ethmeasure {
namespace {

using theory::Ensemble;

constexpr int kLevels = 300;
constexpr int kSamples = 100;
constexpr double kBulk = 0.8;

// Neither density is flat, so the unfolding is tested too.
std::vector<double> draw_spectrum(Ensemble ensemble, std::mt19937& random, Backend& host) {
  std::normal_distribution<double> normal;
  if (ensemble == Ensemble::kPoisson) {
    std::vector<double> levels(10 * kLevels);
    for (double& level : levels) level = normal(random);
    std::ranges::sort(levels);
    return levels;
  }
  // A Gaussian matrix brought to tridiagonal form has independent entries.
  const int beta = ensemble == Ensemble::kGoe ? 1 : 2;
  std::vector<double> matrix(kLevels * kLevels);
  for (int i = 0; i < kLevels; ++i) {
    matrix[i * (kLevels + 1)] = std::numbers::sqrt2 * normal(random);
    if (i + 1 == kLevels) break;
    std::chi_squared_distribution<double> column_norm(beta * (kLevels - 1 - i));
    matrix[i * (kLevels + 1) + 1] = std::sqrt(column_norm(random));
  }
  const Buffer buffer = host.get_algebra().upload_copy(matrix);
  return host.get_eigensolver().solve_dense(buffer.get(), kLevels, 1, false, false);
}

// Returns the largest distance from an ensemble's curve, in standard errors.
double compute_max_distance(const Curve& curve, std::size_t ensemble) {
  constexpr double kMinExpectedValue = 0.02;  // too few counts for a Gaussian error
  double max_distance = 0;
  for (std::size_t point = 0; point < curve.y.size(); ++point) {
    const double expected = curve.theory[point][ensemble];
    if (curve.y[point].get_count() == 0 || expected < kMinExpectedValue) continue;
    max_distance = std::max(
        max_distance, std::abs(curve.y[point].get_mean() - expected) / curve.y[point].get_error());
  }
  return max_distance;
}

class RandomSpectra : public testing::TestWithParam<std::size_t> {};

TEST_P(RandomSpectra, MatchTheirOwnTheoryWithinFiveSigmaAndNoOther) {
  const Ensemble ensemble = theory::kEnsembles[GetParam()];
  const auto host = make_backend(Device::kCpu);
  std::mt19937 random(7);
  Average ratio;
  std::vector<Curve> curves;
  for (int sample = 0; sample < kSamples; ++sample) {
    const std::vector<double> energies = draw_spectrum(ensemble, random, *host);
    ratio.add(compute_mean_gap_ratio(energies, get_bulk_levels(std::ssize(energies), kBulk)));
    add_spectral_curves(describe_spectrum(energies, 0), energies, kBulk, curves);
  }
  EXPECT_NEAR(ratio.get_mean(), theory::get_mean_gap_ratio(ensemble), 5 * ratio.get_error());
  ASSERT_EQ(curves.size(), 5);
  for (const Curve& curve : std::span(curves).subspan(1)) {
    for (std::size_t other = 0; other < theory::kEnsembles.size(); ++other) {
      const double distance = compute_max_distance(curve, other);
      EXPECT_EQ(distance < 5, other == GetParam()) << curve.name << ' ' << other << ' ' << distance;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomSpectra, testing::Values(0, 1, 2));

TEST(Curves, TheoryHasTheKnownLongRangeNumberVariance) {
  constexpr double kLength = 20;
  const double square = std::numbers::pi * std::numbers::pi;
  const double logarithm = std::log(2 * std::numbers::pi * kLength) + std::numbers::egamma + 1;
  EXPECT_NEAR(theory::get_number_variance(Ensemble::kGue, kLength), logarithm / square, 1e-3);
  EXPECT_NEAR(theory::get_number_variance(Ensemble::kGoe, kLength), 2 * logarithm / square - 0.25,
              1e-3);
}

TEST(Curves, EvenlySpacedLevelsHaveAFlatDensity) {
  std::vector<double> energies(4000);
  for (std::size_t i = 0; i < energies.size(); ++i) energies[i] = 0.3 * static_cast<double>(i) - 7;
  std::vector<Curve> curves;
  add_spectral_curves(describe_spectrum(energies, 0), energies, 0.5, curves);
  ASSERT_EQ(curves.front().y.size(), 40);
  for (const Average& density : curves.front().y) EXPECT_NEAR(density.get_mean(), 1, 1e-12);
}

TEST(Curves, TinyOrDegenerateSpectraGiveNoValuesRatherThanZeros) {
  for (const std::vector<double>& energies : {std::vector{1.0}, std::vector(50, 2.0)}) {
    std::vector<Curve> curves;
    add_spectral_curves(describe_spectrum(energies, 0), energies, 1, curves);
    ASSERT_EQ(curves.size(), 5);
    for (const Curve& curve : curves) {
      for (const Average& point : curve.y) EXPECT_EQ(point.get_count(), 0) << curve.name;
    }
  }
}

}  // namespace
}  // namespace ethmeasure
