#pragma once

#include <filesystem>
#include <string>

#include "storage/results_file.hpp"
#include "summary/summary.hpp"

namespace ethmeasure {

// Reads one run of a results file for a summary. The functions throw InputError.
class RunReader {
 public:
  // Reads the run's attributes. `overrides` replace its own settings. `file` must outlive this.
  RunReader(const std::filesystem::path& path, const ResultsFile& file, const std::string& name,
            const SettingValues& overrides);

  // Returns all settings but the draw.
  [[nodiscard]] const SettingValues& get_settings() const { return settings_; }
  [[nodiscard]] Group::Draw get_draw() const { return draw_; }
  // Whether release 1.0.0 stored it.
  [[nodiscard]] bool predates_block_test() const {
    return !record_.attributes.contains("block_test");
  }

  // Reads the run's datasets, and adds it to the group's averages.
  void add_to_group(Group& group, SummaryTable table);

 private:
  [[nodiscard]] RunSpec read_spec() const;

  const ResultsFile& file_;
  std::string name_;
  std::string label_;
  Record record_;
  SettingValues settings_;
  Group::Draw draw_;
  bool own_window_ = true;
};

}  // namespace ethmeasure
