#pragma once

namespace ethmeasure::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kFullWarpMask = 0xffffffffU;

// Every lane gets the sum, added in a fixed order.
__device__ inline double sum_over_warp(double value) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kFullWarpMask, value, distance);
  }
  return value;
}

}  // namespace ethmeasure::cuda
