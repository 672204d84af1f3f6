#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <future>
#include <mutex>
#include <vector>

#include "execution/executor.hpp"

namespace ethmeasure {

// Runs an Executor on a thread of its own, so that the caller stays free to store its results, show
// progress and answer signals.
class BackgroundWork {
 public:
  BackgroundWork(const Schedule& schedule, std::vector<TaskState> states);
  // Stops the work at its next report, and waits for that.
  ~BackgroundWork();

  // Returns the results since the last call. Waits no longer than a tenth of a second.
  std::vector<PartialResult> collect();
  // Whether the work had ended, with or without a failure, by the last collect().
  [[nodiscard]] bool has_ended() const { return collected_end_; }
  [[nodiscard]] double get_completed_seconds() const {
    return completed_seconds_;
  }  // by the estimate
  void rethrow_failure() { work_.get(); }

 private:
  void throw_if_cancelled() const;
  void store(PartialResult result);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<PartialResult> results_;
  std::int64_t bytes_ = 0;
  bool ended_ = false;
  bool collected_end_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<double> completed_seconds_ = 0;
  std::future<void> work_;  // last, so that it is joined first
};

}  // namespace ethmeasure
