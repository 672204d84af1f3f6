#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "storage/results_file.hpp"

namespace ethmeasure {

// The unfinished shards of one job.
struct MissingShards {
  std::filesystem::path list;  // the job's shard list
  int count = 0;               // of all the job's shards; 0 if the shard list is damaged
  std::vector<int> shards;
  std::string first_run;        // the first missing run, which identifies the job
  std::string program_version;  // the version that started the job
};

struct MergeReport {
  std::int64_t added_runs = 0;
  std::int64_t stored_runs = 0;
  std::int64_t unfinished_runs = 0;  // started, but with work items missing
  std::vector<MissingShards> missing;
  std::vector<std::string> errors;  // a message for each run that failed its self-checks
};

// Adds every run that the checkpoints complete to the file `results_path`, and deletes the
// checkpoints that are then redundant. Safe while shards or other merges run. Adds nothing if
// `requested` is not empty and all its runs are already stored. Throws InputError if the file is
// damaged, and ResourceError if it is open for writing or cannot be written.
MergeReport merge_checkpoints(const std::filesystem::path& results_path,
                              const RunNames& requested = {});

// Returns the number of finished runs that are in checkpoints but not yet in the file
// `results_path`. Writes nothing. Throws ResourceError if the checkpoints cannot be read.
std::int64_t count_unmerged_runs(const std::filesystem::path& results_path);

// Formats the ascending indices `shards` in the syntax of sbatch --array, such as "1,4-7".
std::string format_shards(const std::vector<int>& shards);

}  // namespace ethmeasure
