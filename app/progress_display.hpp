#pragma once

#include <string>

#include "core/stopwatch.hpp"

namespace ethmeasure {

// Returns for example "45 s" or "2.5 h".
std::string format_seconds(double seconds);

// Shows progress on standard error: a bar on a terminal, sparse lines in a log.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(double estimated_seconds);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  // Takes the completed part of `estimated_seconds`.
  void show(double completed_seconds);
  // Erases the bar, so that a log line can be written.
  void clear();

 private:
  double total_seconds_;
  bool is_terminal_;
  bool is_drawn_ = false;
  double next_update_seconds_;
  Stopwatch stopwatch_;
};

}  // namespace ethmeasure
