#pragma once

#include "backend/cuda/tile_layout.cuh"

namespace ethmeasure::cuda::tile {

// The maximum number of bodies that the sites within a tile add, plus one.
inline constexpr int kBins = kPatternSites + kSites + 1;

// Each lane takes the line of one entry of its own warp.
template <class Real, bool kComplex>
__device__ void transform_lane_sites(const Exchange<Real, kComplex>& exchange, unsigned stages) {
  constexpr int kReals = Access<Real>::kReals;
  const int entry = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  if (stages == 0) return;
  __syncwarp();
#pragma unroll 1
  for (int component = 0; component < exchange.kComponents; ++component) {
    auto* line = reinterpret_cast<Access<Real>*>(exchange.get_line(entry, warp, component));
    Real v[kWarpSize];
#pragma unroll
    for (int lane = 0; lane < kWarpSize; lane += kReals) {
      const Access<Real> loaded = line[lane / kReals];
#pragma unroll
      for (int i = 0; i < kReals; ++i) v[lane + i] = loaded.real[i];
    }
    if ((stages & 1) != 0) apply_butterflies<1>(v);
    if ((stages & 2) != 0) apply_butterflies<2>(v);
    if ((stages & 4) != 0) apply_butterflies<4>(v);
    if ((stages & 8) != 0) apply_butterflies<8>(v);
    if ((stages & 16) != 0) apply_butterflies<16>(v);
#pragma unroll
    for (int lane = 0; lane < kWarpSize; lane += kReals) {
      Access<Real> stored;
#pragma unroll
      for (int i = 0; i < kReals; ++i) stored.real[i] = v[lane + i];
      line[lane / kReals] = stored;
    }
  }
}

// Transforms one entry's values over the upper sites, and adds their squares up by bodies.
template <int kStages, class Real, bool kComplex>
__device__ void square_upper_sites(const Exchange<Real, kComplex>& exchange, int entry,
                                   Real (&bins)[kUpperSites + 1]) {
  const int lane = threadIdx.x % kWarpSize;
#pragma unroll
  for (int component = 0; component < exchange.kComponents; ++component) {
    Real v[1 << kUpperSites];
#pragma unroll
    for (int i = 0; i < 1 << kUpperSites; ++i) {
      v[i] = exchange.get_line(i / kWarps * kQuadEntries + entry, i % kWarps, component)[lane];
    }
    if (kStages > 0) apply_butterflies<1>(v);
    if (kStages > 1) apply_butterflies<2>(v);
    if (kStages > 2) apply_butterflies<4>(v);
    if (kStages > 3) apply_butterflies<8>(v);
#pragma unroll
    for (int i = 0; i < 1 << kUpperSites; ++i) {
      const int output = i % (1 << kStages);
      const int bodies = output % 2 + output / 2 % 2 + output / 4 % 2 + output / 8;
      bins[bodies] = fma(v[i], v[i], bins[bodies]);
    }
  }
}

// Finishes the transform, a warp for each pattern and digit of site 1. Writes the warp's sums of
// squares by the bodies on the tile's sites, other than the flipped upper ones.
template <class Real, bool kComplex>
__device__ void sum_squares(const Exchange<Real, kComplex>& exchange, unsigned lane_stages,
                            int upper_stages, Real* warp_sums) {
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int pattern = warp / 2;
  Real bins[kUpperSites + 2] = {};
#pragma unroll 1
  for (int digit = 0; digit < 2; ++digit) {  // of site 0
    Real digit_bins[kUpperSites + 1] = {};
    const int entry = 2 * warp + digit;
    if (upper_stages == 0) square_upper_sites<0>(exchange, entry, digit_bins);
    if (upper_stages == 1) square_upper_sites<1>(exchange, entry, digit_bins);
    if (upper_stages == 2) square_upper_sites<2>(exchange, entry, digit_bins);
    if (upper_stages == 3) square_upper_sites<3>(exchange, entry, digit_bins);
    if (upper_stages == 4) square_upper_sites<4>(exchange, entry, digit_bins);
    if ((digit & ~pattern) != 0) {
#pragma unroll
      for (int bin = 0; bin <= kUpperSites; ++bin) bins[bin + 1] += digit_bins[bin];
    } else {
#pragma unroll
      for (int bin = 0; bin <= kUpperSites; ++bin) bins[bin] += digit_bins[bin];
    }
  }

  // The lines that this warp has just read serve to add up across its lanes: each lane fills its
  // column of a table by bodies, and then a pair of lanes adds up each row.
  constexpr int kReals = Access<Real>::kReals;
  constexpr int kRow = kWarpSize + kReals;
  constexpr int kHalf = kWarpSize / 2;
  static_assert(kBins * kRow <= 2 * exchange.kEntryReals);
  Real* table = exchange.get_line(2 * warp, 0, 0);
  const int bodies = __popc(pattern | (warp % 2 * 2)) + __popc(lane & lane_stages);
  __syncwarp();
#pragma unroll
  for (int bin = 0; bin < kBins; ++bin) table[bin * kRow + lane] = 0;
#pragma unroll
  for (int bin = 0; bin < kUpperSites + 2; ++bin) {
    if (bodies + bin < kBins) table[(bodies + bin) * kRow + lane] = bins[bin];
  }
  __syncwarp();
  Access<Real> sums = {};
  if (lane % kHalf < kBins) {
    const auto* row =
        reinterpret_cast<const Access<Real>*>(table + lane % kHalf * kRow + lane / kHalf * kHalf);
#pragma unroll
    for (int index = 0; index < kHalf / kReals; ++index) {
      const Access<Real> loaded = row[index];
#pragma unroll
      for (int i = 0; i < kReals; ++i) sums.real[i] += loaded.real[i];
    }
  }
  Real sum = sums.real[0];
#pragma unroll
  for (int i = 1; i < kReals; ++i) sum += sums.real[i];
  sum += __shfl_xor_sync(kFullWarpMask, sum, kHalf);
  if (lane < kBins) warp_sums[lane] = sum;
}

}  // namespace ethmeasure::cuda::tile
