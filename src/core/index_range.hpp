#pragma once

#include <cstdint>

namespace ethmeasure {

// The indices first ... last - 1.
struct IndexRange {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] std::int64_t size() const { return last - first; }
  [[nodiscard]] bool contains(std::int64_t index) const { return first <= index && index < last; }
  bool operator==(const IndexRange&) const = default;
};

}  // namespace ethmeasure
