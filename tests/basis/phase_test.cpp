#include "basis/phase.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace ethmeasure {
namespace {

TEST(Phase, ReducesToLowestTermsWithinOneTurn) {
  EXPECT_EQ(Phase(6, 8), Phase(3, 4));
  EXPECT_EQ(Phase(-1, 4), Phase(3, 4));
  EXPECT_EQ(Phase(-22, 8), Phase(1, 4));
  EXPECT_EQ(Phase(0, 7), Phase());
  EXPECT_EQ(Phase(14, 7), Phase());
  EXPECT_NE(Phase(1, 3), Phase(2, 3));
  EXPECT_EQ(Phase(10, 12).get_denominator(), 6);
  EXPECT_EQ(Phase(-1, 6).get_numerator(24), 20);
}

TEST(Phase, IsExactAtQuarterTurns) {
  EXPECT_EQ(Phase().to_complex(), Complex(1, 0));
  EXPECT_EQ(Phase(3, 12).to_complex(), Complex(0, 1));
  EXPECT_EQ(Phase(5, 10).to_complex(), Complex(-1, 0));
  EXPECT_EQ(Phase(-1, 4).to_complex(), Complex(0, -1));
}

TEST(Phase, ArithmeticMatchesComplexNumbers) {
  std::vector<Phase> phases;
  for (int denominator = 1; denominator <= 12; ++denominator) {
    for (int numerator = -denominator; numerator <= denominator; ++numerator) {
      const Phase phase = phases.emplace_back(numerator, denominator);
      const Complex expected = std::polar(1.0, 2 * std::numbers::pi * numerator / denominator);
      ASSERT_LT(std::abs(phase.to_complex() - expected), 1e-14) << numerator << '/' << denominator;
      ASSERT_EQ(phase.is_real(), 2 * numerator % denominator == 0);
    }
  }
  for (const Phase left : phases) {
    const Phase root = left.get_square_root();
    ASSERT_EQ(root * root, left);
    ASSERT_TRUE(root == Phase() || root.to_complex().imag() > 0);
    for (const Phase right : phases) {
      ASSERT_LT(std::abs((left * right).to_complex() - left.to_complex() * right.to_complex()),
                1e-14);
      ASSERT_EQ(left * right / right, left);
    }
  }
}

}  // namespace
}  // namespace ethmeasure
