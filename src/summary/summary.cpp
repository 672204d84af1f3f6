#include "summary/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "config/read_job.hpp"
#include "config/settings.hpp"
#include "ethmeasure/core/error.hpp"
#include "summary/labels.hpp"
#include "summary/run_reader.hpp"
#include "summary/series.hpp"

namespace ethmeasure {
namespace {

using RunsByFile = std::map<const std::filesystem::path*, std::vector<std::string>>;

struct GroupAccumulator {
  Group group;
  std::set<Group::Draw> draws;
  RunsByFile deferred_runs;
};

// Calls visit(reader, path, name) for each run.
void read_runs(const RunsByFile& runs, const SettingValues& overrides, const auto& visit) {
  for (const auto& [path, names] : runs) {
    const ResultsFile file(*path);
    for (const std::string& name : names) {
      RunReader run(*path, file, name, overrides);
      visit(run, *path, name);
    }
  }
}

SettingValues read_overrides(const std::map<std::string, std::string>& texts) {
  SettingValues overrides;
  for (const auto& [name, text] : texts) {
    RunSpec spec;
    apply_setting(spec, name, text);
    overrides[get_attribute_name(name)] = *find_setting(name)->get(spec);
  }
  return overrides;
}

// By model and couplings first, then by size, and last by sector.
std::size_t get_sort_rank(const std::string& name) {
  if (name == "model") return 0;
  if (name == "L") return 2;
  return is_symmetry(name) || name == "N" || name == "filling" || name == "m_max" ? 3 : 1;
}

// Refers to the settings, to save memory: every group has a key, also if it is not evaluated.
using SortKey = std::vector<std::tuple<std::size_t, std::string_view, const Attribute&>>;

SortKey make_sort_key(const SettingValues& settings) {
  std::map<std::pair<std::size_t, std::string_view>, const Attribute*> ranked;
  for (const auto& [name, value] : settings) ranked[{get_sort_rank(name), name}] = &value;
  SortKey key;
  key.reserve(ranked.size());
  for (const auto& [order, value] : ranked) key.emplace_back(order.first, order.second, *value);
  return key;
}

// Where some groups store an option, the others get its default.
void add_option_defaults(std::vector<Group>& groups) {
  for (const Setting& setting : get_settings()) {
    const std::string name = get_attribute_name(setting.name);
    const auto has_setting = [&](const Group& group) { return group.settings.contains(name); };
    if (!setting.unstored_default || std::ranges::none_of(groups, has_setting)) continue;
    for (Group& group : groups) group.settings.try_emplace(name, *setting.unstored_default);
  }
}

}  // namespace

int Group::get_site_count() const {
  return static_cast<int>(std::get<std::int64_t>(settings.at("L")));
}

const Average* Group::find_average(const Quantity& quantity) const {
  const auto found = std::ranges::find(quantities, quantity);
  return found == quantities.end() ? nullptr : &averages[found - quantities.begin()];
}

bool Group::vanishes(const Quantity& quantity) const {
  const std::size_t index = find_average(quantity) - averages.data();
  return quantity.is_fitted() && averages[index].get_mean() <= noise_floors[index];
}

Summary summarize(const std::vector<std::filesystem::path>& files, const SummaryOptions& options) {
  const SettingValues overrides = read_overrides(options.overrides);
  Summary summary;
  std::map<SettingValues, GroupAccumulator> accumulators;
  const auto add_run = [&](RunReader& run, const std::filesystem::path& path,
                           const std::string& name) {
    auto& [group, draws, deferred_runs] = accumulators[run.get_settings()];
    if (!draws.insert(run.get_draw()).second) {
      ++summary.repeated_run_count;
      return;
    }
    if (*draws.begin() == run.get_draw()) group.first_run = name;
    if (options.group_numbers.empty()) {
      run.add_to_group(group, options.table);
    } else {
      deferred_runs[&path].push_back(name);  // its group's number is not known yet
    }
  };
  // A run of release 1.0.0 comes last, so that it yields to its recomputation in a later file.
  RunsByFile released_runs;
  for (const std::filesystem::path& path : files) {
    const ResultsFile file(path);
    for (const std::string& name : file.run_names()) {
      RunReader run(path, file, name, overrides);
      if (run.predates_block_test() && &path != &files.back()) {
        released_runs[&path].push_back(name);
      } else {
        add_run(run, path, name);
      }
    }
  }
  read_runs(released_runs, overrides, add_run);
  if (accumulators.empty()) {
    throw InputError(
        "there is no finished run to summarize: if shards made them, run `ethmeasure merge` first");
  }
  std::vector<std::pair<SortKey, decltype(accumulators)::iterator>> sorted;
  sorted.reserve(accumulators.size());
  for (auto entry = accumulators.begin(); entry != accumulators.end(); ++entry) {
    sorted.emplace_back(make_sort_key(entry->first), entry);
  }
  std::ranges::sort(sorted,
                    [](const auto& left, const auto& right) { return left.first < right.first; });
  for (const std::int64_t number : options.group_numbers) {
    if (number < 1 || number > std::ssize(sorted)) {
      throw InputError(fmt::format("there is no group {}: use 1 to {}", number, sorted.size()));
    }
    GroupAccumulator& accumulator = sorted[number - 1].second->second;
    read_runs(std::exchange(accumulator.deferred_runs, {}), overrides,
              [&](RunReader& run, const auto&...) {
                run.add_to_group(accumulator.group, options.table);
              });
  }
  summary.groups.reserve(sorted.size());
  for (const auto& [key, entry] : sorted) {
    auto node = accumulators.extract(entry);
    summary.groups.push_back(std::move(node.mapped().group));
    summary.groups.back().settings = std::move(node.key());
  }
  add_option_defaults(summary.groups);
  if (options.group_numbers.empty()) summary.series = find_series(summary.groups);
  return summary;
}

}  // namespace ethmeasure
