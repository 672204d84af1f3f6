#include "ethmeasure/core/term.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "core/suggest.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxFactors = 256;

// In the order of SiteOperator.
const std::vector<std::string>& get_operator_names() {
  static const std::vector<std::string> names = {"X",  "Y", "Z",    "Sx", "Sy", "Sz",  "Sp",
                                                 "Sm", "b", "bdag", "n",  "c",  "cdag"};
  return names;
}

Factor parse_factor(std::string_view word, const std::string& prefix) {
  const std::vector<std::string>& names = get_operator_names();
  const std::string_view name = word.substr(0, word.find_first_of("-0123456789"));
  if (word.starts_with("S+") || word.starts_with("S-")) {
    throw InputError(prefix +
                     fmt::format("'{}' in ops is unknown: write Sp for S+ and Sm for S-, as "
                                 "in \"Sp0 Sm1\"",
                                 word));
  }
  if (name.empty() || name.find_first_of("+*") != std::string_view::npos) {
    throw InputError(prefix +
                     fmt::format("'{}' in ops is not an operator: give a factor as coeff, a "
                                 "conjugate as hc = true, and a sum as several terms",
                                 word));
  }
  const auto known = std::ranges::find(names, name);
  if (known == names.end()) {
    throw InputError(prefix +
                     fmt::format("unknown operator '{}' in ops; did you mean '{}'? There are {}",
                                 name, find_nearest_name(name, names), fmt::join(names, " ")));
  }
  Factor factor{static_cast<SiteOperator>(known - names.begin())};
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data() + name.size(), end, factor.offset);
  if (error != std::errc{} || stop != end || factor.offset <= -kMaxSites ||
      factor.offset >= kMaxSites) {
    throw InputError(prefix + fmt::format("'{}' in ops is not an operator followed by an offset of "
                                          "at most {} sites: write factors "
                                          "with spaces between them, as in \"{}0 {}1\"",
                                          word, kMaxSites - 1, name, name));
  }
  return factor;
}

}  // namespace

std::vector<Factor> parse_ops(std::string_view text, std::string_view origin) {
  const std::string prefix = origin.empty() ? "" : fmt::format("{}: ", origin);
  std::vector<Factor> ops;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) ops.push_back(parse_factor(word, prefix));
  if (ops.empty() || ops.size() > kMaxFactors) {
    throw InputError(prefix + fmt::format("ops has {} factors: give 1 to {}, as in \"Z0 Z1\"",
                                          ops.size(), kMaxFactors));
  }
  return ops;
}

std::string format_ops(const std::vector<Factor>& ops) {
  std::string text;
  for (const Factor& factor : ops) {
    if (!text.empty()) text += ' ';
    text +=
        get_operator_names()[static_cast<std::size_t>(factor.op)] + std::to_string(factor.offset);
  }
  return text;
}

}  // namespace ethmeasure
