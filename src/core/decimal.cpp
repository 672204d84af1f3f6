#include "core/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxDigits = 36;
constexpr std::size_t kMaxExponentDigits = 4;
constexpr WideInteger kDigitsLimit =
    WideInteger{1'000'000'000'000'000'000} * 1'000'000'000'000'000'000;

int consume_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative ? -1 : 1;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

WideInteger parse_digits(std::string_view digits) {
  WideInteger value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const int sign = consume_sign(text);
  std::string digits(consume_digits(text));
  int exponent = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = consume_digits(text);
    digits += fraction;
    exponent -= static_cast<int>(fraction.size());
  }
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const int power_sign = consume_sign(text);
    const std::string_view power = consume_digits(text);
    if (power.empty() || power.size() > kMaxExponentDigits) return {};
    exponent += power_sign * static_cast<int>(parse_digits(power));
  }
  if (digits.empty() || !text.empty()) return {};

  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return Decimal{};
  for (; digits.back() == '0'; ++exponent) digits.pop_back();
  if (digits.size() > kMaxDigits) return {};
  return Decimal{sign * parse_digits(digits), exponent};
}

std::optional<WideInteger> Decimal::to_units(int unit) const {
  if (digits == 0) return 0;
  if (exponent < unit) return {};
  WideInteger value = digits;
  for (int power = unit; power < exponent; ++power) {
    value *= 10;
    if (std::max(value, -value) >= kDigitsLimit) return {};
  }
  return value;
}

std::string Decimal::format() const {
  if (exponent > 0) return fmt::format("{}e{}", digits, exponent);
  std::string text = fmt::format("{:0{}}", std::max(digits, -digits), 1 - exponent);
  if (exponent < 0) text.insert(text.size() + exponent, ".");
  return digits < 0 ? "-" + text : text;
}

}  // namespace ethmeasure
