#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/setting_value.hpp"

namespace ethmeasure {

// A key of a file, or a flag, with its value or list of values as text.
struct ConfigEntry {
  std::string name;
  std::vector<std::string> items;
  std::string origin;               // as in SettingValue
  bool has_decimal_commas = false;  // it is spaced like [0,5, 1,5]

  [[nodiscard]] SettingValue make_value(const std::string& text) const {
    return {name, text, origin};
  }
  [[nodiscard]] SettingValue get_list_value() const;  // for messages about the list

  // These throw InputError.
  [[nodiscard]] SettingValue get_single_value() const;
  [[nodiscard]] std::vector<std::string> expand_ranges() const;  // the items, each range expanded
};

// The entries below one header of a file, in their order there.
struct Section {
  std::string origin;
  std::vector<ConfigEntry> entries;
};

struct SettingsFile {
  Section settings;
  Section params;
  std::vector<Section> terms;  // in which `coeff = { re = 1 }` is the entry "coeff.re"
  std::vector<Section> observables;
};

// Parses TOML text. `name` is the file name in origins. Throws InputError.
SettingsFile parse_settings_file(std::string_view toml, const std::string& name);

// Throws the InputError for an entry that is none of the `known` names of its `kind`.
[[noreturn]] void throw_unknown_name(const ConfigEntry& entry, std::string_view kind,
                                     const std::vector<std::string>& known);

}  // namespace ethmeasure
