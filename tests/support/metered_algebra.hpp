#pragma once

#include <algorithm>
#include <vector>

#include "linalg/algebra.hpp"

namespace ethmeasure::test {

// Records the peak of the bytes allocated through it, and fills new memory with NaN.
class MeteredAlgebra final : public Algebra {
 public:
  explicit MeteredAlgebra(Algebra& inner) : inner_(inner) {}

  [[nodiscard]] std::int64_t get_peak_bytes() const { return peak_bytes_; }

  Buffer allocate(std::int64_t bytes) override {
    Buffer buffer = inner_.upload_copy(std::vector<unsigned char>(bytes, 0xff));
    allocated_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, allocated_bytes_);
    return {buffer.release(), [this, bytes, release = buffer.get_deleter()](std::byte* data) {
              allocated_bytes_ -= bytes;
              release(data);
            }};
  }
  void zero(std::byte* target, std::int64_t bytes) override { inner_.zero(target, bytes); }
  void upload(std::byte* target, const void* source, std::int64_t bytes) override {
    inner_.upload(target, source, bytes);
  }
  void download(void* target, const std::byte* source, std::int64_t bytes) override {
    inner_.download(target, source, bytes);
  }
  void multiply(const MatrixProduct& product) override { inner_.multiply(product); }

 private:
  Algebra& inner_;
  std::int64_t allocated_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
};

}  // namespace ethmeasure::test
