#include "summary/summary.hpp"

#include <spdlog/spdlog.h>

#include <iostream>

#include "app/commands.hpp"
#include "config/settings.hpp"
#include "ethmeasure/core/error.hpp"
#include "storage/merge.hpp"

namespace ethmeasure::app {
namespace {

void warn_about_unmerged_runs(const std::string& file) {
  try {
    if (const std::int64_t count = count_unmerged_runs(file); count > 0) {
      spdlog::warn(
          "finished runs that wait to be merged, and are not in this summary: {0}. "
          "Run `ethmeasure merge {1}`",
          count, file);
    }
  } catch (const ResourceError&) {
    spdlog::warn("cannot read '{}.parts': it may hold runs that wait to be merged", file);
  }
}

int run_summary(const Arguments& arguments) {
  SummaryOptions options;
  const SettingValue table{"table", arguments.get_value_or("table", "means")};
  options.table =
      static_cast<SummaryTable>(table.parse_choice({"means", "fits", "curves", "runs"}));
  for (const std::string_view setting : kSummarySettings) {
    const std::string name(setting);
    if (arguments.flags.contains(name)) options.overrides[name] = arguments.get_value_or(name, "");
  }
  if (const auto lists = arguments.flags.find("group"); lists != arguments.flags.end()) {
    if (options.table == SummaryTable::kFits)
      table.throw_error("lists series, not groups: leave out --group");
    for (const std::string& list : lists->second) {
      for (const std::string& number : split_at(list, ',')) {
        options.group_numbers.push_back(SettingValue{"group", number}.parse_integer(1, kMaxRuns));
      }
    }
  }
  for (const std::string& file : arguments.files) warn_about_unmerged_runs(file);
  const Summary result = summarize({arguments.files.begin(), arguments.files.end()}, options);
  if (result.repeated_run_count > 0) {
    spdlog::info("runs that were found twice, and count once: {}", result.repeated_run_count);
  }
  if (arguments.is_enabled("csv") || arguments.flags.contains("table") ||
      arguments.flags.contains("group")) {
    write_summary_csv(result, options.table, std::cout);
  } else {
    write_summary_text(result, std::cout);
  }
  return 0;
}

Command make_summary_command() {
  Command command{
      .name = "summary",
      .description = "Average runs over their samples, and fit how they scale with size",
      .examples =
          "  ethmeasure summary sweep.h5\n"
          "  ethmeasure summary small.h5 large.h5 --csv > means.csv\n"
          "  ethmeasure summary sweep.h5 --csv --table curves > curves.csv\n"
          "  ethmeasure summary sweep.h5 --window-center 0.3 --window-width 0.05\n",
      .files = {.help = "Results files", .repeatable = true},
      .options = {{"csv", "", "Print CSV instead of the readable tables"},
                  {"table", "means|fits|curves|runs", "Which CSV to print; implies --csv [means]"},
                  {"group", "NUMBERS", "Evaluate only these groups; implies --csv [all]", true}},
      .run = run_summary};
  for (const std::string_view name : kSummarySettings) {
    const Setting& setting = *find_setting(name);
    const std::string meaning = setting.help.substr(0, setting.help.rfind(" ["));
    command.options.push_back({setting.name, setting.form, meaning + " [each run's own]"});
  }
  return command;
}

const Registration registration(make_summary_command);

}  // namespace
}  // namespace ethmeasure::app
