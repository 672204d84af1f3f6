#include "analysis/eth_measure/shell_walk.hpp"

#include <algorithm>

namespace ethmeasure {

std::vector<ShellEvent> make_shell_events(const Shells& shells) {
  std::vector<ShellEvent> events;
  const auto add_events = [&](ShellEvent::Kind kind, std::int64_t first, std::int64_t last) {
    for (std::int64_t state = first; state < last; ++state) {
      events.push_back({kind, static_cast<std::int32_t>(state)});
    }
  };
  IndexRange summed;
  for (std::int32_t row = 0; row < shells.measured.size(); ++row) {
    const IndexRange shell = shells.members[row];
    if (shell.size() == 1) continue;
    add_events(ShellEvent::kLeave, summed.first, std::min(shell.first, summed.last));
    add_events(ShellEvent::kEnter, std::max(shell.first, summed.last), shell.last);
    events.push_back({ShellEvent::kMeasure, static_cast<std::int32_t>(shells.measured.first + row),
                      row, static_cast<std::int32_t>(shell.size())});
    summed = shell;
  }
  return events;
}

}  // namespace ethmeasure
