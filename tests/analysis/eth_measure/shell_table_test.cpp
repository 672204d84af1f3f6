#include "analysis/eth_measure/shell_table.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "support/backends.hpp"
#include "support/metered_algebra.hpp"
#include "support/simd_widths.hpp"

namespace ethmeasure::test {
namespace {

class ShellTableTest : public BackendTest {};
ETHMEASURE_TEST_ON_BOTH_BACKENDS(ShellTableTest);

Shells make_random_shells(int states, const ShellSettings& settings, std::mt19937& random) {
  std::vector<double> energies(states);
  for (double& energy : energies) energy = std::normal_distribution<double>()(random);
  std::ranges::sort(energies);
  return find_shells({describe_spectrum(energies, 0), energies}, 1, settings);
}

// Returns segments of these lengths, with a gap after every other one.
FeatureLayout make_layout(const std::vector<int>& lengths, Precision precision,
                          int states_per_fill) {
  FeatureLayout layout{.precision = precision, .states_per_fill = states_per_fill};
  for (const int length : lengths) {
    layout.segments.push_back({layout.width, length});
    layout.width += length + std::ssize(layout.segments) % 2;
  }
  layout.width += layout.width % 2;
  return layout;
}

template <class Real>
void expect_matches_definition(const FeatureLayout& layout, const Shells& shells, Backend& backend,
                               std::mt19937& random) {
  const std::int64_t states = get_shell_span(shells).last;
  std::vector<Real> features(states * layout.width, NAN);
  for (std::int64_t state = 0; state < states; ++state) {
    for (const auto [first, count] : layout.segments) {
      std::generate_n(features.begin() + state * layout.width + first, count,
                      [&] { return std::uniform_real_distribution<Real>(0, 1)(random); });
    }
  }
  MeteredAlgebra algebra(backend.get_algebra());
  KernelSet kernels = backend.get_kernels();
  kernels.algebra = &algebra;
  const std::int64_t row_bytes = layout.width * sizeof(Real);
  std::int64_t filled_end = 0;
  const auto fill = [&](IndexRange range, std::byte* rows) {
    EXPECT_GE(range.first, std::exchange(filled_end, range.last));
    EXPECT_LE(range.size(), layout.states_per_fill);
    algebra.upload(rows, &features[range.first * layout.width], range.size() * row_bytes);
  };
  const auto actual = compute_segment_deviations(layout, fill, shells, kernels, [](double) {});
  EXPECT_LE(algebra.get_peak_bytes(),
            count_table_rows(get_shell_span(shells).size(), get_max_shell_size(shells),
                             layout.states_per_fill) *
                    row_bytes +
                get_table_overhead_bytes(states, std::ssize(layout.segments)));

  ASSERT_EQ(actual.size(), shells.members.size() * layout.segments.size());
  auto result = actual.begin();
  for (std::int64_t row = 0; row < shells.measured.size(); ++row) {
    const IndexRange shell = shells.members[row];
    for (const auto [first, count] : layout.segments) {
      double expected = 0;
      for (std::int64_t feature = first; feature < first + count; ++feature) {
        double sum = 0;
        for (auto state = shell.first; state < shell.last; ++state) {
          sum += features[state * layout.width + feature];
        }
        const double value = features[(shells.measured.first + row) * layout.width + feature];
        expected += std::pow(value - sum / static_cast<double>(shell.size()), 2);
      }
      ASSERT_NEAR(*result++, expected, 1e-11) << "row " << row << ", segment from " << first;
    }
  }
}

void expect_both_precisions(const std::vector<int>& lengths, int states_per_fill,
                            const Shells& shells, Backend& backend, std::mt19937& random) {
  expect_matches_definition<double>(make_layout(lengths, Precision::kDouble, states_per_fill),
                                    shells, backend, random);
  expect_matches_definition<float>(make_layout(lengths, Precision::kSingle, states_per_fill),
                                   shells, backend, random);
}

TEST_P(ShellTableTest, HandlesSegmentsOfAnyLengthAtEachSimdWidth) {
  std::mt19937 random(1);
  const Shells shells = make_random_shells(30, {.shell_factor = 0.1}, random);
  for_each_simd_width(GetParam(), [&] {
    expect_both_precisions({1, 0, 7, 31, 32, 33, 128, 129, 257, 1024, 1025, 8500, 2}, 7, shells,
                           backend(), random);
  });
}

TEST_P(ShellTableTest, HandlesAnyShellsAndFillSizes) {
  std::mt19937 random(2);
  for (const int states : {1, 2, 40, 1300}) {
    for (const double factor : {1e-9, 0.002, 0.05, 2.0}) {
      for (const auto selection : {StateSelection::kAll, StateSelection::kWindow}) {
        const Shells shells = make_random_shells(
            states, {.shell_factor = factor, .window_width = 0.3, .states = selection}, random);
        for (const int states_per_fill : {1, 9, 2000}) {
          SCOPED_TRACE(testing::Message() << states << " " << factor << " " << states_per_fill);
          expect_both_precisions({3, 1}, states_per_fill, shells, backend(), random);
        }
      }
    }
  }
}

}  // namespace
}  // namespace ethmeasure::test
