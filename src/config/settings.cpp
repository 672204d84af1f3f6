#include "config/settings.hpp"

#include <algorithm>

#include "analysis/stage.hpp"
#include "config/setting_groups.hpp"
#include "spectrum/blocks/block_selection.hpp"

namespace ethmeasure {
namespace {

constexpr int kMaxThreads = 4096;

void set_shard(Job& job, const SettingValue& value) {
  const std::vector<std::string> fields = split_at(value.text, '/');
  if (fields.size() != 2) value.throw_error("is not of the form i/n: write for example 3/16");
  const auto parse_field = [&](const std::string& text) {
    return static_cast<int>(
        SettingValue{value.name, text, value.origin}.parse_integer(0, kMaxShards));
  };
  job.shard = Shard{parse_field(fields[0]), parse_field(fields[1])};
  if (job.shard->index >= job.shard->count) {
    value.throw_error("does not exist: the n shards of a job are numbered 0 to n - 1");
  }
}

void set_output(Job& job, const SettingValue& value) {
  job.output = value.text;
  if (!job.output.has_filename() || value.text.contains('\0')) {
    value.throw_error("is not the name of a file: write for example results.h5");
  }
}

std::vector<JobSetting> make_job_settings() {
  using enum Setting::Kind;
  return {
      {{"gpu", kSwitch, "", "Diagonalize and measure on the GPU"},
       [](Job& job, const SettingValue& value) { job.gpu = value.parse_boolean(); }},
      {{"threads", kInteger, "INT", "CPU threads [what the job is allotted]"},
       [](Job& job, const SettingValue& value) {
         job.threads = value.parse_integer(1, kMaxThreads);
       }},
      {{"max-memory", kWord, "SIZE", "Memory limit, such as 16G [what the job is allotted]"},
       [](Job& job, const SettingValue& value) { job.max_memory = value.parse_bytes(); }},
      {{"output", kWord, "FILE", "The HDF5 file to make or add to [a name made from the settings]"},
       set_output},
      {{"shard", kWord, "I/N", "Run shard I (0 to N - 1) of N; `ethmeasure merge` gathers them"},
       set_shard},
      {{"dry-run", kSwitch, "", "Only list runs, sectors, dimensions, memory and a rough time"},
       [](Job& job, const SettingValue& value) { job.dry_run = value.parse_boolean(); }},
  };
}

}  // namespace

const std::vector<JobSetting>& get_settings() {
  static const std::vector<JobSetting> table = [] {
    std::vector<JobSetting> rows;
    const auto append = [&](std::vector<Setting> settings) {
      for (Setting& setting : settings) rows.push_back({std::move(setting)});
    };
    append(make_chain_settings());
    append(make_sector_settings());
    append({make_block_setting()});
    append(make_shell_settings());
    for (const auto& stage : get_stages()) append(stage->get_settings());
    append(make_numeric_settings());
    rows.append_range(make_job_settings());
    return rows;
  }();
  return table;
}

const JobSetting* find_setting(std::string_view name) {
  const auto found =
      std::ranges::find(get_settings(), canonicalize_name(name),
                        [](const Setting& setting) { return canonicalize_name(setting.name); });
  return found == get_settings().end() ? nullptr : &*found;
}

std::vector<std::pair<std::string, Attribute>> get_setting_values(const RunSpec& spec) {
  std::vector<std::pair<std::string, Attribute>> values;
  for (const Setting& setting : get_settings()) {
    if (!setting.get) continue;
    if (std::optional<Attribute> value = setting.get(spec)) {
      values.emplace_back(setting.name, std::move(*value));
    }
  }
  return values;
}

std::string get_attribute_name(std::string_view setting) {
  std::string name(setting);
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace ethmeasure
