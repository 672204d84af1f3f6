#include "scheduling/steps.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace ethmeasure::test {
namespace {

using testing::ElementsAre;

Shells make_uniform_shells(IndexRange measured, std::int64_t half_width) {
  Shells shells{.measured = measured};
  for (std::int64_t state = measured.first; state < measured.last; ++state) {
    shells.members.push_back({std::max<std::int64_t>(state - half_width, 0), state + half_width});
  }
  return shells;
}

TEST(Steps, CutOnlyTheUnitsThatAreLongerThanAStep) {
  const std::vector<double> costs = {99, 5, 5, 60, 14, 99};
  const Shells shells = make_uniform_shells({0, 1000}, 10);
  const std::vector<IndexRange> steps = divide_into_steps(costs, {1, 5}, 10, shells);
  EXPECT_THAT(steps, ElementsAre(IndexRange{64, 192}, IndexRange{192, 208}, IndexRange{208, 224},
                                 IndexRange{224, 240}, IndexRange{240, 256}, IndexRange{256, 320}));
  EXPECT_DOUBLE_EQ(get_step_fraction(costs, steps[0], {1, 5}), 10.0 / 84);
  EXPECT_DOUBLE_EQ(get_step_fraction(costs, steps[1], {1, 5}), 15.0 / 84);
}

TEST(Steps, MeasureAtLeastAShellOfStates) {
  const std::vector<double> costs = {1000};
  EXPECT_EQ(divide_into_steps(costs, {0, 1}, 1, make_uniform_shells({100, 200}, 10)).size(), 5);
  EXPECT_EQ(divide_into_steps(costs, {0, 1}, 1, make_uniform_shells({100, 110}, 10)).size(), 1);
  EXPECT_EQ(divide_into_steps(costs, {0, 1}, 1, Shells{}).size(), 1);
}

TEST(Steps, OfOneUnitMeasureEachStateOnce) {
  const Shells shells = make_uniform_shells({7, 50}, 3);
  std::int64_t next = 7;
  std::vector<IndexRange> members;
  for (const IndexRange step : {IndexRange{128, 129}, {129, 150}, {150, 192}}) {
    EXPECT_EQ(get_unit_range(step), (IndexRange{2, 3}));
    const Shells step_shells = get_step_shells(step, shells);
    EXPECT_EQ(step_shells.measured.first, next);
    next = step_shells.measured.last;
    members.append_range(step_shells.members);
  }
  EXPECT_EQ(next, 50);
  EXPECT_EQ(members, shells.members);
}

TEST(Steps, LeftByOtherStepsAreWholeUnitsOrPartOfOne) {
  const std::vector<IndexRange> steps = {{0, 320}, {320, 352}};
  const std::vector<IndexRange> saved = {{0, 16}, {200, 210}, {220, 256}, {320, 352}};
  EXPECT_THAT(find_unsaved_steps(steps, saved),
              ElementsAre(IndexRange{16, 64}, IndexRange{64, 192}, IndexRange{192, 200},
                          IndexRange{210, 220}, IndexRange{256, 320}));
}

}  // namespace
}  // namespace ethmeasure::test
