#include "summary/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "config/settings.hpp"

namespace ethmeasure {
namespace {

constexpr std::string_view kCouplingPrefix = "param_";

const std::vector<std::string>& get_fixed_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list;
    for (const Setting& setting : get_settings()) {
      if (setting.get) list.push_back(get_attribute_name(setting.name));
    }
    list.insert(list.end(), {"terms_id", "observables_id"});
    return list;
  }();
  return names;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

// Whether runs store the setting only if it differs from its default, as for an option.
bool is_absent_by_default(std::string_view name) {
  const Setting* const setting = find_setting(name);
  return setting != nullptr && !setting->get(RunSpec{});
}

// Returns the name as a user types it.
std::string get_display_name(std::string name) {
  if (name.starts_with(kCouplingPrefix)) return name.substr(kCouplingPrefix.size());
  if (!name.ends_with("_id")) std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace

bool is_setting(std::string_view name) {
  return name.starts_with(kCouplingPrefix) || std::ranges::contains(get_fixed_names(), name);
}

bool is_symmetry(std::string_view name) {
  return name == "block" || std::ranges::any_of(kSymmetries, [&](Symmetry symmetry) {
           return get_attribute_name(get_setting_name(symmetry)) == name;
         });
}

std::string format_setting(const SettingValues& settings, const std::string& name) {
  const auto found = settings.find(name);
  if (found == settings.end()) return {};
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

double get_setting_number(const SettingValues& settings, const std::string& name) {
  const auto found = settings.find(name);
  if (found == settings.end()) return kNoValue;
  if (const auto* real = std::get_if<double>(&found->second)) return *real;
  const auto* integer = std::get_if<std::int64_t>(&found->second);
  return integer != nullptr ? static_cast<double>(*integer) : kNoValue;
}

Labels::Labels(const Summary& summary) : groups_(summary.groups) {
  std::map<std::string, std::set<Attribute>> seen;
  std::map<std::string, std::set<Attribute>> seen_in_model;
  std::set<std::string> differing;  // between groups of one model
  for (const Group& group : groups_) {
    for (const auto& [name, value] : group.settings) {
      seen[name].insert(value);
      std::set<Attribute>& in_model =
          seen_in_model[format_setting(group.settings, "model") + '/' + name];
      in_model.insert(value);
      if (in_model.size() > 1) differing.insert(name);
    }
  }
  for (const std::string& name : get_fixed_names()) {
    if (seen.contains(name)) settings_.push_back(name);
  }
  for (const auto& [name, values] : seen) {
    if (name.starts_with(kCouplingPrefix)) settings_.push_back(name);
  }
  for (const std::string& name : settings_) {
    if (is_symmetry(name) || is_among(name, {"model", "filling", "m_max"})) continue;
    if (differing.contains(name) || is_among(name, {"L", "N"}) ||
        (is_absent_by_default(name) && seen[name].size() > 1)) {
      distinguishing_.push_back(name);
    } else if (seen[name].size() == 1 &&
               (name.starts_with(kCouplingPrefix) || is_absent_by_default(name) ||
                is_among(name,
                         {"boundary", "shell_factor", "window_center", "window_width", "bulk"}))) {
      common_.push_back(name);
    }
  }
  if (is_ambiguous()) distinguishing_.emplace_back("m_max");  // which mostly just follows L
}

bool Labels::is_ambiguous() const {
  std::set<std::string> names;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (!names.insert(format_label({&group, 1}) + format_sector({&group, 1})).second) return true;
  }
  return false;
}

std::vector<std::string> Labels::get_distinct_values(std::span<const std::size_t> groups,
                                                     const std::string& setting) const {
  std::vector<std::string> distinct;
  for (const std::size_t group : groups) {
    std::string text = format_setting(groups_[group].settings, setting);
    if (!text.empty() && !std::ranges::contains(distinct, text)) {
      distinct.push_back(std::move(text));
    }
  }
  return distinct;
}

std::string Labels::get_shared_value(std::span<const std::size_t> groups,
                                     const std::string& setting) const {
  const std::vector<std::string> distinct = get_distinct_values(groups, setting);
  return distinct.size() == 1 ? distinct.front() : "";
}

std::string Labels::format_settings(std::span<const std::size_t> groups,
                                    const std::vector<std::string>& settings) const {
  std::vector<std::string> assignments;
  for (const std::string& setting : settings) {
    const std::vector<std::string> distinct = get_distinct_values(groups, setting);
    if (distinct.size() == 1) {
      assignments.push_back(fmt::format("{} = {}", get_display_name(setting), distinct.front()));
    } else if (distinct.size() > 1 && setting != "L") {
      assignments.push_back(
          fmt::format("{} = {{{}}}", get_display_name(setting), fmt::join(distinct, ", ")));
    }
  }
  return fmt::format("{}", fmt::join(assignments, ", "));
}

std::string Labels::format_common_settings() const {
  std::vector<std::size_t> all(groups_.size());
  for (std::size_t group = 0; group < all.size(); ++group) all[group] = group;
  return format_settings(all, common_);
}

std::string Labels::format_label(std::span<const std::size_t> groups) const {
  std::vector<std::string> names = distinguishing_;
  if (get_shared_value(groups, "N").empty() && !get_shared_value(groups, "filling").empty()) {
    std::ranges::replace(names, std::string("N"), std::string("filling"));
  }
  const std::string rest = format_settings(groups, names);
  return get_shared_value(groups, "model") + (rest.empty() ? "" : ", " + rest);
}

std::string Labels::format_sector(std::span<const std::size_t> groups) const {
  std::vector<std::string> resolved;
  for (const std::string& name : settings_) {
    if (name == "z_parity" && get_shared_value(groups, "sz") != "none") continue;  // sz decides it
    if (is_symmetry(name) && get_shared_value(groups, name) != "none") resolved.push_back(name);
  }
  return resolved.empty() ? "no symmetry" : format_settings(groups, resolved);
}

}  // namespace ethmeasure
