#include "ethmeasure/core/term.hpp"

#include <gtest/gtest.h>

#include <random>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

TEST(ParseOps, ReadsNamesAndOffsets) {
  const std::vector<Factor> expected = {{SiteOperator::kCdag, 0}, {SiteOperator::kC, -12}};
  EXPECT_EQ(parse_ops("  cdag0\tc-12 "), expected);
}

TEST(ParseOps, RefusesWhatIsNotAProduct) {
  for (const char* text : {"", "X", "X0X1", "Q0", "X0.5", "X64", "X99999999999", "0", "X-"}) {
    EXPECT_THROW(parse_ops(text), InputError) << text;
  }
}

TEST(ParseOps, InvertsFormatOps) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Factor> ops(1 + random() % 8);
    for (Factor& factor : ops) {
      factor = {static_cast<SiteOperator>(random() % 13), static_cast<int>(random() % 127) - 63};
    }
    EXPECT_EQ(parse_ops(format_ops(ops)), ops);
  }
}

}  // namespace
}  // namespace ethmeasure
