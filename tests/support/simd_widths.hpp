#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "ethmeasure/core/device.hpp"

namespace ethmeasure::test {

// Calls `check` at every SIMD width of this CPU, or once for the GPU. While a width is forced,
// Highway lists only that one, so the override is reset on return.
template <class Check>
void for_each_simd_width(Device device, const Check& check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
    if (device == Device::kGpu) return;
  }
}

}  // namespace ethmeasure::test
