#include "config/config_entry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/settings.hpp"
#include "core/suggest.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {

SettingValue ConfigEntry::get_list_value() const {
  constexpr std::ptrdiff_t kMaxShownItems = 8;
  const auto end = items.begin() + std::min(kMaxShownItems, std::ssize(items));
  const std::string list =
      fmt::format("{}{}", fmt::join(items.begin(), end, ", "), end == items.end() ? "" : ", ...");
  return make_value(items.size() == 1 || origin.empty() ? list : "[" + list + "]");
}

SettingValue ConfigEntry::get_single_value() const {
  if (items.size() != 1) get_list_value().throw_error("cannot be a list: give one value");
  return make_value(items.front());
}

std::vector<std::string> ConfigEntry::expand_ranges() const {
  if (items.empty()) get_list_value().throw_error("is an empty list: give at least one value");
  std::vector<std::string> texts;
  for (const std::string& item : items) {
    if (item.empty()) get_list_value().throw_error("lacks a value: give one, and no spare comma");
    for (std::string& text : make_value(item).expand_ranges()) texts.push_back(std::move(text));
    if (std::ssize(texts) > kMaxListValues) {
      get_list_value().throw_error(
          fmt::format("has more than {} values: split the job", kMaxListValues));
    }
  }
  return texts;
}

void throw_unknown_name(const ConfigEntry& entry, std::string_view kind,
                        const std::vector<std::string>& known) {
  std::string remedy;
  if (!entry.origin.empty() && find_setting(entry.name) != nullptr) {
    remedy = "it is a setting, so move it above the file's first header in brackets";
  } else if (known.empty()) {
    remedy = "there is none to set, so leave it out";
  } else {
    remedy = fmt::format("did you mean '{}'? There are {}", find_nearest_name(entry.name, known),
                         fmt::join(known, ", "));
  }
  throw InputError(fmt::format("{}{}'{}' is an unknown {}; {}", entry.origin,
                               entry.origin.empty() ? "" : ": ", entry.name, kind, remedy));
}

}  // namespace ethmeasure
