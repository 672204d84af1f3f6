#include "storage/shard_list.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/hash.hpp"

// A shard list is stored as a checkpoint with one record, whose text has a line for each task.
namespace ethmeasure {
namespace {

constexpr std::string_view kListExtension = ".shards";

}  // namespace

void write_shard_list(const Output& output, const ShardList& shards) {
  std::string text = fmt::format("{}\n", shards.size());
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    for (const PartialResultKey& key : shards[shard]) {
      text += fmt::format("{} {} {} {} {} {}\n", shard, key.run, key.work_items.first,
                          key.work_items.last, key.work_item_count, key.program_version);
    }
  }
  const auto path = output.get_file_path(fmt::format("{:016x}", hash_text(text)), kListExtension);
  if (read_checkpoint_record(path, 0)) return;
  PartialResult list;
  list.record.attributes["tasks"] = std::move(text);
  write_checkpoint(output, path, {&list, 1});
}

std::vector<MissingShards> find_missing_shards(const Output& output, const RunNames& stored,
                                               const CheckpointIndex& checkpoints) {
  std::vector<MissingShards> jobs;
  for (const std::filesystem::path& path : output.list_files(kListExtension)) {
    MissingShards missing{.list = path};
    const std::optional<Record> list = read_checkpoint_record(path, 0);
    if (!list) {
      if (!is_removed(path)) jobs.push_back(missing);
      continue;
    }
    std::istringstream text(list->attribute<std::string>("tasks"));
    text >> missing.count;
    bool all_stored = true;
    int shard = 0;
    PartialResultKey key;
    while (text >> shard >> key.run >> key.work_items.first >> key.work_items.last >>
               key.work_item_count &&
           std::getline(text >> std::ws, key.program_version)) {
      if (stored.contains(key.run)) continue;
      all_stored = false;
      const bool is_listed = !missing.shards.empty() && missing.shards.back() == shard;
      if (is_listed || checkpoints.covers(key)) continue;
      if (missing.shards.empty()) missing.first_run = key.run;
      missing.program_version = key.program_version;
      missing.shards.push_back(shard);
    }
    if (std::error_code ignored; all_stored) remove(path, ignored);
    if (!missing.shards.empty()) jobs.push_back(std::move(missing));
  }
  return jobs;
}

}  // namespace ethmeasure
