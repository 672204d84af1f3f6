#pragma once

#include <cstdint>
#include <vector>

#include "spectrum/shells.hpp"

namespace ethmeasure {

// One step of the walk that keeps the sum over a sliding shell.
struct ShellEvent {
  enum Kind : std::int32_t {
    kEnter,   // add the state to the running sum
    kLeave,   // subtract it
    kMeasure  // compare the state with the running sum divided by shell_size
  };
  Kind kind = kEnter;
  std::int32_t state = 0;       // the eigenstate, or the slot that holds it once a batch is made
  std::int32_t row = 0;         // with kMeasure: the row of the result
  std::int32_t shell_size = 0;  // with kMeasure
};

// Returns the events that measure every state of shells.measured, starting from an empty sum. Rows
// count from shells.measured.first. States that are alone in their shell are skipped, since their
// deviation is exactly zero.
std::vector<ShellEvent> make_shell_events(const Shells& shells);

}  // namespace ethmeasure
