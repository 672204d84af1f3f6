#pragma once

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {

// The build has no CUDA, or no GPU is visible. A GPU that is present but fails to start throws a
// plain ResourceError.
class NoGpuError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

}  // namespace ethmeasure
