#include "execution/background_work.hpp"

#include <stdexcept>
#include <utility>

#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

constexpr std::chrono::milliseconds kMaxWait(100);
// Small runs are stored a few dozen at a time, while the code that does it is in the cache.
constexpr std::int64_t kNotifyBytes = 512 * kKiB;
constexpr std::int64_t kMaxQueuedBytes = 2 * kMiB;

}  // namespace

BackgroundWork::BackgroundWork(const Schedule& schedule, std::vector<TaskState> states) {
  const WorkSink sink{.store = [this](PartialResult result) { store(std::move(result)); },
                      .advance =
                          [this](double seconds) {
                            throw_if_cancelled();
                            completed_seconds_ += seconds;
                          }};
  Executor executor(schedule, std::move(states), sink, schedule.get_step_flops());
  work_ = std::async(std::launch::async, [this, executor = std::move(executor)]() mutable {
    const std::shared_ptr<void> notify_end(nullptr, [this](void*) {
      const std::scoped_lock lock(mutex_);
      ended_ = true;
      changed_.notify_all();
    });
    executor.run();
  });
}

BackgroundWork::~BackgroundWork() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  changed_.notify_all();
}

std::vector<PartialResult> BackgroundWork::collect() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kMaxWait, [&] { return ended_ || bytes_ >= kNotifyBytes; });
  collected_end_ = ended_;
  bytes_ = 0;
  changed_.notify_all();
  return std::exchange(results_, {});
}

void BackgroundWork::throw_if_cancelled() const {
  if (cancelled_) throw std::runtime_error("the work was cancelled");
}

void BackgroundWork::store(PartialResult result) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return cancelled_ || bytes_ < kMaxQueuedBytes; });
  throw_if_cancelled();
  bytes_ += estimate_record_bytes(result.record);
  results_.push_back(std::move(result));
  if (bytes_ >= kNotifyBytes) changed_.notify_all();
}

}  // namespace ethmeasure
