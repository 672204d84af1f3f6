#pragma once

#include <cuda_pipeline.h>

#include "backend/cuda/tile_layout.cuh"

namespace ethmeasure::cuda::tile {

struct EventList {
  int count;
  ShellEvent events[kMaxExpandedStates];
};

// Streams a warp's quads from the L2 cache into a ring in shared memory, `depth` loads ahead of
// their use: by event, then by the thread's two quads, then by the digits of the folded sites.
template <class Real, bool kComplex>
class Loader {
  using Number = Value<Real, kComplex>;
  static constexpr int kChunks = kQuad * sizeof(Number) / kAccessBytes;  // of a quad
  static constexpr int kCopyBytes = kWarpSize * kAccessBytes;
  static constexpr int kSideBytes = kChunks * kCopyBytes;  // a warp's rows, or columns

 public:
  static constexpr int kMaxDepth = 3;
  static constexpr int kBytesPerDepth = kWarps * 2 * kSideBytes;

  using Quad = Number[kQuad];

  __device__ Loader(const Number* vectors, std::int64_t stride, const EventList& list,
                    const Tile& tile, const Sites& sites, char* ring, int depth)
      : vectors_(vectors),
        stride_(stride),
        list_(list),
        flips_(tile.flips),
        folded_(tile.folded),
        second_quad_(sites.bit[kSites - 1]),
        ring_(ring),
        ring_bytes_(depth * kBytesPerDepth) {
    const unsigned lane = threadIdx.x % kWarpSize;
    const unsigned warp = threadIdx.x / kWarpSize;
    // Consecutive lanes copy the chunks of one quad, so that each request is for whole sectors.
    row_ = tile.row | sites.get_address(warp * kWarpSize + lane / kChunks) |
           lane % kChunks * (kQuad / kChunks);
#pragma unroll
    for (int i = 0; i < kChunks; ++i) copy_step_[i] = sites.get_address(i * kWarpSize / kChunks);
    write_offset_ =
        make_opaque(warp * 2 * kSideBytes + get_swizzled_offset(lane / kChunks, lane % kChunks));
    read_offset_ = make_opaque(warp * 2 * kSideBytes + get_swizzled_offset(lane, 0));
    for (int slot = 0; slot < ring_bytes_; slot += kBytesPerDepth) request_quads(slot);
  }

  __device__ void load_next(Quad& rows, Quad& columns) {
    if (ring_bytes_ == kMaxDepth * kBytesPerDepth) {
      __pipeline_wait_prior(kMaxDepth - 1);
    } else {
      __pipeline_wait_prior(0);
    }
    __syncwarp();
    read_quad(rows, ring_ + slot_);
    read_quad(columns, ring_ + slot_ + kSideBytes);
    __syncwarp();
    request_quads(slot_);
    slot_ = slot_ + kBytesPerDepth == ring_bytes_ ? 0 : slot_ + kBytesPerDepth;
  }

 private:
  // Swizzled so that eight lanes that read the same chunk of their quads use different banks.
  __device__ static unsigned get_swizzled_offset(unsigned quad, unsigned chunk) {
    return (quad * kChunks + (chunk ^ (quad * kChunks / 8 % kChunks))) * kAccessBytes;
  }

  // These keep the compiler from recomputing an address for every copy.
  __device__ static unsigned make_opaque(unsigned value) {
    asm("" : "+r"(value));
    return value;
  }
  __device__ static const Number* get_element(const Number* vector, std::uint32_t address) {
    const Number* result;
    asm("mad.wide.u32 %0, %1, %2, %3;"
        : "=l"(result)
        : "r"(address), "n"(sizeof(Number)), "l"(vector));
    return result;
  }

  __device__ void read_quad(Quad& quad, const char* side) const {
#pragma unroll
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      const auto access =
          *reinterpret_cast<const Access<Real>*>(side + (read_offset_ ^ chunk * kAccessBytes));
#pragma unroll
      for (int i = 0; i < access.kReals; ++i) {
        const int real = chunk * access.kReals + i;
        quad[real / Number::kComponents].component[real % Number::kComponents] = access.real[i];
      }
    }
  }

  __device__ void request_quads(int slot) {
    if (next_request_ < 2U * list_.count) {
      const Number* psi = vectors_ + list_.events[next_request_ / 2].state * stride_;
      const std::uint32_t row = row_ | fold_;
      char* target = ring_ + slot + write_offset_;
#pragma unroll
      for (int i = 0; i < kChunks; ++i) {
        const std::uint32_t address = row | copy_step_[i];
        __pipeline_memcpy_async(target + i * kCopyBytes, get_element(psi, address), kAccessBytes);
        __pipeline_memcpy_async(target + i * kCopyBytes + kSideBytes,
                                get_element(psi, address ^ flips_), kAccessBytes);
      }
      fold_ = get_next_subset(fold_, folded_);
      if (fold_ == 0) {
        ++next_request_;
        row_ ^= second_quad_;
      }
    }
    __pipeline_commit();
  }

  const Number* vectors_;
  std::int64_t stride_;
  const EventList& list_;
  std::uint32_t flips_;
  std::uint32_t folded_;
  std::uint32_t second_quad_;
  std::uint32_t row_;
  std::uint32_t copy_step_[kChunks];
  char* ring_;
  int ring_bytes_;
  unsigned write_offset_;
  unsigned read_offset_;
  int slot_ = 0;               // in bytes
  unsigned next_request_ = 0;  // twice the event that is requested next, plus the quad
  std::uint32_t fold_ = 0;
};

}  // namespace ethmeasure::cuda::tile
