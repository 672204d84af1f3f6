#include "summary/run_reader.hpp"

#include <algorithm>

#include "config/read_job.hpp"
#include "ethmeasure/core/error.hpp"
#include "summary/labels.hpp"

namespace ethmeasure {
namespace {

bool is_curve_dataset(std::string_view name) { return is_summarized(name, SummaryUse::kCurves); }
bool is_mean_input(std::string_view name) { return is_summarized(name, SummaryUse::kMeans); }

}  // namespace

RunReader::RunReader(const std::filesystem::path& path, const ResultsFile& file,
                     const std::string& name, const SettingValues& overrides)
    : file_(file),
      name_(name),
      label_("the run " + name + " in '" + path.string() + "'"),
      record_(file.read(name, reject_all_names, [](std::string_view attribute) {
        return is_setting(attribute) || is_mean_input(attribute);
      })) {
  record_.attributes.try_emplace("block", "none");  // release 1.0.0 split nothing
  for (const auto& [setting, value] : overrides) {
    if (setting != "bulk" && record_.attributes[setting] != value) own_window_ = false;
    record_.attributes[setting] = value;
  }
  for (const auto& [setting, value] : record_.attributes) {
    if (is_setting(setting) && setting != "seed" && setting != "sample") settings_[setting] = value;
  }
  const auto get_integer = [&](const std::string& attribute) {
    return get_stored_attribute<std::int64_t>(record_, attribute, label_);
  };
  get_integer("L");  // groups rely on it
  draw_ = {get_integer("seed"), get_integer("sample")};
}

RunSpec RunReader::read_spec() const {
  const Record record =
      file_.read(name_, [](std::string_view name) { return name == "config"; }, reject_all_names);
  const auto* text = record.datasets.empty()
                         ? nullptr
                         : std::get_if<std::string>(&record.datasets.begin()->second.values);
  if (text == nullptr) throw InputError(label_ + " has been altered: its config is missing");
  return parse_job(*text).points.front().spec;
}

void RunReader::add_to_group(Group& group, SummaryTable table) {
  const bool with_curves = table == SummaryTable::kCurves;
  record_.datasets =
      file_.read(name_, with_curves ? is_curve_dataset : is_mean_input, reject_all_names).datasets;
  const StoredRun run(record_, label_, [this] { return read_spec(); }, own_window_);
  const bool is_first = group.run_count++ == 0;

  std::vector<QuantityValue> values = {
      {{"dimension"}, static_cast<double>(run.get_spectrum().dimension)},
      {{"window_states"}, static_cast<double>(run.get_window().size())}};
  if (is_first) group.noise_floors.assign(values.size(), 0);
  for (const auto& stage : get_stages()) {
    const std::vector<QuantityValue> stage_values = stage->summarize(run);
    values.append_range(stage_values);
    if (with_curves) stage->add_curves(run, group.curves);
    if (!is_first) continue;
    for (const QuantityValue& value : stage_values) {
      group.noise_floors.push_back(stage->get_noise_floor(run, value.quantity));
    }
    group.notes.append_range(stage->get_summary_notes(run));
  }
  if (is_first) {
    for (const QuantityValue& value : values) group.quantities.push_back(value.quantity);
    group.averages.resize(values.size());
  }
  if (!std::ranges::equal(values, group.quantities, {}, &QuantityValue::quantity)) {
    run.throw_error(
        "has been altered: its observables are not those of other runs with its settings");
  }

  SummaryRun row{.name = name_};
  for (std::size_t index = 0; index < values.size(); ++index) {
    group.averages[index].add(row.values.emplace_back(values[index].value));
  }
  for (std::size_t index = 0; index < kWarningKinds.size(); ++index) {
    row.warnings[index] = kWarningKinds[index].check(run) ? 1 : 0;
    group.warnings[index] += row.warnings[index];
  }
  if (row.warnings[kUnresolved] > 0) {
    group.unresolved = run.get_attribute<std::string>("unresolved_symmetries");
  }
  if (table == SummaryTable::kRuns) group.rows[draw_] = std::move(row);
}

}  // namespace ethmeasure
