#include "core/toml_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

namespace ethmeasure {
namespace {

std::string format_sections(std::string_view header, std::span<const Term> terms) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Term& term : terms) {
    fmt::format_to(out, "\n{}\nops = \"{}\"\n", header, format_ops(term.ops));
    const Complex coeff = term.coeff + Complex{};  // never -0
    if (coeff.imag() == 0) {
      fmt::format_to(out, "coeff = {}\n", coeff.real());
    } else {
      fmt::format_to(out, "coeff = {{ re = {}, im = {} }}\n", coeff.real(), coeff.imag());
    }
    if (term.hc) text += "hc = true\n";
    if (!term.param.empty()) fmt::format_to(out, "param = {}\n", format_toml_string(term.param));
    if (term.disorder != Disorder::kNone) {
      fmt::format_to(out, "disorder = \"{}\"\n",
                     get_disorder_names()[static_cast<std::size_t>(term.disorder)]);
    }
    if (!term.draw.empty()) fmt::format_to(out, "draw = {}\n", format_toml_string(term.draw));
    if (term.disorder == Disorder::kQuasiPeriodic) {
      fmt::format_to(out, "frequency = {}\n", term.frequency);
    }
    if (term.at) fmt::format_to(out, "at = [{}]\n", fmt::join(*term.at, ", "));
    if (term.every > 0) fmt::format_to(out, "every = {}\n", term.every);
  }
  return text;
}

}  // namespace

const std::vector<std::string>& get_disorder_names() {
  static const std::vector<std::string> words = {"none", "uniform", "normal", "quasi-periodic"};
  return words;
}

std::string format_toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (static_cast<unsigned char>(character) < ' ' || character == 0x7f) {
      quoted += fmt::format("\\u{:04X}", static_cast<int>(character));
      continue;
    }
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + '"';
}

std::string format_toml_value(const Attribute& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return format_toml_string(*text);
  return std::visit([](const auto& scalar) { return fmt::format("{}", scalar); }, value);
}

std::string format_terms(std::span<const Term> terms) { return format_sections("[[term]]", terms); }

std::string format_observable(std::string_view name, std::span<const Term> terms) {
  return format_sections("[[observable]]\nname = " + format_toml_string(name), terms);
}

}  // namespace ethmeasure
