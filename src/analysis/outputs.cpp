#include "analysis/outputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/stage.hpp"
#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

std::vector<RunOutput> get_pipeline_outputs() {
  using enum MergeRule;
  using enum SummaryUse;
  return {{"energy", [](const RunSize& size) { return 8.0 * size.choice.dimension; }, kMeans,
           kEqualEnergy},
          {"state", estimate_column_bytes, kMeans, kEqual},
          {"shell_size", estimate_column_bytes, kMeans, kEqual},
          {.name = "rounding_error", .summary = kMeans},
          {.name = "residual", .summary = kMeans, .merge = kMax},
          {.name = "space_dimension", .summary = kMeans},
          {.name = "unresolved_symmetries", .summary = kMeans},
          {.name = "block_test", .summary = kMeans},
          {.name = "weak_symmetry", .summary = kMeans},
          {.name = "device", .merge = kJoin}};
}

const std::vector<RunOutput>& get_all_outputs() {
  static const std::vector<RunOutput> outputs = [] {
    std::vector<RunOutput> list = get_pipeline_outputs();
    for (const auto& stage : get_stages()) list.append_range(stage->get_outputs());
    return list;
  }();
  return outputs;
}

bool matches_pattern(const std::string& pattern, std::string_view name) {
  if (!pattern.contains('*')) return pattern == name;
  return fnmatch(pattern.c_str(), std::string(name).c_str(), FNM_PATHNAME) == 0;
}

MergeRule find_merge_rule(std::string_view name) {
  for (const RunOutput& output : get_all_outputs()) {
    if (matches_pattern(output.name, name)) return output.merge;
  }
  return MergeRule::kFirst;
}

double merge_numbers(MergeRule rule, double total, double step) {
  return rule == MergeRule::kSum ? total + step : std::max(total, step);
}

void merge_attribute(MergeRule rule, Attribute& total, const Attribute& step) {
  if (rule == MergeRule::kSum || rule == MergeRule::kMax) {
    total = merge_numbers(rule, std::get<double>(total), std::get<double>(step));
  } else if (rule == MergeRule::kJoin) {
    auto& list = std::get<std::string>(total);
    if (!list.contains(std::get<std::string>(step))) list += ", " + std::get<std::string>(step);
  }
}

// Returns whether the two are compatible.
bool merge_dataset(MergeRule rule, Dataset& total, const Dataset& step, double energy_tolerance) {
  if (rule == MergeRule::kFirst) return true;
  if (rule == MergeRule::kEqual) return total == step;
  if (total.shape != step.shape) return false;
  auto& values = std::get<std::vector<double>>(total.values);
  const auto& step_values = std::get<std::vector<double>>(step.values);
  if (rule == MergeRule::kEqualEnergy) {
    return std::ranges::equal(values, step_values, [&](double left, double right) {
      return std::abs(left - right) <= energy_tolerance;
    });
  }
  std::ranges::transform(values, step_values, values.begin(), [&](double left, double right) {
    return merge_numbers(rule, left, right);
  });
  return true;
}

}  // namespace

// The density of states is taken as a Gaussian whose ends lie at 3.4 standard deviations.
double estimate_central_fraction(double relative_width) {
  return std::min(1.0, 2.7 * relative_width);
}

double RunSize::count_states(StateSelection selection) const {
  const auto dimension = static_cast<double>(choice.dimension);
  if (selection == StateSelection::kNone) return 0;
  if (selection == StateSelection::kAll) return dimension;
  return std::ceil(dimension * estimate_central_fraction(spec.shells.window_width));
}

Dataset make_index_column(IndexRange range) {
  std::vector<std::int64_t> values(range.size());
  std::ranges::iota(values, range.first);
  return make_column(std::move(values));
}

Record make_level_record(const Eigensystem& system, const Shells& shells) {
  std::vector<std::int64_t> shell_size(shells.members.size());
  std::ranges::transform(shells.members, shell_size.begin(), &IndexRange::size);
  Record record;
  record.datasets["energy"] = make_column(system.energies);
  record.datasets["state"] = make_index_column(shells.measured);
  record.datasets["shell_size"] = make_column(std::move(shell_size));
  record.attributes["rounding_error"] = system.sector.rounding_error;
  return record;
}

double estimate_stored_bytes(const RunSize& size) {
  double bytes = 8 * kKiB;  // the attributes, the config and HDF5's own structures
  const auto add_outputs = [&](const std::vector<RunOutput>& outputs) {
    for (const RunOutput& output : outputs) {
      if (output.estimate_bytes != nullptr) bytes += output.estimate_bytes(size);
    }
  };
  add_outputs(get_pipeline_outputs());
  for (const auto& stage : get_stages()) {
    if (stage->is_enabled(size.spec)) add_outputs(stage->get_outputs());
  }
  return bytes;
}

bool is_summarized(std::string_view name, SummaryUse use) {
  const bool is_group = name.ends_with('/');
  return std::ranges::any_of(get_all_outputs(), [&](const RunOutput& output) {
    if (output.summary > use) return false;
    return is_group ? output.name.starts_with(name.substr(0, name.find('/') + 1))
                    : matches_pattern(output.name, name);
  });
}

std::optional<std::string> merge_step(Record& total, Record step) {
  if (total.datasets.empty()) {
    total = std::move(step);
    return {};
  }
  const double energy_tolerance = 4 * read_rounding_error(total);
  total.datasets.merge(step.datasets);  // leaves those that both have
  total.attributes.merge(step.attributes);
  for (const auto& [name, dataset] : step.datasets) {
    if (!merge_dataset(find_merge_rule(name), total.datasets.at(name), dataset, energy_tolerance)) {
      return "its partial results disagree about the dataset " + name;
    }
  }
  for (const auto& [name, value] : step.attributes) {
    merge_attribute(find_merge_rule(name), total.attributes.at(name), value);
  }
  return {};
}

std::optional<std::string> finalize_record(Record& total) {
  for (const auto& stage : get_stages()) {
    if (std::optional<std::string> error = stage->finalize(total)) return error;
  }
  return {};
}

}  // namespace ethmeasure
