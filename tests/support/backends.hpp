#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "backend/no_gpu_error.hpp"

namespace ethmeasure::test {

// Derive a suite from this and pass it to ETHMEASURE_TEST_ON_BOTH_BACKENDS. Its GPU tests are
// skipped only if there is no GPU; one that fails to start fails them.
class BackendTest : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    try {
      backend_ = make_backend(GetParam());
    } catch (const NoGpuError& error) {
      GTEST_SKIP() << "skipped: " << error.what();
    }
  }

  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
};

inline std::string get_device_name(const testing::TestParamInfo<Device>& info) {
  return info.param == Device::kGpu ? "gpu" : "cpu";
}

}  // namespace ethmeasure::test

#define ETHMEASURE_TEST_ON_BOTH_BACKENDS(Suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                             \
                           testing::Values(ethmeasure::Device::kCpu, ethmeasure::Device::kGpu), \
                           ethmeasure::test::get_device_name)
