#include "config/digests.hpp"

#include <fmt/format.h>

#include "core/hash.hpp"
#include "core/toml_text.hpp"

namespace ethmeasure {

std::string compute_terms_digest(const std::string& text) {
  return text.empty() ? "none" : fmt::format("{:016x}", hash_text(text));
}

std::uint64_t compute_run_digest(const std::map<std::string, Attribute>& attributes) {
  std::string text;
  for (const auto& [name, value] : attributes) {
    if (name == "seed" || name == "sample") continue;
    const auto* number = std::get_if<double>(&value);
    text += name + '=';
    text += number != nullptr ? fmt::format("{:.17g}", *number + 0.0)  // -0 is 0
                              : std::visit([](const auto& x) { return fmt::to_string(x); }, value);
    text += '\n';
  }
  return hash_text(text);
}

std::uint64_t compute_point_digest(const std::map<std::string, Attribute>& attributes) {
  std::uint64_t digest = 0;
  for (const auto& [name, value] : attributes) {
    digest = mix_bits(digest ^ hash_text(name + format_toml_value(value)));
  }
  return digest;
}

}  // namespace ethmeasure
