#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/stage.hpp"
#include "analysis/warnings.hpp"

namespace ethmeasure {

using WarningCounts = std::array<std::int64_t, kWarningCount>;  // of runs, by kind
using SettingValues = std::map<std::string, Attribute>;         // by attribute name

struct SummaryRun {
  std::string name;
  WarningCounts warnings{};
  std::vector<double> values;  // by quantity of its group
};

// The runs that differ only in their draw: `seed` and `sample`.
struct Group {
  using Draw = std::pair<std::int64_t, std::int64_t>;

  SettingValues settings;
  std::string unresolved;  // the symmetries left unresolved, comma-separated; empty if none
  std::int64_t run_count = 0;
  WarningCounts warnings{};
  std::string first_run;  // the name of the one with the lowest draw

  std::vector<Quantity> quantities;
  std::vector<Average> averages;     // by quantity
  std::vector<double> noise_floors;  // by quantity
  std::vector<std::string> notes;
  std::vector<Curve> curves;        // only for SummaryTable::kCurves
  std::map<Draw, SummaryRun> rows;  // only for SummaryTable::kRuns

  [[nodiscard]] int get_site_count() const;
  // Returns null if the group has no such quantity.
  [[nodiscard]] const Average* find_average(const Quantity& quantity) const;
  // Whether a bound or deviation is only rounding error, as when a symmetry makes it zero.
  [[nodiscard]] bool vanishes(const Quantity& quantity) const;
};

struct SeriesFit {
  Quantity quantity;
  DecayFit decay;
  std::vector<int> sizes;          // those fitted
  std::vector<int> omitted_sizes;  // those at which it has no value, or vanishes
  std::array<std::vector<int>, kWarningCount> warnings;  // those at which some run has it
};

// Groups of several sizes that differ only in L and the settings that scale with it.
struct Series {
  std::vector<std::size_t> groups;  // ascending in L
  std::vector<SeriesFit> fits;
};

struct Summary {
  std::vector<Group> groups;
  std::vector<Series> series;
  std::int64_t repeated_run_count = 0;  // duplicates, which are skipped
};

enum class SummaryTable : std::uint8_t { kMeans, kFits, kCurves, kRuns };

// The settings that a summary can change after the runs.
inline constexpr std::array<std::string_view, 3> kSummarySettings = {"window-center",
                                                                     "window-width", "bulk"};

struct SummaryOptions {
  SummaryTable table = SummaryTable::kMeans;
  std::map<std::string, std::string> overrides;  // some of kSummarySettings, as typed
  // If not empty, only the groups with these numbers (from 1) are evaluated. The others get only
  // their settings, and no series is fitted.
  std::vector<std::int64_t> group_numbers;
};

// Returns the averages and fits of the runs in `files`. Reads one run at a time. Throws InputError.
Summary summarize(const std::vector<std::filesystem::path>& files, const SummaryOptions& options);

void write_summary_text(const Summary& summary, std::ostream& out);
void write_summary_csv(const Summary& summary, SummaryTable table, std::ostream& out);

}  // namespace ethmeasure
