#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "analysis/eth_measure/shell_walk.hpp"

namespace ethmeasure::cpu {

// The events that one pass over a tile's running sums applies.
struct TileStep {
  static constexpr int kMaxUpdates = 4;

  std::array<std::int32_t, kMaxUpdates + 1> states{};  // those that enter, leave, and are measured
  int entering = 0;
  int updates = 0;
  const ShellEvent* measured = nullptr;

  [[nodiscard]] int get_state_count() const { return updates + (measured != nullptr ? 1 : 0); }
};

// Groups the events into steps, which point into `events`.
inline std::vector<TileStep> merge_into_steps(std::span<const ShellEvent> events) {
  std::vector<TileStep> steps(1);
  for (const ShellEvent& event : events) {
    const bool measures = event.kind == ShellEvent::kMeasure;
    if (steps.back().measured != nullptr ||
        (!measures && steps.back().updates == TileStep::kMaxUpdates)) {
      steps.emplace_back();
    }
    TileStep& step = steps.back();
    step.states[step.updates] = event.state;
    if (event.kind == ShellEvent::kEnter) {
      std::swap(step.states[step.entering++], step.states[step.updates]);
    }
    if (measures) step.measured = &event;
    if (!measures) ++step.updates;
  }
  return steps;
}

}  // namespace ethmeasure::cpu
