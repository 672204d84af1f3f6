#include "storage/merge.hpp"

#include <spdlog/spdlog.h>

#include <string>

#include "app/commands.hpp"
#include "app/stop_signals.hpp"
#include "ethmeasure/core/version.hpp"

namespace ethmeasure::app {
namespace {

void report_missing(const MissingShards& job) {
  if (job.count == 0) {
    spdlog::error("'{}' is damaged, so missing shards cannot be named: run any shard again",
                  job.list.string());
    return;
  }
  spdlog::error("missing shards: {} (of {}). Run them and merge again", format_shards(job.shards),
                job.count);
  spdlog::info("the first run that they lack is {}. If that job was abandoned, delete '{}'",
               job.first_run, job.list.string());
  if (job.program_version != version()) {
    spdlog::warn(
        "version {} started that job, and this is {}: all shards that share a run need one version",
        job.program_version, version());
  }
}

int run_merge(const Arguments& arguments) {
  const StopSignals signals;
  const std::string& file = arguments.files.front();
  const MergeReport report = merge_checkpoints(file);
  spdlog::info("runs in '{}': {}, of which new: {}", file, report.stored_runs, report.added_runs);
  for (const std::string& error : report.errors) spdlog::error("{}", error);
  for (const MissingShards& job : report.missing) report_missing(job);
  if (!report.missing.empty() || !report.errors.empty()) return 1;
  if (report.unfinished_runs > 0) {
    spdlog::warn("unfinished runs: {}. Rerun the command that started them to resume",
                 report.unfinished_runs);
  }
  if (report.stored_runs > 0) return 0;
  spdlog::error("no run is finished yet: wait for the job, or rerun the command to resume");
  return 1;
}

Command make_merge_command() {
  return {.name = "merge",
          .description = "Gather into a results file what its shards have finished",
          .examples =
              "  ethmeasure sweep.toml --output sweep.h5 --shard 0/2\n"
              "  ethmeasure sweep.toml --output sweep.h5 --shard 1/2\n"
              "  ethmeasure merge sweep.h5\n",
          .files = {.help = "The shards' --output"},
          .run = run_merge};
}

const Registration registration(make_merge_command);

}  // namespace
}  // namespace ethmeasure::app
