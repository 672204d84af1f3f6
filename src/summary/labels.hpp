#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"
#include "summary/summary.hpp"

namespace ethmeasure {

// These identify a setting by its attribute name. Couplings and the digests of terms are settings
// too.
bool is_setting(std::string_view name);
bool is_symmetry(std::string_view name);

// Return an empty string, and kNoValue, if the setting is absent or not a number.
std::string format_setting(const SettingValues& settings, const std::string& name);
double get_setting_number(const SettingValues& settings, const std::string& name);

// Labels groups and series by the settings that distinguish them.
class Labels {
 public:
  explicit Labels(const Summary& summary);

  // Returns every setting that some group has, in the order of --help.
  [[nodiscard]] const std::vector<std::string>& get_settings() const { return settings_; }
  // Returns the couplings and settings that all groups share.
  [[nodiscard]] std::string format_common_settings() const;

  // These take indices into Summary::groups: one, or those of a series.
  [[nodiscard]] std::string format_label(std::span<const std::size_t> groups) const;
  [[nodiscard]] std::string format_sector(std::span<const std::size_t> groups) const;
  // Returns an empty string unless the groups agree.
  [[nodiscard]] std::string get_shared_value(std::span<const std::size_t> groups,
                                             const std::string& setting) const;

 private:
  [[nodiscard]] std::vector<std::string> get_distinct_values(std::span<const std::size_t> groups,
                                                             const std::string& setting) const;
  [[nodiscard]] std::string format_settings(std::span<const std::size_t> groups,
                                            const std::vector<std::string>& settings) const;
  [[nodiscard]] bool is_ambiguous() const;

  const std::vector<Group>& groups_;
  std::vector<std::string> settings_;
  std::vector<std::string> distinguishing_;
  std::vector<std::string> common_;
};

}  // namespace ethmeasure
