#pragma once

#include <chrono>

namespace ethmeasure {

// Measures the wall time since its construction.
class Stopwatch {
 public:
  [[nodiscard]] double get_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ethmeasure
