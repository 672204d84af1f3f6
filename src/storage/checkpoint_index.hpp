#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/checkpoint_file.hpp"
#include "storage/output.hpp"

namespace ethmeasure {

inline constexpr std::string_view kCheckpointExtension = ".part";

struct SavedResult : CheckpointEntry {
  std::size_t checkpoint = 0;  // the index of its file in the CheckpointIndex
};

// A snapshot of the partial results in an output's checkpoints, taken at construction.
class CheckpointIndex {
 public:
  explicit CheckpointIndex(const Output& output);

  [[nodiscard]] const std::map<std::string, std::vector<SavedResult>>& results_by_run() const {
    return results_by_run_;
  }

  // Returns the record of `result`, or logs a warning and returns nullopt if it is damaged.
  // Thread-safe.
  [[nodiscard]] std::optional<Record> read(const SavedResult& result) const;
  // Reads the partial results of `run`, and removes the damaged ones from this index.
  void verify_run(const std::string& run);

  [[nodiscard]] bool has_finished_run(const std::string& run) const;
  // Returns disjoint partial results, ascending, that cover the most work items of `requested`.
  [[nodiscard]] std::vector<SavedResult> find_best_cover(const PartialResultKey& requested) const;
  // Returns whether every work item of `requested` is saved.
  [[nodiscard]] bool covers(const PartialResultKey& requested) const;
  // Returns the key of all work items of `run`, a key of results_by_run(), if they are all saved.
  [[nodiscard]] std::optional<PartialResultKey> find_covered_run(const std::string& run) const;

  // Deletes the checkpoints whose runs are all in `stored`, the runs of the results file. With the
  // last one, also deletes all staging directories. Renames unreadable checkpoints to *.damaged.
  void remove_merged_checkpoints(const RunNames& stored) const;
  [[nodiscard]] const std::filesystem::path& get_path(const SavedResult& result) const {
    return paths_[result.checkpoint];
  }

 private:
  Output output_;
  std::vector<std::filesystem::path> paths_;
  std::vector<std::filesystem::path> unreadable_paths_;
  std::map<std::string, std::vector<SavedResult>> results_by_run_;
};

}  // namespace ethmeasure
