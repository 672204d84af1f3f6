#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/setting_value.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// One row of the table that defines flags, TOML keys, --help, attributes and the stored config.
struct Setting {
  enum class Kind : std::uint8_t { kSwitch, kWord, kInteger, kReal };

  std::string name;
  Kind kind = Kind::kWord;
  std::string form;  // the placeholder for its value in --help
  std::string help;

  // A setting of a run has these two, and may be swept. `set` may rely on the settings above it in
  // the table. `get` returns nothing where the setting is not part of the run's name and record.
  std::function<void(RunSpec&, const SettingValue&)> set;
  std::function<std::optional<Attribute>(const RunSpec&)> get;
  // It chooses what is computed and changes no value, so it may differ within a series.
  bool only_selects_output = false;
  // The value that a run has if it does not store the setting.
  std::optional<Attribute> unstored_default;
};

// Returns a setting whose words stand, in order, for an enumeration's values from `first` on.
// `field` returns a reference to the member of a RunSpec, const or not.
template <class Field>
Setting make_word_setting(const std::string& name, const std::vector<std::string>& words,
                          std::string help, Field field, std::size_t first = 0) {
  const auto get = [=](const RunSpec& spec) {
    const std::size_t index = static_cast<std::size_t>(field(spec)) - first;
    return index < words.size() ? words[index] : "invalid";
  };
  std::string form;
  for (const std::string& word : words) form += (form.empty() ? "" : "|") + word;
  return {.name = name,
          .form = form,
          .help = std::move(help) + " [" + get(RunSpec{}) + "]",
          .set =
              [=](RunSpec& spec, const SettingValue& value) {
                using Enumeration = std::remove_reference_t<decltype(field(spec))>;
                field(spec) = static_cast<Enumeration>(first + value.parse_choice(words));
              },
          .get = get};
}

// Throws InputError unless the value is a number in (0, max].
double parse_positive(const SettingValue& value, double max);
// Returns for example "The width [0.1]".
std::string append_default(const std::string& help, double value);

// Returns a setting for a number in (0, max]. `field` is as above.
template <class Field>
Setting make_positive_setting(std::string name, double max, const std::string& help, Field field) {
  const RunSpec defaults;
  return {
      std::move(name),
      Setting::Kind::kReal,
      "NUMBER",
      append_default(help, field(defaults)),
      [=](RunSpec& spec, const SettingValue& value) { field(spec) = parse_positive(value, max); },
      [=](const RunSpec& spec) { return field(spec); }};
}

// Completes `setting` to one that is kept in RunSpec::options. At `default_value` it is absent
// there, so it leaves the names of existing runs unchanged. `parse` throws InputError.
Setting make_option_setting(Setting setting, const Attribute& default_value,
                            const std::function<Attribute(const SettingValue&)>& parse);

}  // namespace ethmeasure
