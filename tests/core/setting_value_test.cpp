#include "core/setting_value.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/sizes.hpp"
#include "support/input_error.hpp"

namespace ethmeasure {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SettingValue make_value(const std::string& text) { return {"x", text}; }

std::vector<double> parse_numbers(const std::string& text) {
  std::vector<double> values;
  for (const std::string& item : make_value(text).expand_ranges())
    values.push_back(make_value(item).parse_real());
  return values;
}

TEST(Range, GivesTheNumbersAsTheyWouldBeTyped) {
  EXPECT_THAT(parse_numbers("0.1:0.5:0.1"), ElementsAre(0.1, 0.2, 0.3, 0.4, 0.5));
  EXPECT_THAT(parse_numbers("-0.3 : 0.3 : 0.3"), ElementsAre(-0.3, 0, 0.3));
  EXPECT_THAT(parse_numbers("8:13:2"), ElementsAre(8, 10, 12));
  EXPECT_THAT(parse_numbers("0.5:2.5"), ElementsAre(0.5, 1.5, 2.5));
  EXPECT_THAT(parse_numbers("1e2:3e2:1e2"), ElementsAre(100, 200, 300));
  EXPECT_THAT(parse_numbers("-2:2:0.5"), testing::SizeIs(9));
  EXPECT_THAT(parse_numbers("-4:2:2"), ElementsAre(-4, -2, 0, 2));  // both orders reach the end
  EXPECT_THAT(parse_numbers("2:9:2"), ElementsAre(2, 4, 6, 8));
  EXPECT_THAT(parse_numbers("7:7"), ElementsAre(7));
}

TEST(Range, ReachesItsEndWithAStepThatWasRoundedUp) {
  const std::vector<double> angles = parse_numbers("0:3.141592653589793:0.7853981633974483");
  ASSERT_EQ(angles.size(), 5U);
  EXPECT_EQ(angles.back(), 3.141592653589793);
}

TEST(Range, KeepsLargeIntegersExact) {
  EXPECT_THAT(make_value("9007199254740993:9007199254740994").expand_ranges(),
              ElementsAre("9007199254740993", "9007199254740994"));
  EXPECT_THAT(make_value("0:1999999999999:1000000000000").expand_ranges(),
              ElementsAre("0", "1000000000000"));
}

TEST(Range, ErrorsNameTheCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"14:8", "backward"},
           {"1:5:-1", "backward"},
           {"1:0.5:6", "backward"},
           {"0:0.1:1", "past its end"},
           {"-2:0.5:2", "write -2:2:0.5"},
           {"-4:1:2", "write -4:2:1"},
           {"-3.141592653589793:0.7853981633974483:3.141592653589793", "first:step:last"},
           {"1:5:0", "step of zero"},
           {"0.1:0.5", "needs a step"},
           {"1:", "not a range"},
           {"1:2:3:4", "not a range"},
           {"1:inf", "not a finite number"},
           {"0:1:0,5", "decimal point"},
           {"0:1e9", "more than 1000000"},
           {"1e-90:1e90:1", "too different"}}) {
    EXPECT_THAT(test::capture_input_error([&text = text] { parse_numbers(text); }),
                HasSubstr(cause))
        << text;
  }
}

TEST(Range, AgreesWithCountingInThousandths) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const int first = static_cast<int>(random() % 20001) - 10000;
    const int step = 1 + static_cast<int>(random() % 3000);
    const int last = first + step + static_cast<int>(random() % (20UL * step));
    if (last > 0 && step > first && (step - first) % last == 0) continue;  // first:step:last
    std::vector<double> expected;
    for (int value = first; value <= last; value += step) expected.push_back(value / 1000.0);
    const std::string text = fmt::format("{}:{}e-3:{:.3f}", first / 1000.0, last, step / 1000.0);
    ASSERT_EQ(parse_numbers(text), expected) << text;
  }
}

TEST(SettingValue, ReadsEveryPrintedDoubleBack) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const double number = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                                     static_cast<int>(random() % 500) - 300);
    ASSERT_EQ(make_value(fmt::format("{}", number)).parse_real(), number);
  }
}

TEST(SettingValue, TakesNumbersInAnyCommonForm) {
  EXPECT_EQ(make_value("+1").parse_integer(0, 9), 1);
  EXPECT_EQ(make_value("10.0").parse_integer(0, 99), 10);
  EXPECT_EQ(make_value("1E3").parse_integer(0, 9999), 1000);
  EXPECT_EQ(make_value("007").parse_integer(0, 9), 7);
  EXPECT_EQ(make_value(".5").parse_real(), 0.5);
  EXPECT_EQ(make_value("-3 / 2").parse_real(), -1.5);
  EXPECT_FALSE(std::signbit(make_value("0/-1").parse_real()));
}

TEST(SettingValue, RefusesWhatIsNotAFiniteNumber) {
  for (const char* text : {"", "nan", "inf", "-inf", "1e999", "1e101", "1/0", "1e", "0x10", "1 2",
                           "--1", ".", "1/2/3"}) {
    EXPECT_THROW((void)make_value(text).parse_real(), InputError) << text;
  }
  for (const char* text : {"1.5", "10", "-1", "1e9999", "18446744073709551617"}) {
    EXPECT_THROW((void)make_value(text).parse_integer(0, 9), InputError) << text;
  }
}

TEST(SettingValue, ReadsSizes) {
  EXPECT_EQ(make_value("16G").parse_bytes(), 16 * kGiB);
  EXPECT_EQ(make_value("1.5 GiB").parse_bytes(), 1536 * kMiB);
  EXPECT_EQ(make_value("500mb").parse_bytes(), 500 * kMiB);
  EXPECT_EQ(make_value("2e9").parse_bytes(), 2'000'000'000);
  for (const char* text : {"16", "0G", "-1G", "G", "1Gx", "1e30T"}) {
    EXPECT_THROW((void)make_value(text).parse_bytes(), InputError) << text;
  }
}

}  // namespace
}  // namespace ethmeasure
