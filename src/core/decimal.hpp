#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ethmeasure {

using WideInteger = __int128_t;

// A number exactly as it was typed: digits * 10^exponent, with no trailing zero among the digits.
struct Decimal {
  WideInteger digits = 0;
  int exponent = 0;

  // Returns nothing unless `text` is one finite number of at most 36 digits.
  static std::optional<Decimal> parse(std::string_view text);

  // Returns the number in units of 10^unit, if that is an integer of at most 36 digits.
  [[nodiscard]] std::optional<WideInteger> to_units(int unit) const;
  // Returns a text that parse() reads as the same number.
  [[nodiscard]] std::string format() const;
};

}  // namespace ethmeasure
