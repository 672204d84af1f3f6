#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/job.hpp"
#include "core/setting.hpp"

namespace ethmeasure {

// A setting of a run, or, if it has `set_job`, one that says where and how the job runs.
struct JobSetting : Setting {
  std::function<void(Job&, const SettingValue&)> set_job;
};

// Returns all settings, in the order of --help. Those of a run must be set in this order.
const std::vector<JobSetting>& get_settings();

// Ignores case, and takes `_` for `-`. Returns null if there is no such setting.
const JobSetting* find_setting(std::string_view name);

// Returns the name and value of each setting that applies to the run, in the order of the table.
std::vector<std::pair<std::string, Attribute>> get_setting_values(const RunSpec& spec);

// Returns the name of the attribute that stores a setting.
std::string get_attribute_name(std::string_view setting);

}  // namespace ethmeasure
