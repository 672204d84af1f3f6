#include "basis/product_space.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

std::vector<ProductState> enumerate_states(const ChainSpec& chain, std::optional<int> occupation) {
  const int radix = make_hilbert_space(chain).local_space.get_dimension();
  std::vector<ProductState> states;
  for (ProductState state{}; state[chain.sites] == 0;) {
    const int sum = std::accumulate(state.begin(), state.end(), 0);
    bool allowed = sum == occupation.value_or(sum);
    const int bonds = chain.sites - (chain.boundary == Boundary::kOpen ? 1 : 0);
    for (int j = 0; j < bonds && chain.constraint != Constraint::kNone; ++j) {
      allowed = allowed && state[j] + state[(j + 1) % chain.sites] < 2;
    }
    if (allowed) states.push_back(state);
    for (int site = 0; ++state[site] == radix; ++site) state[site] = 0;
  }
  return states;
}

TEST(ProductSpace, IndexesExactlyTheAllowedStatesInOrder) {
  const std::vector<std::pair<ChainSpec, std::optional<int>>> cases = {
      {{.sites = 5}, {}},
      {{.sites = 4, .twice_spin = 3}, 5},
      {{.sites = 2, .constraint = Constraint::kNoAdjacentUp}, {}},
      {{.sites = 8, .constraint = Constraint::kNoAdjacentUp}, {}},
      {{.sites = 8, .boundary = Boundary::kOpen, .constraint = Constraint::kNoAdjacentUp}, 3},
      {{.particles = Particles::kBoson, .sites = 4, .particle_count = 5}, 5},
      {{.particles = Particles::kFermion, .sites = 7, .particle_count = 3}, 3}};
  for (const auto& [chain, occupation] : cases) {
    const std::vector<ProductState> expected = enumerate_states(chain, occupation);
    const ProductSpace space(make_hilbert_space(chain), {occupation});
    ASSERT_EQ(space.size(), std::ssize(expected));
    for (auto cursor = space.get_cursor(0); cursor.index < space.size(); space.advance(cursor)) {
      ASSERT_EQ(cursor.state, expected[cursor.index]);
      ASSERT_EQ(space.get_state(cursor.index), cursor.state);
      ASSERT_EQ(space.find_index(cursor.state), cursor.index);
      for (int site = 0; site + 1 < chain.sites; ++site) {
        ProductState swapped = cursor.state;
        std::swap(swapped[site], swapped[site + 1]);
        ASSERT_EQ(space.find_index_near(cursor, swapped, site, site + 1),
                  space.find_index(swapped));
      }
    }
  }
}

TEST(ProductSpace, CountsStatesWithoutEnumeratingThem) {
  EXPECT_EQ(ProductSpace(make_hilbert_space({.sites = 64})).get_count(), 0x1p64);
  EXPECT_EQ(ProductSpace(make_hilbert_space(
                             {.particles = Particles::kBoson, .sites = 64, .particle_count = 2}))
                .size(),
            2080);
  EXPECT_EQ(ProductSpace(make_hilbert_space({.sites = 28, .constraint = Constraint::kNoAdjacentUp}))
                .size(),
            710647);
}

TEST(ProductSpace, DrawsRareStatesAndDetectsImpossibleOnes) {
  const ProductSpace space(
      make_hilbert_space({.particles = Particles::kFermion, .sites = 64, .particle_count = 2}));
  ProductState expected{};
  expected[0] = expected[1] = 1;
  EXPECT_EQ(space.draw_state({{1}, {1}}, 7), expected);
  EXPECT_FALSE(space.draw_state({{1}, {1}, {1}}, 7));
}

// Digit 1 is a spin-up electron, 2 a spin-down one, and 3 both. The charges are N_up and N_down.
HilbertSpace make_electron_space(int site_count) {
  return {{site_count}, {Particles::kFermion, {{0, 0}, {1, 0}, {0, 1}, {1, 1}}}};
}

// Checks that the indices enumerate distinct states with these charges, in ascending order.
void expect_states_with_charges(const ProductSpace& space, const Charges& charges) {
  ProductState previous{};
  for (auto cursor = space.get_cursor(0); cursor.index < space.size(); space.advance(cursor)) {
    const ProductState& state = cursor.state;
    for (int charge = 0; charge < 2; ++charge) {
      const auto total =
          std::ranges::count_if(state, [&](int digit) { return (digit >> charge) % 2 != 0; });
      ASSERT_EQ(total, charges[charge].value_or(total));
    }
    ASSERT_TRUE(space.contains(state));
    ASSERT_EQ(space.find_index(state), cursor.index);
    ASSERT_EQ(space.get_state(cursor.index), state);
    ASSERT_TRUE(cursor.index == 0 ||
                std::lexicographical_compare(previous.rbegin(), previous.rend(), state.rbegin(),
                                             state.rend()));
    previous = state;
  }
}

TEST(ProductSpace, FixesTwoCharges) {
  constexpr int kSites = 5;
  for (int up = 0; up <= kSites; ++up) {
    for (int down = 0; down <= kSites; ++down) {
      SCOPED_TRACE(testing::Message() << up << " up, " << down << " down");
      const ProductSpace space(make_electron_space(kSites), {up, down});
      ASSERT_EQ(space.get_count(), binomial(kSites, up) * binomial(kSites, down));
      expect_states_with_charges(space, {up, down});
    }
  }
  EXPECT_EQ(ProductSpace(make_electron_space(24), {12, 7}).get_count(),
            binomial(24, 12) * binomial(24, 7));
  EXPECT_EQ(ProductSpace(make_electron_space(kSites), {2, kSites + 1}).size(), 0);
}

TEST(ProductSpace, FixesEitherOfTwoChargesAlone) {
  for (const Charges& charges : {Charges{2, std::nullopt}, Charges{std::nullopt, 3}}) {
    const ProductSpace space(make_electron_space(5), charges);
    ASSERT_EQ(space.size(), 10 * 32);
    expect_states_with_charges(space, charges);
  }
}

TEST(ProductSpace, CombinesItsChargesWithThoseOfTheHilbertSpace) {
  HilbertSpace electrons = make_electron_space(4);
  electrons.charges = {2};
  const ProductSpace space(electrons, {std::nullopt, 1});
  EXPECT_EQ(space.get_charges(), (Charges{2, 1}));
  EXPECT_TRUE(space.contains({3, 1}));
  EXPECT_FALSE(space.contains({3, 2}));
  EXPECT_EQ(space.find_index({3, 3}), ProductSpace::kAbsent);
  EXPECT_EQ(ProductSpace(electrons, {1}).size(), 4 * 16);
}

}  // namespace
}  // namespace ethmeasure
