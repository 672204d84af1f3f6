#pragma once

#include <cstdint>

#include "backend/cuda/spin_kernels.cuh"
#include "backend/cuda/warp.cuh"

// How a block holds a tile. A *quad* is the four values of psi that differ on sites 0 and 1; a quad
// of rows and a quad of columns make 16 entries. Of the nine spanned sites, five go to the lanes,
// three to the warps, and one to the two quads of each thread.
namespace ethmeasure::cuda::tile {

inline constexpr int kLaneSites = 5;
inline constexpr int kUpperSites = 4;
inline constexpr int kSites = kLaneSites + kUpperSites;
inline constexpr int kWarps = 8;
inline constexpr int kThreads = kWarps * kWarpSize;
inline constexpr int kQuad = 4;
inline constexpr int kQuadEntries = kQuad * kPatterns;
inline constexpr int kThreadEntries = 2 * kQuadEntries;
inline constexpr int kAccessBytes = 16;

struct Sites {
  // The address bit of each; zero where the lattice is too small, which repeats entries.
  std::uint32_t bit[kSites];
  unsigned lane_stages = 0;  // the lane sites that are transformed
  int upper_stages = 0;      // how many of the upper sites are; those come first
  int repeats = 0;           // the logarithm of how often each entry appears

  __device__ explicit Sites(const Tile& tile) {
    std::uint32_t remaining = tile.spanned;
#pragma unroll
    for (int site_index = 0; site_index < kSites; ++site_index) {
      const std::uint32_t unflipped = remaining & ~tile.flips;
      const std::uint32_t choice =
          site_index >= kLaneSites && unflipped != 0 ? unflipped : remaining;
      bit[site_index] = choice & -choice;  // low sites on the lanes make contiguous loads
      remaining ^= bit[site_index];
      if (bit[site_index] == 0) ++repeats;
      if ((bit[site_index] & unflipped) == 0) continue;
      if (site_index < kLaneSites) lane_stages |= 1U << site_index;
      if (site_index >= kLaneSites) ++upper_stages;
    }
  }

  [[nodiscard]] __device__ std::uint32_t get_address(unsigned index) const {
    std::uint32_t result = 0;
#pragma unroll
    for (int site_index = 0; site_index < kSites; ++site_index)
      result |= (index >> site_index & 1U) != 0 ? bit[site_index] : 0;
    return result;
  }
};

template <class Real>
struct alignas(kAccessBytes) Access {
  static constexpr int kReals = kAccessBytes / sizeof(Real);
  Real real[kReals];
};

// The deviations during the transform: a line of 32 reals, one for each lane, for
// each entry of a thread, warp and component. Entries are padded, so that neither a warp along a
// line nor a warp with a line for each lane has a bank conflict.
template <class Real, bool kComplex>
struct Exchange {
  static constexpr int kComponents = kComplex ? 2 : 1;
  static constexpr int kEntryReals = kThreads * kComponents + Access<Real>::kReals;
  static constexpr int kBytes = kThreadEntries * kEntryReals * sizeof(Real);
  Real* data;

  [[nodiscard]] __device__ Real* get_line(int entry, int warp, int component) const {
    return data + entry * kEntryReals + (warp * kComponents + component) * kWarpSize;
  }
};

}  // namespace ethmeasure::cuda::tile
