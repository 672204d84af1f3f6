#include "config/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/read_terms.hpp"
#include "config/settings.hpp"
#include "core/toml_text.hpp"

namespace ethmeasure {
namespace {

const Setting& get_setting(const ConfigEntry& entry) {
  if (const Setting* setting = find_setting(entry.name)) return *setting;
  std::vector<std::string> names;
  for (const Setting& setting : get_settings()) names.push_back(setting.name);
  throw_unknown_name(entry, "setting (couplings go under [params])", names);
}

void validate_decimal_commas(const ConfigEntry& entry) {
  if (entry.has_decimal_commas) {
    entry.get_list_value().throw_error(
        "looks like numbers with decimal commas: write decimal points, as in [0.5, 1.5], or a "
        "space after every comma");
  }
}

void add_file(Request& request, const SettingsFile& file) {
  for (const ConfigEntry& entry : file.settings.entries) {
    const Setting& setting = get_setting(entry);
    if (setting.kind == Setting::Kind::kReal) validate_decimal_commas(entry);
    if (!request.settings.emplace(setting.name, entry).second) {
      entry.get_list_value().throw_error("is given twice: keep one");
    }
  }
  for (const ConfigEntry& entry : file.params.entries) {
    validate_decimal_commas(entry);
    request.params[entry.name] = entry;
  }
}

void add_param_flags(Request& request, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const SettingValue flag{"param", assignment};
    const std::vector<std::string> fields = split_at(assignment, '=');
    if (fields.size() != 2) {
      flag.throw_error(
          "is not of the form NAME=VALUE, as in W=2.5; repeat the flag for each coupling");
    }
    ConfigEntry& entry = request.params[fields[0]];
    if (entry.origin == "--param")
      flag.throw_error("sets a coupling again: give a list, as in W=1,2");
    entry = {fields[0], split_at(fields[1], ','), "--param"};
  }
}

std::string format_entry(const std::string& key, const ConfigEntry& entry) {
  std::vector<std::string> items;
  items.reserve(entry.items.size());
  for (const std::string& item : entry.items) items.push_back(format_toml_string(item));
  return items.size() == 1 ? fmt::format("{} = {}\n", key, items.front())
                           : fmt::format("{} = [{}]\n", key, fmt::join(items, ", "));
}

}  // namespace

Request make_request(const SettingsFile& file, const Flags& flags) {
  Request request;
  add_file(request, file);
  if (flags.contains("N") || flags.contains("filling")) {  // either overrides both
    request.settings.erase("N");
    request.settings.erase("filling");
  }
  std::vector<std::string> observable_lines;
  for (const auto& [name, values] : flags) {
    if (name == "param") {
      add_param_flags(request, values);
    } else if (name == "observable") {
      observable_lines = values;
    } else {
      ConfigEntry entry{name, values};
      const Setting& setting = get_setting(entry);
      if (setting.set) entry.items = split_at(entry.get_single_value().text, ',');
      request.settings[setting.name] = entry;
    }
  }
  if (request.settings.contains("N") && request.settings.contains("filling")) {
    request.settings["filling"].get_list_value().throw_error(
        "is given together with N: keep one of them");
  }
  request.terms = read_terms(file.terms);
  request.observables = read_observables(file.observables, observable_lines);
  return request;
}

std::string format_request(const Request& request) {
  std::string text;
  for (const Setting& setting : get_settings()) {
    const auto given = request.settings.find(setting.name);
    if (setting.set && given != request.settings.end()) {
      text += format_entry(setting.name, given->second);
    }
  }
  if (!request.params.empty()) text += "\n[params]\n";
  for (const auto& [name, entry] : request.params)
    text += format_entry(format_toml_string(name), entry);
  text += format_terms(request.terms);
  for (const Observable& observable : request.observables) {
    text += format_observable(observable.name, observable.terms);
  }
  return text;
}

}  // namespace ethmeasure
