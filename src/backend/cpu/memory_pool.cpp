#include "backend/cpu/memory_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/sizes.hpp"

namespace ethmeasure::cpu {
namespace {

constexpr std::int64_t kAlignment = 128;
constexpr std::int64_t kHugePage = 2 * kMiB;
constexpr std::int64_t kMaxCachedBytes = 64 * kMiB;
constexpr std::int64_t kMaxIdleBytes = 12 * kMiB;  // cached while allocating, so at any peak
constexpr std::size_t kMaxCachedBlocks = 64;

// Coarse sizes let the slightly different requests of successive runs share blocks.
std::int64_t round_block_size(std::int64_t bytes) {
  const auto eighth = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes) / 8);
  const std::int64_t step = std::clamp(eighth, kAlignment, kHugePage);
  return std::max(divide_up(bytes, step) * step, kAlignment);
}

// Large blocks bypass malloc, which would retain them after they are freed.
std::byte* allocate_from_system(std::int64_t bytes) {
  if (bytes < kHugePage) return static_cast<std::byte*>(std::aligned_alloc(kAlignment, bytes));
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;
  madvise(data, bytes, MADV_HUGEPAGE);  // advisory, so a failure is harmless
  return static_cast<std::byte*>(data);
}

}  // namespace

void MemoryPool::Release::operator()(std::byte* data) const {
  if (bytes < kHugePage) {
    std::free(data);
  } else {
    munmap(data, bytes);
  }
}

Buffer MemoryPool::allocate(std::int64_t bytes) {
  Block block = acquire_block(round_block_size(bytes));
  if (!block) {
    throw ResourceError("out of memory: failed to allocate a further " +
                        format_bytes(static_cast<double>(bytes)) +
                        "; request more memory, or set max-memory to the available amount");
  }
  return {block.release(), [this, release = block.get_deleter()](std::byte* data) {
            cache_block(Block(data, release));
          }};
}

MemoryPool::Block MemoryPool::acquire_block(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::find_if(cache_.rbegin(), cache_.rend(), [&](const Block& block) {
    return block.get_deleter().bytes == bytes;
  });
  if (found == cache_.rend()) {
    shrink_cache(kMaxIdleBytes);
    return {allocate_from_system(bytes), Release{bytes}};
  }
  Block block = std::move(*found);
  cache_.erase(std::next(found).base());
  cached_bytes_ -= bytes;
  return block;
}

void MemoryPool::cache_block(Block block) {
  if (block.get_deleter().bytes > kMaxCachedBytes) return;
  const std::scoped_lock lock(mutex_);
  cached_bytes_ += block.get_deleter().bytes;
  cache_.push_back(std::move(block));
  shrink_cache(kMaxCachedBytes);
}

void MemoryPool::shrink_cache(std::int64_t bytes) {
  while (cached_bytes_ > bytes || cache_.size() > kMaxCachedBlocks) {
    cached_bytes_ -= cache_.front().get_deleter().bytes;
    cache_.pop_front();
  }
}

}  // namespace ethmeasure::cpu
