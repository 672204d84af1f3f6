#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/scalar_type.hpp"

namespace ethmeasure {

// Memory of a back end. Only that back end may dereference the pointer.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

// A batch of column-major matrices within a buffer. Strides count elements.
struct MatrixView {
  std::byte* data = nullptr;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

enum class Form : std::uint8_t { kPlain, kAdjoint };

// result = left * right (+ result), rows x columns with `inner` summed over, `batch` times.
struct MatrixProduct {
  ScalarType type;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t inner = 0;
  std::int64_t batch = 1;
  MatrixView left;
  Form left_form = Form::kPlain;
  MatrixView right;
  Form right_form = Form::kPlain;
  MatrixView result;
  bool accumulate = false;
};

// A back end's memory and dense products. Calls take effect in order, as do those of the back
// end's kernels; only download() waits for them. Not thread-safe.
class Algebra {
 public:
  virtual ~Algebra() = default;

  // Uninitialized and aligned to 128 bytes. Pooled. Throws ResourceError.
  virtual Buffer allocate(std::int64_t bytes) = 0;
  virtual void zero(std::byte* target, std::int64_t bytes) = 0;
  // The source may be reused as soon as this returns.
  virtual void upload(std::byte* target, const void* source, std::int64_t bytes) = 0;
  virtual void download(void* target, const std::byte* source, std::int64_t bytes) = 0;
  virtual void multiply(const MatrixProduct& product) = 0;

  template <class T>
  Buffer upload_copy(std::span<const T> values) {
    const auto bytes = static_cast<std::int64_t>(values.size_bytes());
    Buffer buffer = allocate(bytes);
    upload(buffer.get(), values.data(), bytes);
    return buffer;
  }
  template <class T>
  Buffer upload_copy(const std::vector<T>& values) {
    return upload_copy(std::span<const T>(values));
  }
};

}  // namespace ethmeasure
