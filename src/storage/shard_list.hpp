#pragma once

#include <filesystem>
#include <vector>

#include "storage/checkpoint_index.hpp"
#include "storage/merge.hpp"
#include "storage/output.hpp"

namespace ethmeasure {

// The tasks of each shard of a job, by shard index.
using ShardList = std::vector<std::vector<PartialResultKey>>;

// Writes `shards` to the checkpoint directory unless it is already there, so that a merge can name
// the missing shards.
void write_shard_list(const Output& output, const ShardList& shards);

// Returns, for each shard list, the shards whose work is in neither `stored` nor `checkpoints`.
// Deletes the lists whose runs are all in `stored`.
std::vector<MissingShards> find_missing_shards(const Output& output, const RunNames& stored,
                                               const CheckpointIndex& checkpoints);

}  // namespace ethmeasure
