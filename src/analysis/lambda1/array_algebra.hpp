#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "analysis/kernel_set.hpp"
#include "analysis/lambda1/kernels.hpp"
#include "linalg/algebra.hpp"

namespace ethmeasure::lambda1 {

// Real numbers in a back end's memory. A complex number takes two.
class Array {
 public:
  Array() = default;
  // Uninitialized.
  Array(Algebra& algebra, std::int64_t size) : buffer_(algebra.allocate(8 * size)) {}

  [[nodiscard]] double* data() const { return reinterpret_cast<double*>(buffer_.get()); }

 private:
  Buffer buffer_;
};

inline std::byte* as_bytes(const double* data) {
  return reinterpret_cast<std::byte*>(const_cast<double*>(data));  // NOLINT(*-const-cast)
}

// Sets `length` numbers of `target`, which may be one of the sources, to the sum of the terms.
void combine_arrays(const KernelSet& kernels, double* target, std::int64_t length,
                    std::initializer_list<Combination::Term> terms);

// Multiplies each of the consecutive segments of `length` numbers by its factor.
void scale_segments(const KernelSet& kernels, double* target, const double* source,
                    std::int64_t length, const std::vector<double>& factors);

// Returns the dot product of each of the products.count pairs of arrays.
std::vector<double> compute_dot_products(const KernelSet& kernels, const DotProducts& products);

inline double compute_dot_product(const KernelSet& kernels, const double* left, const double* right,
                                  std::int64_t length) {
  return compute_dot_products(kernels, {left, right, length}).front();
}

}  // namespace ethmeasure::lambda1
