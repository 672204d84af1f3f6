#include "storage/recorder.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <stdexcept>

#include "storage/checkpoint_file.hpp"
#include "storage/checkpoint_index.hpp"

namespace ethmeasure {

Recorder::Recorder(const Output& output, bool update_results) : output_(output) {
  // The transaction is only an optimization, so it must not abort a merge that may be running.
  if (update_results && output.list_files(kTransactionExtension).empty()) {
    abort_transaction_on_error([&] { transaction_.emplace(output); });
  }
}

// The work is still saved, and the final merge throws the error again if it persists.
void Recorder::abort_transaction_on_error(const std::function<void()>& operation) {
  try {
    operation();
  } catch (const std::runtime_error& error) {
    transaction_.reset();
    spdlog::warn("the job continues, but cannot update its results file now: {}", error.what());
  }
}

void Recorder::add(PartialResult result) {
  if (transaction_ && result.key.is_finished()) {
    abort_transaction_on_error([&] { transaction_->add(result.key.run, result.record); });
  }
  unsaved_bytes_ += estimate_record_bytes(result.record);
  const bool is_partial = !result.key.is_finished();
  unsaved_.push_back(std::move(result));
  if (is_partial || unsaved_bytes_ > kBufferBytes) save();
}

// The interval grows with the process's run time, so that a kill loses at most a third of its work.
void Recorder::save_if_due() {
  using namespace std::chrono_literals;
  const Clock::duration interval =
      std::clamp<Clock::duration>((last_save_ - start_) / 2, 500ms, 30'000ms);
  if (Clock::now() - last_save_ >= interval) save();
}

void Recorder::save() {
  if (unsaved_.empty()) return;
  write_checkpoint(output_, output_.make_unique_path(kCheckpointExtension), unsaved_);
  unsaved_.clear();
  unsaved_bytes_ = 0;
  last_save_ = Clock::now();
}

void Recorder::try_to_publish() {
  if (transaction_) abort_transaction_on_error([&] { static_cast<void>(transaction_->commit()); });
  transaction_.reset();
}

}  // namespace ethmeasure
