#pragma once

#include <cstdint>
#include <vector>

#include "linalg/algebra.hpp"

namespace ethmeasure {

// Returns the buffer's address as a pointer to T, in the back end's memory.
template <class T>
T* get_data(const Buffer& buffer) {
  return reinterpret_cast<T*>(buffer.get());
}

// Copies `count` values from a back end's memory to the host.
template <class T>
std::vector<T> download_values(Algebra& algebra, const std::byte* source, std::int64_t count) {
  std::vector<T> values(count);
  if (count > 0) algebra.download(values.data(), source, count * std::int64_t{sizeof(T)});
  return values;
}

// A buffer with the type and number of its elements.
template <class T>
class BackendArray {
 public:
  BackendArray(Algebra& algebra, const std::vector<T>& values)
      : algebra_(algebra), size_(std::ssize(values)), buffer_(algebra.upload_copy(values)) {}

  [[nodiscard]] std::byte* get_bytes() const { return buffer_.get(); }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(get_bytes()); }
  [[nodiscard]] std::vector<T> download() const {
    return download_values<T>(algebra_, get_bytes(), size_);
  }

 private:
  Algebra& algebra_;
  std::int64_t size_;
  Buffer buffer_;
};

}  // namespace ethmeasure
