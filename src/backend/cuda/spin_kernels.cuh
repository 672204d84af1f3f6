#pragma once

#include "analysis/eth_measure/spin_kernels.hpp"
#include "backend/cuda/context.hpp"

namespace ethmeasure::cuda {

// A real or complex number that is loaded and stored in one access.
template <class Real, bool kComplex>
struct alignas(sizeof(Real) * (kComplex ? 2 : 1)) Value {
  static constexpr int kComponents = kComplex ? 2 : 1;
  Real component[kComponents];

  // Adds row * conj(column).
  __device__ void add_product(const Value& row, const Value& column) {
    component[0] = fma(row.component[0], column.component[0], component[0]);
    if constexpr (kComplex) {
      component[0] = fma(row.component[1], column.component[1], component[0]);
      component[1] = fma(-row.component[0], column.component[1],
                         fma(row.component[1], column.component[0], component[1]));
    }
  }

  __device__ void add_scaled(Real factor, const Value& other) {
#pragma unroll
    for (int c = 0; c < kComponents; ++c)
      component[c] = fma(factor, other.component[c], component[c]);
  }

  [[nodiscard]] __device__ Value multiply_by(Real factor) const {
    Value result;
#pragma unroll
    for (int c = 0; c < kComponents; ++c) result.component[c] = factor * component[c];
    return result;
  }
};

// One stage of a Walsh-Hadamard transform, between the values kBit apart. Both results take their
// operands' registers, so that a stage that is skipped at run time costs no moves.
template <int kBit, class Real, int kCount>
__device__ void apply_butterflies(Real (&v)[kCount]) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if ((i & kBit) != 0) continue;
    v[i] += v[i + kBit];
    v[i + kBit] = fma(Real{-2}, v[i + kBit], v[i]);
  }
}

// Both take eigenvectors that are already expanded, each as an array of Values.
void launch_tile_walk(const TileBatch& batch, const Context& context);
void launch_coefficients(const CoefficientBatch& batch, const Context& context);

std::optional<TileShape> choose_tile_shape(const cudaDeviceProp& properties, ScalarType type);

}  // namespace ethmeasure::cuda
