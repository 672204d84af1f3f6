#include <fmt/format.h>

#include <algorithm>

#include "config/config_entry.hpp"
#include "config/toml_parser.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Returns the remedy for a line that is not TOML, from the mistakes that are common in settings.
std::string suggest_syntax_fix(std::string_view line) {
  line = line.substr(0, line.find('#'));
  if (!is_ascii(line)) {
    return fmt::format("{}, and put a name that has them in quotes", kRetypeAdvice);
  }
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "Write one `name = value` on each line";
  const std::string_view value = line.substr(equals);
  const auto precedes_digit = [&](char symbol) {
    const std::size_t position = value.find(symbol);
    return position < value.size() - 1 && is_digit(value[position + 1]);
  };
  if (value.find_first_of("\"'") == std::string_view::npos) {
    if (precedes_digit(':')) return "Put a range in quotes, as in \"8:14\"";
    if (precedes_digit('/')) return "Put a fraction in quotes, as in \"1/3\"";
  }
  if (value.contains("True") || value.contains("False")) {
    return "Write true and false in lower case";
  }
  if (precedes_digit(',')) {
    return "Write a decimal point, not a comma, as in 0.5; a list goes in brackets, as in [1, 2]";
  }
  return "Give each name once, put words in straight quotes, and write numbers as in -0.5 or 1e-3";
}

// Whether some commas between integers have no space after them although others do.
bool has_decimal_commas(const toml::array& array) {
  bool has_unspaced_comma = false;
  bool has_spaced_comma = false;
  for (std::size_t i = 1; i < array.size(); ++i) {
    const toml::source_position end = array[i - 1].source().end;
    const toml::source_position begin = array[i].source().begin;
    if (!array[i].is_integer()) return false;
    if (begin.line == end.line)
      (begin.column == end.column + 1 ? has_unspaced_comma : has_spaced_comma) = true;
  }
  return has_unspaced_comma && has_spaced_comma;
}

class TomlReader {
 public:
  explicit TomlReader(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] SettingsFile read(const toml::table& root) const {
    SettingsFile file;
    for (const auto& [key, node] : sort_by_position(root)) {
      const std::string name = canonicalize_name(key);
      if (name == "params" && node->is_table()) {
        add_entries(file.params, *node->as_table(), "");
      } else if (name == "term" || name == "observable") {
        add_sections(name == "term" ? file.terms : file.observables, name, *node);
      } else if (node->is_table() || node->is_array_of_tables()) {
        throw_error(*node,
                    fmt::format("'{}' is an unknown header: there are [params], [[term]] and "
                                "[[observable]], and settings go above them all",
                                key));
      } else {
        file.settings.entries.push_back(make_entry(key, *node));
      }
    }
    return file;
  }

 private:
  using Member = std::pair<std::string, const toml::node*>;

  static std::vector<Member> sort_by_position(const toml::table& table) {
    std::vector<Member> members;
    for (const auto& [key, node] : table) members.emplace_back(key.str(), &node);
    std::ranges::sort(members, [](const Member& left, const Member& right) {
      return left.second->source().begin < right.second->source().begin;
    });
    return members;
  }

  [[nodiscard]] std::string format_origin(const toml::node& node) const {
    return fmt::format("{}:{}", name_, node.source().begin.line);
  }

  [[noreturn]] void throw_error(const toml::node& node, std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", format_origin(node), problem));
  }

  [[nodiscard]] std::string format_scalar(const std::string& key, const toml::node& node) const {
    if (const auto* word = node.as_string()) return word->get();
    if (const auto* number = node.as_integer()) return fmt::to_string(number->get());
    if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
    if (const auto* boolean = node.as_boolean()) return boolean->get() ? "true" : "false";
    // To TOML, 10:20:05 is a time of day.
    throw_error(node,
                fmt::format("{} takes a number, a text in quotes (which a range such as \"8:14\" "
                            "needs too), or a flat list of those",
                            key));
  }

  [[nodiscard]] ConfigEntry make_entry(const std::string& key, const toml::node& node) const {
    const toml::array* const array = node.as_array();
    if (array == nullptr) return {key, {format_scalar(key, node)}, format_origin(node)};
    ConfigEntry list{key, {}, format_origin(node), has_decimal_commas(*array)};
    for (const toml::node& item : *array) list.items.push_back(format_scalar(key, item));
    return list;
  }

  void add_entries(Section& section, const toml::table& table, const std::string& prefix) const {
    for (const auto& [key, node] : sort_by_position(table)) {
      if (node->is_table() && prefix.empty()) {
        add_entries(section, *node->as_table(), key + ".");
      } else {
        section.entries.push_back(make_entry(prefix + key, *node));
      }
    }
  }

  void add_sections(std::vector<Section>& sections, const std::string& name,
                    const toml::node& node) const {
    if (!node.is_array_of_tables()) {
      throw_error(node, fmt::format("each {0} needs the header [[{0}]], with two brackets", name));
    }
    for (const toml::node& table : *node.as_array()) {
      add_entries(sections.emplace_back(Section{format_origin(table), {}}), *table.as_table(), "");
    }
  }

  std::string name_;
};

}  // namespace

SettingsFile parse_settings_file(std::string_view toml, const std::string& name) {
  if (toml.contains('\0')) {
    throw InputError(fmt::format(
        "{} is not UTF-8 text: give a TOML file of settings, saved as UTF-8 rather than UTF-16",
        name));
  }
  const toml::parse_result parsed = toml::parse(toml);
  if (parsed) return TomlReader(name).read(parsed.table());

  constexpr std::size_t kMaxShownLength = 100;
  const std::vector<std::string> lines = split_at(toml, '\n');
  const std::size_t number =
      std::clamp<std::size_t>(parsed.error().source().begin.line, 1, lines.size());
  const std::string_view description = parsed.error().description();
  const bool undecodable = description.contains("utf-8");
  if (undecodable) throw InputError(fmt::format("{} is not UTF-8 text: save it as UTF-8", name));
  const std::string& line = lines[number - 1];
  if (line.contains('\r')) {
    throw InputError(fmt::format("{} ends lines with CR alone: save it with LF or CRLF", name));
  }
  throw InputError(fmt::format("{}:{}: `{}` is not valid TOML ({}). {}", name, number,
                               line.substr(0, kMaxShownLength), description,
                               suggest_syntax_fix(line)));
}

}  // namespace ethmeasure
