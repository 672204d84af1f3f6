#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "analysis/averages.hpp"
#include "analysis/eth_measure/bounds.hpp"
#include "analysis/observables/deviation.hpp"
#include "analysis/stored_run.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "spectrum/gap_ratio.hpp"

namespace ethmeasure {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsNan;

TEST(GapRatio, LeavesOutOnlyPairsInWhichBothGapsVanish) {
  const std::vector<double> energies = {0, 1, 3, 3, 3, 7};
  EXPECT_THAT(compute_gap_ratios(energies, {0, 6}), ElementsAre(0.5, 0, 0));
  EXPECT_THAT(compute_mean_gap_ratio(energies, {2, 5}), IsNan());
  EXPECT_THAT(compute_mean_gap_ratio(energies, {0, 2}), IsNan());
  EXPECT_THAT(compute_multiplicities(energies), ElementsAre(1, 1, 3, 3, 3, 1));
  EXPECT_EQ(count_degenerate_states(energies), 3);
}

TEST(GapRatio, BulkIsRoundedAsInDecimalArithmetic) {
  EXPECT_EQ(get_bulk_levels(10, 0.8), (IndexRange{1, 9}));
  EXPECT_EQ(get_bulk_levels(687, 0.5), (IndexRange{171, 516}));
  EXPECT_EQ(get_bulk_levels(7, 1), (IndexRange{0, 7}));
}

TEST(Bounds, TakeTheMaximumOverTheWindowForEachM) {
  const std::vector<double> weights = {0.04, 0.05, 0.01, 0.24, 0, 0};
  const std::vector<std::int64_t> sizes = {7, 6, 1};
  const Bounds bounds = compute_bounds(weights, 2, sizes, 16);
  EXPECT_THAT(bounds.lambda2, ElementsAre(DoubleEq(0.2), DoubleEq(0.5)));
  EXPECT_THAT(bounds.lambda1_upper, ElementsAre(DoubleEq(0.8), DoubleEq(2)));
  for (const std::size_t row_count : {1, 0}) {
    EXPECT_THAT(compute_bounds(std::span(weights).last(2 * row_count), 2,
                               std::span(sizes).last(row_count), 16)
                    .lambda1_upper,
                ElementsAre(IsNan(), IsNan()));
  }
}

TEST(Bounds, AndTheMinShellSizeCoverOnlyTheWindow) {
  const Record record =
      compute_run({.chain = {.sites = 8}, .m_max = 1, .shells = {.shell_factor = 1}});
  const IndexRange window = StoredRun(record).get_window();
  const auto& sizes = record.array<std::int64_t>("shell_size");
  const std::int64_t min_size =
      std::ranges::min(std::span(sizes).subspan(window.first, window.size()));
  ASSERT_GT(min_size, std::ranges::min(sizes));
  EXPECT_EQ(record.attribute<std::int64_t>("min_shell_size"), min_size);
  const double max_weight = std::ranges::max(
      std::span(record.array("deviation_sq")).subspan(window.first, window.size()));
  EXPECT_THAT(record.array("lambda2"), ElementsAre(DoubleEq(std::sqrt(max_weight))));
}

TEST(Deviation, LeavesOutStatesAloneInTheirShell) {
  const std::vector<double> diagonal = {1, 5, 2};
  const std::vector<double> mean = {8, 5, 1};
  const Deviation deviation = compute_deviation(diagonal, mean, std::vector<std::int64_t>{2, 1, 2});
  EXPECT_EQ(deviation.largest, 7);
  EXPECT_EQ(deviation.rms, 5);
  EXPECT_THAT(compute_deviation(diagonal, mean, std::vector<std::int64_t>{1, 1, 1}).rms, IsNan());
}

TEST(Average, SkipsMissingValuesAndNeedsTwoForAnError) {
  Average average;
  EXPECT_THAT(average.get_mean(), IsNan());
  average.add(1e9 + 1);
  EXPECT_THAT(average.get_error(), IsNan());
  for (const double value : {kNoValue, 1e9 + 2, 1e9 + 6}) average.add(value);
  EXPECT_EQ(average.get_count(), 3);
  EXPECT_DOUBLE_EQ(average.get_mean(), 1e9 + 3);
  EXPECT_DOUBLE_EQ(average.get_error(), std::sqrt(7.0 / 3));
}

TEST(DecayFit, TakesTheLargerOfTheSamplingErrorAndTheScatter) {
  const auto make_point = [](double size, double offset, double relative_error) {
    const double value = 3 * std::exp(-0.5 * size + offset);
    return SizePoint{size, value, value * relative_error};
  };
  const DecayFit exact = fit_decay(std::vector{make_point(8, 0, 0.1), make_point(10, 0, 0.1)});
  EXPECT_NEAR(exact.rate, 0.5, 1e-12);
  EXPECT_NEAR(exact.prefactor, 3, 1e-11);
  EXPECT_NEAR(exact.error, 0.1 / std::sqrt(2), 1e-12);
  for (const double error : {1e-3, kNoValue}) {
    const DecayFit bent = fit_decay(std::vector{
        make_point(8, 0.1, error), make_point(9, -0.2, error), make_point(10, 0.1, error)});
    EXPECT_NEAR(bent.rate, 0.5, 1e-12);
    EXPECT_NEAR(bent.error, std::sqrt(0.06 / 2), 1e-12);
  }
  EXPECT_THAT(fit_decay(std::vector{make_point(8, 0, kNoValue), make_point(9, 0, kNoValue)}).error,
              IsNan());
  EXPECT_THAT(fit_decay(std::vector{make_point(8, 0, 0.1)}).rate, IsNan());
}

}  // namespace
}  // namespace ethmeasure
