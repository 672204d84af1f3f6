#include "spectrum/shells.hpp"

#include <gmock/gmock.h>

#include "spectrum/level_refinement.hpp"

namespace ethmeasure {
namespace {

using testing::ElementsAre;

Eigensystem make_eigensystem(const std::vector<double>& energies) {
  const double norm = std::max(-energies.front(), energies.back());
  return {describe_spectrum(energies, estimate_rounding_error(norm, std::ssize(energies))),
          energies};
}

TEST(Shells, HoldTheLevelsOnTheirEdge) {
  // The half-width is 0.1, and in binary 0.4 - 0.3 is above that.
  const std::vector<double> energies = {0, 0.3, 0.4, 0.55, 1};
  const Shells shells = find_shells(make_eigensystem(energies), 4, {.shell_factor = 0.4});
  EXPECT_DOUBLE_EQ(shells.half_width, 0.1);
  EXPECT_THAT(shells.members, ElementsAre(IndexRange{0, 1}, IndexRange{1, 3}, IndexRange{1, 3},
                                          IndexRange{3, 4}, IndexRange{4, 5}));
}

TEST(Shells, OfTheWindowsStatesReachBeyondIt) {
  const std::vector<double> energies = {0, 4, 5, 6, 10};
  const Shells shells = find_shells(make_eigensystem(energies), 2,
                                    {.shell_factor = 0.2, .states = StateSelection::kWindow});
  EXPECT_EQ(shells.measured, (IndexRange{2, 3}));
  EXPECT_THAT(shells.members, ElementsAre(IndexRange{1, 4}));
}

TEST(Window, IsCenteredOnTheMeanOrOnAFraction) {
  const std::vector<double> energies = {-2, -1, 0, 0, 8};
  const Window on_mean =
      find_window(make_eigensystem(energies).sector, energies, {.window_width = 0.2});
  EXPECT_DOUBLE_EQ(on_mean.min, 0);
  EXPECT_DOUBLE_EQ(on_mean.max, 2);
  EXPECT_EQ(on_mean.states, (IndexRange{2, 4}));
  EXPECT_EQ(find_window(make_eigensystem(energies).sector, energies, {.window_center = 0.5})
                .states.size(),
            0);
  EXPECT_EQ(find_window(make_eigensystem(energies).sector, energies, {.window_center = 1}).states,
            (IndexRange{4, 5}));
}

TEST(Levels, AreDegenerateWithinEightEpsilonOfTheScale) {
  std::vector<double> energies = {0, 1.5e-15, 0.5, 0.5 + 2e-15, 1};
  equalize_levels(energies, get_degeneracy_tolerance(1));
  EXPECT_THAT(find_clusters(energies),
              ElementsAre(IndexRange{0, 2}, IndexRange{2, 3}, IndexRange{3, 4}, IndexRange{4, 5}));
}

TEST(Levels, OfAFullyDegenerateSectorAreOne) {
  for (std::vector<double> energies :
       {std::vector{3 - 4e-16, 3.0, 3 + 9e-16}, std::vector{0.0, 0.0, 0.0}}) {
    equalize_levels(energies, get_degeneracy_tolerance(energies.back()));
    EXPECT_THAT(find_clusters(energies), ElementsAre(IndexRange{0, 3}));
    const Shells shells = find_shells(make_eigensystem(energies), 8, {});
    EXPECT_EQ(shells.window.states, (IndexRange{0, 3}));
    EXPECT_THAT(shells.members, testing::Each(IndexRange{0, 3}));
  }
}

}  // namespace
}  // namespace ethmeasure
