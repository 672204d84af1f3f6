#include "core/setting_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/decimal.hpp"
#include "core/sizes.hpp"
#include "core/suggest.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

// Sums and squares of larger numbers would overflow.
constexpr double kMaxReal = 1e100;
constexpr std::size_t kMaxLabelBytes = 100;
constexpr std::string_view kRealExample = "3, -0.25 or 1e-3";

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWhitespace)));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

Decimal read_decimal(const SettingValue& value, std::string_view text,
                     std::string_view example = kRealExample) {
  if (const std::optional<Decimal> number = Decimal::parse(trim_whitespace(text))) return *number;
  if (text.contains(',')) {
    value.throw_error(
        "has a comma: write a decimal point, as in 0.5, or a list in brackets, as in [1, 2]");
  }
  if (text.starts_with('[') || text.find('-', 1) != std::string_view::npos || text.contains("..")) {
    value.throw_error(
        "is not a finite number: write a range with a colon, as in 0:9, and a list in a flag with "
        "no brackets, as in 8,10");
  }
  value.throw_error(fmt::format("is not a finite number: write for example {}", example));
}

double read_real(const SettingValue& value, std::string_view text,
                 std::string_view example = kRealExample) {
  const Decimal decimal = read_decimal(value, text, example);
  const std::string digits = fmt::format("{}e{}", decimal.digits, decimal.exponent);
  double number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
    value.throw_error("is out of range: it does not fit a double-precision number");
  }
  return number;
}

}  // namespace

void SettingValue::throw_error(std::string_view problem) const {
  const std::string location =
      origin.empty() ? fmt::format("--{}", name) : fmt::format("{}: {} =", origin, name);
  const std::string advice = is_ascii(text) ? "" : fmt::format(". {}", kRetypeAdvice);
  throw InputError(
      fmt::format("{} {} {}{}", location, text.empty() ? "\"\"" : text, problem, advice));
}

std::int64_t SettingValue::parse_integer(std::int64_t min, std::int64_t max) const {
  const Decimal decimal =
      read_decimal(*this, text, std::to_string(std::clamp<std::int64_t>(8, min, max)));
  const std::optional<WideInteger> number = decimal.to_units(0);
  if (!number || *number < min || *number > max) {
    throw_error(fmt::format("is {}: use a whole number from {} to {}",
                            decimal.exponent < 0 ? "not whole" : "out of range", min, max));
  }
  return static_cast<std::int64_t>(*number);
}

double SettingValue::parse_real() const {
  const std::size_t slash = text.find('/');
  double number = read_real(*this, text.substr(0, slash));
  if (slash != std::string::npos) {
    const double divisor = read_real(*this, text.substr(slash + 1));
    if (divisor == 0) throw_error("divides by zero: give a finite number");
    number /= divisor;
  }
  if (std::abs(number) > kMaxReal) {
    throw_error(fmt::format("is out of range: keep its size below {}", kMaxReal));
  }
  return number == 0 ? 0 : number;  // never -0
}

bool SettingValue::parse_boolean() const {
  if (matches("true") || matches("yes") || matches("on") || matches("1")) return true;
  if (matches("false") || matches("no") || matches("off") || matches("0")) return false;
  throw_error("is neither true nor false: write one of those");
}

std::int64_t SettingValue::parse_bytes() const {
  const std::string word = canonicalize_name(text);
  const std::size_t unit_start = std::min(word.size(), word.find_first_of("bkmgt"));
  const std::string unit = word.substr(unit_start);
  double size = read_real(*this, word.substr(0, unit_start), "16G");
  bool has_known_unit =
      unit == "b" || (unit.empty() && size >= kMiB);  // a small number needs a unit
  double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    factor *= kKiB;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") {
      size *= factor;
      has_known_unit = true;
    }
  }
  if (!has_known_unit) throw_error("needs one of the units K, M, G and T, as in 16G");
  if (size < 1 || size > 0x1p62) throw_error("is out of range: give a positive size, as in 16G");
  return static_cast<std::int64_t>(size);
}

bool SettingValue::matches(std::string_view word) const {
  return canonicalize_name(text) == canonicalize_name(word);
}

std::size_t SettingValue::parse_choice(const std::vector<std::string>& words) const {
  const auto word =
      std::ranges::find_if(words, [&](const std::string& each) { return matches(each); });
  if (word == words.end()) {
    throw_error(fmt::format("is unknown; did you mean {}? The choices are {}",
                            find_nearest_name(text, words), fmt::join(words, ", ")));
  }
  return word - words.begin();
}

std::string SettingValue::parse_label() const {
  const std::string_view label = trim_whitespace(text);
  const auto is_reserved = [](unsigned char character) {
    return character < ' ' || character == 0x7f || character == '/' || character == '=';
  };
  if (label.empty() || label == "." || label == ".." || label.size() > kMaxLabelBytes ||
      std::ranges::any_of(label, is_reserved)) {
    throw_error(fmt::format("cannot be a name: use 1 to {} characters, with no / or = among them",
                            kMaxLabelBytes));
  }
  return std::string(label);
}

std::vector<std::string> SettingValue::expand_ranges() const {
  const std::vector<std::string> fields = split_at(text, ':');
  if (fields.size() == 1) return {text};
  constexpr std::string_view kForm = "write first:last or first:last:step, as in 8:14 or 1:6:0.5";
  if (fields.size() > 3 || std::ranges::any_of(fields, &std::string::empty)) {
    throw_error(fmt::format("is not a range: {}", kForm));
  }
  const bool has_step = fields.size() == 3;
  const Decimal first_decimal = read_decimal(*this, fields[0]);
  const Decimal last_decimal = read_decimal(*this, fields[1]);
  const Decimal step_decimal = has_step ? read_decimal(*this, fields[2]) : Decimal{1};
  const int unit =
      std::min({first_decimal.exponent, last_decimal.exponent, step_decimal.exponent, 0});
  const auto to_common_units = [&](const Decimal& number) {
    const std::optional<WideInteger> count = number.to_units(unit);
    if (!count) throw_error("mixes numbers of too different sizes: give the values as a list");
    return *count;
  };
  const WideInteger first = to_common_units(first_decimal);
  const WideInteger last = to_common_units(last_decimal);
  const WideInteger step = to_common_units(step_decimal);
  const WideInteger span = last - first;
  if (span < 0 || step < 0) throw_error(fmt::format("runs backward: {}", kForm));
  if (step == 0) throw_error(fmt::format("has a step of zero: {}", kForm));
  if (!has_step && span % step != 0) throw_error(fmt::format("needs a step: {}", kForm));
  // The next two checks catch first:step:last, the order of Julia and MATLAB.
  if (span > 0 && step > span)
    throw_error(fmt::format("has a step that goes past its end: {}", kForm));
  // A step such as pi / 4, rounded in its last digit, must still reach the end.
  const auto get_tolerance = [&](WideInteger increment) {
    return unit < 0 ? increment / 1'000'000'000'000 : 0;
  };
  const auto reaches_end = [&](WideInteger end, WideInteger increment) {
    const WideInteger tolerance = get_tolerance(increment);
    return increment > 0 && end >= first && (end - first + tolerance) % increment <= 2 * tolerance;
  };
  if (!reaches_end(last, step) && step > first && reaches_end(step, last)) {
    throw_error(fmt::format(
        "reaches its end only in the order first:step:last, but the order is first:last:step: "
        "write {}:{}:{}, or end the range at a value that it reaches",
        fields[0], fields[2], fields[1]));
  }

  const WideInteger step_count = (span + get_tolerance(step)) / step;
  if (step_count >= kMaxListValues) {
    throw_error(fmt::format("has more than {} values: split the job", kMaxListValues));
  }
  std::vector<std::string> numbers;
  for (WideInteger i = 0; i <= step_count; ++i) {
    numbers.push_back(Decimal{std::min(first + i * step, last), unit}.format());
  }
  return numbers;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char character) { return character < 0x80; });
}

std::string canonicalize_name(std::string_view text) {
  std::string name(trim_whitespace(text));
  for (char& character : name) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
    if (character == '_') character = '-';
  }
  return name;
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> fields;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.size(), text.find(separator, start));
    fields.emplace_back(trim_whitespace(text.substr(start, end - start)));
    start = end + 1;
  }
  return fields;
}

}  // namespace ethmeasure
