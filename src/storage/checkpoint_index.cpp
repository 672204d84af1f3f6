#include "storage/checkpoint_index.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace ethmeasure {
namespace {

namespace fs = std::filesystem;

void warn_if_damaged(const fs::path& checkpoint) {
  if (!is_removed(checkpoint)) {
    spdlog::warn("'{}' is damaged: the work that cannot be read from it will be recomputed",
                 checkpoint.string());
  }
}

}  // namespace

CheckpointIndex::CheckpointIndex(const Output& output) : output_(output) {
  for (const fs::path& path : output.list_files(kCheckpointExtension)) {
    const auto index = read_checkpoint_index(path);
    if (!index) {
      warn_if_damaged(path);
      unreadable_paths_.push_back(path);
      continue;
    }
    for (const CheckpointEntry& entry : *index)
      results_by_run_[entry.key.run].push_back({entry, paths_.size()});
    paths_.push_back(path);
  }
}

std::optional<Record> CheckpointIndex::read(const SavedResult& result) const {
  std::optional<Record> record = read_checkpoint_record(get_path(result), result.offset);
  if (!record) warn_if_damaged(get_path(result));
  return record;
}

void CheckpointIndex::verify_run(const std::string& run) {
  const auto results = results_by_run_.find(run);
  if (results == results_by_run_.end()) return;
  std::erase_if(results->second, [&](const SavedResult& result) { return !read(result); });
}

bool CheckpointIndex::has_finished_run(const std::string& run) const {
  const auto results = results_by_run_.find(run);
  return results != results_by_run_.end() &&
         std::ranges::any_of(results->second,
                             [](const auto& result) { return result.key.is_finished(); });
}

// Weighted interval scheduling. Ranges overlap if a run was started with other threads or shards.
std::vector<SavedResult> CheckpointIndex::find_best_cover(const PartialResultKey& requested) const {
  const auto found = results_by_run_.find(requested.run);
  if (found == results_by_run_.end()) return {};
  std::vector<SavedResult> results;
  std::ranges::copy_if(found->second, std::back_inserter(results), [&](const SavedResult& result) {
    return result.key.is_compatible(requested) &&
           result.key.work_items.first >= requested.work_items.first &&
           result.key.work_items.last <= requested.work_items.last;
  });
  const auto get_end = [](const SavedResult& result) { return result.key.work_items.last; };
  std::ranges::stable_sort(results, {}, get_end);
  const auto count_before = [&](std::size_t i) -> std::size_t {
    return std::ranges::upper_bound(results, results[i].key.work_items.first, {}, get_end) -
           results.begin();
  };
  std::vector<std::int64_t> covered(results.size() + 1);  // the maximum over the first i results
  for (std::size_t i = 0; i < results.size(); ++i) {
    covered[i + 1] =
        std::max(covered[i], covered[count_before(i)] + results[i].key.work_items.size());
  }
  std::vector<SavedResult> cover;
  for (std::size_t i = results.size(); i > 0;) {
    const bool is_selected = covered[i] != covered[i - 1];
    if (is_selected) cover.push_back(results[i - 1]);
    i = is_selected ? count_before(i - 1) : i - 1;
  }
  std::ranges::reverse(cover);
  return cover;
}

bool CheckpointIndex::covers(const PartialResultKey& requested) const {
  if (has_finished_run(requested.run)) return true;
  std::int64_t covered = 0;
  for (const SavedResult& result : find_best_cover(requested))
    covered += result.key.work_items.size();
  return covered > 0 && covered == requested.work_items.size();
}

std::optional<PartialResultKey> CheckpointIndex::find_covered_run(const std::string& run) const {
  for (const SavedResult& start : results_by_run_.at(run)) {
    PartialResultKey full_key = start.key;
    full_key.work_items = {0, full_key.work_item_count};
    if (start.key.work_items.first == 0 && covers(full_key)) return full_key;
  }
  return {};
}

void CheckpointIndex::remove_merged_checkpoints(const RunNames& stored) const {
  // The process that committed the results may have been killed before it synced the directory.
  if (const auto error = sync_to_disk(output_.results_path().parent_path()))
    output_.throw_error(error);
  std::vector<bool> needed(paths_.size());
  for (const auto& [run, results] : results_by_run_) {
    if (stored.contains(run)) continue;
    for (const SavedResult& result : results) needed[result.checkpoint] = true;
  }
  std::error_code ignored;  // another process may delete the same files
  for (std::size_t checkpoint = 0; checkpoint < paths_.size(); ++checkpoint) {
    if (!needed[checkpoint]) remove(paths_[checkpoint], ignored);
  }
  for (const fs::path& path : unreadable_paths_) rename(path, path.string() + ".damaged", ignored);
  // While checkpoints remain, a staging directory may belong to a running merge.
  if (output_.list_files(kCheckpointExtension).empty())
    output_.revoke_staging_directories(kStagingExtension);
  output_.remove_directory_if_empty();
}

}  // namespace ethmeasure
