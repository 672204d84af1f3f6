#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ethmeasure {

inline constexpr std::int64_t kMaxListValues = 1'000'000;

// One value as the user wrote it, in a flag or a file. The parsers throw an InputError that names
// its origin, the cause and the remedy.
struct SettingValue {
  std::string name;  // of its setting
  std::string text;
  std::string origin;  // for example "sweep.toml:3"; empty for a flag

  // Throws InputError. `problem` continues the sentence "NAME = TEXT ...".
  [[noreturn]] void throw_error(std::string_view problem) const;

  // Returns an integer in [min, max].
  [[nodiscard]] std::int64_t parse_integer(std::int64_t min, std::int64_t max) const;
  [[nodiscard]] double parse_real() const;  // finite; also "1/3"
  [[nodiscard]] bool parse_boolean() const;
  [[nodiscard]] std::int64_t parse_bytes() const;  // "16G", "500 MiB"
  // Compares the text with `word` after canonicalize_name().
  [[nodiscard]] bool matches(std::string_view word) const;
  // Returns the index of the matching word.
  [[nodiscard]] std::size_t parse_choice(const std::vector<std::string>& words) const;
  // Returns the text, if it can name a coupling, an observable or a draw.
  [[nodiscard]] std::string parse_label() const;

  // Returns the numbers of an inclusive range "first:last:step", computed in decimal arithmetic so
  // that they are the ones that the user would have typed. Other text is returned unchanged.
  [[nodiscard]] std::vector<std::string> expand_ranges() const;
};

// Pasted text often has characters that only look like ASCII; kRetypeAdvice is for such text.
bool is_ascii(std::string_view text);
inline constexpr std::string_view kRetypeAdvice =
    "It has characters outside ASCII: retype any no-break space, typographic minus or curly quote";

// Returns `text` trimmed, in lower case, and with `-` for `_`. Names are compared in this form.
std::string canonicalize_name(std::string_view text);

// Returns the trimmed fields between the separators.
std::vector<std::string> split_at(std::string_view text, char separator);

}  // namespace ethmeasure
