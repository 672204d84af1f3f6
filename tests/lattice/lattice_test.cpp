#include "lattice/lattice.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace ethmeasure {
namespace {

constexpr Lattice kRing{4, Boundary::kPeriodic};
constexpr Lattice kOpenChain{4, Boundary::kOpen};

TEST(Lattice, WrapsSitesOnlyOnARing) {
  EXPECT_EQ(kRing.find_site(3, 1), 0);
  EXPECT_EQ(kRing.find_site(0, -1), 3);
  EXPECT_EQ(kRing.find_site(1, -11), 2);
  EXPECT_EQ(kOpenChain.find_site(0, 3), 3);
  EXPECT_EQ(kOpenChain.find_site(3, -3), 0);
  EXPECT_FALSE(kOpenChain.find_site(3, 1));
  EXPECT_FALSE(kOpenChain.find_site(0, -1));
}

TEST(Lattice, ListsTheWrappingBondOnlyOnARing) {
  EXPECT_EQ(kRing.get_bonds(), (std::vector<Bond>{{0, 1}, {1, 2}, {2, 3}, {3, 0}}));
  EXPECT_EQ(kOpenChain.get_bonds(), (std::vector<Bond>{{0, 1}, {1, 2}, {2, 3}}));
}

TEST(Lattice, BisectsIntoOpenChainsWithTheSmallerFirst) {
  const auto [left, right] = Lattice{7}.bisect();
  EXPECT_EQ(left, (Lattice{3, Boundary::kOpen}));
  EXPECT_EQ(right, kOpenChain);
}

TEST(Lattice, MakesTranslationsAndMirrorsAtEitherBoundary) {
  for (const Lattice& lattice : {kRing, kOpenChain}) {
    EXPECT_EQ(lattice.make_translation(0), (SitePermutation{0, 1, 2, 3}));
    EXPECT_EQ(lattice.make_translation(1), (SitePermutation{1, 2, 3, 0}));
    EXPECT_EQ(lattice.make_translation(7), (SitePermutation{3, 0, 1, 2}));
    EXPECT_EQ(lattice.make_mirror(0), (SitePermutation{3, 2, 1, 0}));
    EXPECT_EQ(lattice.make_mirror(1), (SitePermutation{0, 3, 2, 1}));
  }
}

TEST(Lattice, ReversesTheSitesWithinEachCell) {
  const Lattice lattice{6};
  EXPECT_EQ(lattice.make_cell_reversal(1, 0), lattice.make_translation(0));
  EXPECT_EQ(lattice.make_cell_reversal(2, 0), (SitePermutation{1, 0, 3, 2, 5, 4}));
  EXPECT_EQ(lattice.make_cell_reversal(2, 1), (SitePermutation{5, 2, 1, 4, 3, 0}));
  EXPECT_EQ(lattice.make_cell_reversal(3, 1), (SitePermutation{4, 3, 2, 1, 0, 5}));
  EXPECT_EQ(lattice.make_cell_reversal(6, 0), lattice.make_mirror(0));
}

}  // namespace
}  // namespace ethmeasure
