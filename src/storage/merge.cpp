#include "storage/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "analysis/outputs.hpp"
#include "ethmeasure/core/error.hpp"
#include "storage/checkpoint_index.hpp"
#include "storage/merge_output.hpp"
#include "storage/results_transaction.hpp"
#include "storage/shard_list.hpp"

namespace ethmeasure {
namespace {

std::optional<Record> read_finished_run(const CheckpointIndex& checkpoints,
                                        const std::vector<SavedResult>& results) {
  for (const SavedResult& result : results) {
    if (!result.key.is_finished()) continue;
    if (auto record = checkpoints.read(result)) return record;
  }
  return {};
}

std::optional<Record> sum_partial_results(const CheckpointIndex& checkpoints,
                                          const std::vector<SavedResult>& cover,
                                          std::vector<std::string>& errors) {
  Record total;
  std::optional<std::string> error;
  std::set<std::string> files;
  for (const SavedResult& result : cover) {
    std::optional<Record> record = checkpoints.read(result);
    if (!record) return {};
    if (!error) error = merge_step(total, std::move(*record));
    files.insert(checkpoints.get_path(result).filename().string());
  }
  if (!error) error = finalize_record(total);
  if (!error) return total;
  errors.push_back(fmt::format(
      "{} failed its self-check and was not stored: {}. To recompute it, delete these checkpoints "
      "and rerun the job: {}",
      cover.front().key.run, *error, fmt::join(files, " ")));
  return {};
}

std::optional<Record> assemble_run(CheckpointIndex& checkpoints, const std::string& run,
                                   std::vector<std::string>& errors) {
  if (auto record = read_finished_run(checkpoints, checkpoints.results_by_run().at(run)))
    return record;
  checkpoints.verify_run(run);
  const std::optional<PartialResultKey> full_key = checkpoints.find_covered_run(run);
  return full_key ? sum_partial_results(checkpoints, checkpoints.find_best_cover(*full_key), errors)
                  : std::nullopt;
}

}  // namespace

MergeReport merge_checkpoints(const std::filesystem::path& results_path,
                              const RunNames& requested) {
  return merge_checkpoints(Output(results_path), requested);
}

MergeReport merge_checkpoints(const Output& output, const RunNames& requested) {
  if (is_removed(output.checkpoint_directory()) && is_removed(output.results_path())) {
    throw InputError(
        fmt::format("there is neither '{0}' nor '{0}.parts': no shard has started, or the shards "
                    "use another output",
                    output.label()));
  }
  MergeReport report;
  std::optional<CheckpointIndex> checkpoints;
  RunNames stored;
  retry_with_backoff(output, [&] {
    report = {};
    checkpoints.emplace(output);  // read first: another merge may move runs to the results
    stored = output.read_stored_runs();
    if (!requested.empty() && std::ranges::includes(stored, requested)) return true;
    std::optional<ResultsTransaction> transaction;
    for (const auto& [run, results] : checkpoints->results_by_run()) {
      if ((transaction ? transaction->runs() : stored).contains(run)) continue;
      const std::optional<Record> record = assemble_run(*checkpoints, run, report.errors);
      if (!record) continue;
      if (!transaction) transaction.emplace(output);
      transaction->add(run, *record);
      if (transaction->is_aborted()) return false;
      ++report.added_runs;
    }
    if (transaction && !transaction->commit()) return false;
    stored = output.read_stored_runs();
    return true;
  });
  report.stored_runs = std::ssize(stored);
  report.unfinished_runs = std::ranges::count_if(
      checkpoints->results_by_run(), [&](const auto& run) { return !stored.contains(run.first); });
  report.missing = find_missing_shards(output, stored, *checkpoints);
  checkpoints->remove_merged_checkpoints(stored);
  return report;
}

std::int64_t count_unmerged_runs(const std::filesystem::path& results_path) {
  const Output output(results_path);
  const CheckpointIndex checkpoints(output);
  if (checkpoints.results_by_run().empty()) return 0;
  const RunNames& stored = output.read_index().runs;
  return std::ranges::count_if(std::views::keys(checkpoints.results_by_run()),
                               [&](const std::string& run) {
                                 return !stored.contains(run) && checkpoints.find_covered_run(run);
                               });
}

std::string format_shards(const std::vector<int>& shards) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < shards.size(); first = ++last) {
    while (last + 1 < shards.size() && shards[last + 1] == shards[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", shards[first]);
    if (last > first) text += fmt::format("-{}", shards[last]);
  }
  return text;
}

}  // namespace ethmeasure
