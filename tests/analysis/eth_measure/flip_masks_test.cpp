#include "analysis/eth_measure/spins/flip_masks.hpp"

#include <gtest/gtest.h>

namespace ethmeasure::test {
namespace {

TEST(EntryFilter, EstimatesTheFractionOfDigitsThatConserveSz) {
  const spins::EntryFilter half_filter({make_hilbert_space({.sites = 8}), {4}});
  EXPECT_DOUBLE_EQ(half_filter.estimate_contributing_fraction(0b1111, 0), 6.0 / 16);
  EXPECT_DOUBLE_EQ(half_filter.estimate_contributing_fraction(0b1111, 2), 14.0 / 16);
  EXPECT_DOUBLE_EQ(half_filter.estimate_contributing_fraction(0b1, 2), 1);
  EXPECT_DOUBLE_EQ(half_filter.estimate_contributing_fraction(0, 0), 1);

  // Of a site's six pairs of digits, two each change sz by 1 and -1, and one each by 2 and -2.
  const HilbertSpace spin_one = make_hilbert_space({.sites = 4, .twice_spin = 2});
  const spins::EntryFilter one_filter({spin_one, {4}});
  EXPECT_DOUBLE_EQ(one_filter.estimate_contributing_fraction(0b101, 0), 10.0 / 36);
  EXPECT_DOUBLE_EQ(
      spins::EntryFilter(SectorSpec{spin_one}).estimate_contributing_fraction(0b101, 0), 1);
}

}  // namespace
}  // namespace ethmeasure::test
