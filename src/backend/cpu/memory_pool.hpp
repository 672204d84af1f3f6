#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "linalg/algebra.hpp"

namespace ethmeasure::cpu {

// Host memory, on huge pages where it is large. The blocks freed last are cached, up to a limit, so
// that a sweep does not fault the same pages in for every run.
class MemoryPool {
 public:
  Buffer allocate(std::int64_t bytes);

 private:
  struct Release {
    std::int64_t bytes;
    void operator()(std::byte* data) const;
  };
  using Block = std::unique_ptr<std::byte, Release>;

  Block acquire_block(std::int64_t bytes);
  void cache_block(Block block);
  void shrink_cache(std::int64_t bytes);

  std::mutex mutex_;         // a buffer may be freed by another thread
  std::deque<Block> cache_;  // oldest first
  std::int64_t cached_bytes_ = 0;
};

}  // namespace ethmeasure::cpu
