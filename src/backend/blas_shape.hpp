#pragma once

#include <algorithm>

#include "core/sizes.hpp"
#include "linalg/algebra.hpp"

namespace ethmeasure {

// A product's sizes as the 32-bit integers that BLAS and cuBLAS take.
struct BlasShape {
  explicit BlasShape(const MatrixProduct& product)
      : rows(narrow_size(product.rows)),
        columns(narrow_size(product.columns)),
        inner(narrow_size(product.inner)),
        left_stride(narrow_stride(product.left)),
        right_stride(narrow_stride(product.right)),
        result_stride(narrow_stride(product.result)) {}

  int rows;
  int columns;
  int inner;
  int left_stride;
  int right_stride;
  int result_stride;

 private:
  static int narrow_size(std::int64_t size) { return checked_size<int>(size, "a matrix's size"); }
  static int narrow_stride(const MatrixView& view) {
    return std::max(narrow_size(view.column_stride), 1);
  }
};

}  // namespace ethmeasure
