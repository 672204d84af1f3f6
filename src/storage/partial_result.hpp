#pragma once

#include <cstdint>
#include <string>

#include "core/index_range.hpp"
#include "ethmeasure/core/record.hpp"

namespace ethmeasure {

// Identifies a range of the work items into which one run is divided. The range of all
// `work_item_count` items is the finished run.
struct PartialResultKey {
  std::string run;
  IndexRange work_items;
  std::int64_t work_item_count = 0;
  std::string program_version;  // another version may divide the work differently

  [[nodiscard]] bool is_finished() const { return work_items.size() == work_item_count; }
  [[nodiscard]] bool is_compatible(const PartialResultKey& other) const {
    return run == other.run && work_item_count == other.work_item_count &&
           program_version == other.program_version;
  }
};

// The record of some steps of a run. merge_step() and finalize_record() combine them.
struct PartialResult {
  PartialResultKey key;
  Record record;
};

// Returns the approximate memory use of `record`, in bytes.
std::int64_t estimate_record_bytes(const Record& record);

}  // namespace ethmeasure
