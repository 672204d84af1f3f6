#pragma once

#include <functional>

namespace ethmeasure {

// Receives the completed fraction of some work, about once a second or more often. It may throw to
// cancel the work.
using Progress = std::function<void(double fraction)>;

}  // namespace ethmeasure
