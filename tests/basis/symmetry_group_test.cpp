#include "basis/symmetry_group.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace ethmeasure {
namespace {

// Returns the closure of the generators under multiplication.
std::set<SymmetryOperation> enumerate_group(const Lattice& lattice,
                                            const std::vector<SymmetryOperation>& generators) {
  std::vector<SymmetryOperation> pending = {{lattice.make_translation(0)}};
  std::set<SymmetryOperation> elements = {pending.front()};
  while (!pending.empty()) {
    const SymmetryOperation element = pending.back();
    pending.pop_back();
    for (const SymmetryOperation& generator : generators) {
      const SymmetryOperation product = generator * element;
      if (elements.insert(product).second) pending.push_back(product);
    }
  }
  return elements;
}

// Uses few transpositions, so that the generated groups are often proper subgroups.
SymmetryOperation make_random_operation(const Lattice& lattice, std::mt19937& random) {
  SymmetryOperation operation{lattice.make_translation(0), random() % 3 == 0, random() % 3 == 0};
  for (auto remaining = random() % 4; remaining > 0; --remaining) {
    const auto first = random() % lattice.site_count;
    const auto second = random() % lattice.site_count;
    std::swap(operation.site_image[first], operation.site_image[second]);
  }
  return operation;
}

TEST(SymmetryGroup, OrderAndMembershipMatchEnumeration) {
  std::set<std::size_t> orders;
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    std::mt19937 random(seed);
    const Lattice lattice{2 + seed % 5};
    std::vector<SymmetryOperation> generators(seed % 4);
    for (SymmetryOperation& generator : generators)
      generator = make_random_operation(lattice, random);
    const std::set<SymmetryOperation> expected = enumerate_group(lattice, generators);
    const SymmetryGroup group(lattice, generators);
    ASSERT_EQ(group.get_order(), static_cast<double>(expected.size()));
    orders.insert(expected.size());

    SitePermutation permutation = lattice.make_translation(0);
    do {
      for (int flags = 0; flags < 4; ++flags) {
        const SymmetryOperation operation{permutation, flags % 2 != 0, flags / 2 != 0};
        ASSERT_EQ(group.contains(operation), expected.contains(operation));
      }
    } while (std::ranges::next_permutation(permutation).found);
  }
  EXPECT_GT(orders.size(), 10U);
}

TEST(SymmetryGroup, GrowsWithEachIndependentGenerator) {
  const Lattice lattice{kMaxSites};
  SymmetryGroup group(lattice);
  EXPECT_EQ(group.get_order(), 1);
  group.add_generator({lattice.make_translation(2)});
  EXPECT_EQ(group.get_order(), kMaxSites / 2);
  group.add_generator({lattice.make_translation(6)});
  EXPECT_EQ(group.get_order(), kMaxSites / 2);
  group.add_generator({.site_image = lattice.make_translation(1), .flip = true});
  EXPECT_EQ(group.get_order(), kMaxSites);
  EXPECT_FALSE(group.contains({lattice.make_translation(1)}));
  group.add_generator({lattice.make_mirror(0)});
  EXPECT_EQ(group.get_order(), 2 * kMaxSites);
}

TEST(SymmetryGroup, SymmetricGroupOnTwentySitesHasOrderTwentyFactorial) {
  const Lattice lattice{20};
  SitePermutation transposition = lattice.make_translation(0);
  std::swap(transposition[0], transposition[1]);
  const SymmetryGroup group(lattice, {{lattice.make_translation(1)}, {transposition}});
  EXPECT_DOUBLE_EQ(group.get_order(), 2432902008176640000.0);
  EXPECT_TRUE(group.contains({lattice.make_cell_reversal(5, 3)}));
  EXPECT_FALSE(group.contains({.site_image = transposition, .z_parity = true}));
}

}  // namespace
}  // namespace ethmeasure
