#pragma once

#include <cstddef>
#include <cstdint>

#include "analysis/eth_measure/shell_table.hpp"
#include "analysis/eth_measure/shell_walk.hpp"

namespace ethmeasure {

// Consecutive events of the shell walk, applied to rows of features. Every pointer is to the back
// end's memory.
struct ShellBatch {
  Precision precision = Precision::kDouble;
  const std::byte* rows = nullptr;
  std::int64_t width = 0;  // features in a row
  double* sums = nullptr;  // each feature's running sum, carried from batch to batch

  // Segment s consists of the chunks first_chunk[s] ... first_chunk[s + 1] - 1.
  const FeatureSegment* chunks = nullptr;
  std::int64_t chunk_count = 0;
  const std::int64_t* first_chunk = nullptr;
  std::int64_t segment_count = 0;

  const ShellEvent* events = nullptr;  // `state` indexes `rows`, and `row` indexes `results`
  std::int32_t event_count = 0;
  std::int32_t measure_count = 0;

  double* partials = nullptr;  // scratch, measure_count x chunk_count
  double* results = nullptr;   // measure_count x segment_count, row-major
};

class ShellKernel {
 public:
  virtual ~ShellKernel() = default;

  // Returns the maximum number of features in a chunk. That many take at least 1 KiB.
  [[nodiscard]] virtual std::int64_t get_chunk_width(Precision precision) const = 0;
  // Applies the events to batch.sums, and writes the squared deviations to batch.results. The order
  // of summation depends only on the chunks.
  virtual void walk(const ShellBatch& batch) = 0;
};

}  // namespace ethmeasure
