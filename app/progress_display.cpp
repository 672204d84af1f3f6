#include "app/progress_display.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace ethmeasure {
namespace {

constexpr double kFirstBarSeconds = 1;
constexpr double kBarSeconds = 0.25;
constexpr double kFirstLineSeconds = 5;
constexpr double kMaxSecondsBetweenLines = 900;
constexpr std::size_t kBarWidth = 30;
constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

std::string format_seconds(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.2g} s", std::max(seconds, 0.001));
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 72 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

ProgressDisplay::ProgressDisplay(double estimated_seconds)
    : total_seconds_(estimated_seconds),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      next_update_seconds_(is_terminal_ ? kFirstBarSeconds : kFirstLineSeconds) {}

void ProgressDisplay::show(double completed_seconds) {
  const double elapsed = stopwatch_.get_seconds();
  if (elapsed < next_update_seconds_) return;
  const double fraction = std::clamp(completed_seconds / total_seconds_, 0.0, 1.0);
  // An eigensolver reports nothing, so until the first one ends there is only the estimate.
  const double remaining_seconds =
      fraction > 0 ? elapsed * (1 - fraction) / fraction : total_seconds_ - elapsed;
  const std::string text = fraction > 0 || remaining_seconds > 0
                               ? fmt::format("{:.0f}% done, about {} left", 100 * fraction,
                                             format_seconds(remaining_seconds))
                               : "still diagonalizing";
  if (is_terminal_) {
    const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '#');
    std::fputs(fmt::format("{}[{:.<{}}] {}", kClearLine, bar, kBarWidth, text).c_str(), stderr);
    is_drawn_ = true;
  } else {
    spdlog::info("{}", text);
  }
  next_update_seconds_ =
      elapsed + (is_terminal_ ? kBarSeconds : std::min(elapsed, kMaxSecondsBetweenLines));
}

void ProgressDisplay::clear() {
  if (is_drawn_) std::fputs(kClearLine, stderr);
  is_drawn_ = false;
}

}  // namespace ethmeasure
