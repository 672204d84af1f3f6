#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/sizes.hpp"
#include "storage/partial_result.hpp"
#include "storage/results_transaction.hpp"

namespace ethmeasure {

// Buffers the partial results of one process, and writes them to checkpoints.
class Recorder {
 public:
  // The maximum size of the unsaved results in memory.
  static constexpr std::int64_t kBufferBytes = 8 * kMiB;

  // If `update_results` is true, finished runs are also added to a ResultsTransaction immediately,
  // so that the final merge does not write them while the other cores are idle.
  Recorder(const Output& output, bool update_results);

  // Saves immediately if `result` is not a finished run, or if the buffer is full.
  void add(PartialResult result);
  // Saves if the checkpoint interval, between 0.5 and 30 seconds, has elapsed.
  void save_if_due();
  // Writes the buffered results to a new checkpoint. Throws ResourceError.
  void save();
  // Commits the transaction, if there is one. On failure, the checkpoints still hold every run.
  void try_to_publish();

 private:
  using Clock = std::chrono::steady_clock;

  void abort_transaction_on_error(const std::function<void()>& operation);

  Output output_;
  std::optional<ResultsTransaction> transaction_;
  std::vector<PartialResult> unsaved_;
  std::int64_t unsaved_bytes_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_ = start_;
};

}  // namespace ethmeasure
