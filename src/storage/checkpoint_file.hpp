#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "storage/output.hpp"
#include "storage/partial_result.hpp"

// A checkpoint is an immutable file of partial results. It is not HDF5, because it must be cheap to
// write and any damage must be detectable: each record, and the index at the end, has a checksum.
namespace ethmeasure {

struct CheckpointEntry {
  PartialResultKey key;
  std::int64_t offset = 0;  // of the record in the file, in bytes
};

// Writes `results` to the checkpoint `path`, atomically and durably. Throws ResourceError.
void write_checkpoint(const Output& output, const std::filesystem::path& path,
                      std::span<const PartialResult> results);

// Return the index of the checkpoint `path`, or its record at the byte `offset`. Return nullopt if
// the checkpoint is damaged, or a merge has deleted it.
std::optional<std::vector<CheckpointEntry>> read_checkpoint_index(
    const std::filesystem::path& path);
std::optional<Record> read_checkpoint_record(const std::filesystem::path& path,
                                             std::int64_t offset);

}  // namespace ethmeasure
