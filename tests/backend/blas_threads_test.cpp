#include "backend/cpu/blas_threads.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "backend/backend.hpp"

extern "C" [[gnu::weak]] int openblas_get_num_threads();

// LLVM's OpenMP runtime leaks some of its own state when a team grows from 64 to 256 threads.
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so"; }

namespace ethmeasure::test {
namespace {

class BlasThreads : public testing::Test {
 protected:
  void SetUp() override {
    if (openblas_get_num_threads == nullptr) GTEST_SKIP() << "skipped: the BLAS is not OpenBLAS";
  }
  void TearDown() override { omp_set_num_threads(initial_thread_count); }

  // Multiplies `batch` pairs of matrices of ones, and checks the products.
  static void multiply_matrices(std::int64_t dimension, std::int64_t batch) {
    std::vector<double> ones(dimension * dimension, 1);
    std::vector<double> products(ones.size() * batch);
    const MatrixView factor{reinterpret_cast<std::byte*>(ones.data()), dimension};
    make_backend(Device::kCpu)
        ->get_algebra()
        .multiply({.rows = dimension,
                   .columns = dimension,
                   .inner = dimension,
                   .batch = batch,
                   .left = factor,
                   .right = factor,
                   .result = {reinterpret_cast<std::byte*>(products.data()), dimension,
                              std::ssize(ones)}});
    EXPECT_EQ(std::ranges::count(products, dimension), std::ssize(products));
  }

  const int initial_thread_count = omp_get_max_threads();
};

TEST_F(BlasThreads, ExceedTheThreadCountOfLoadTime) {
  omp_set_num_threads(initial_thread_count + 1);
  multiply_matrices(400, 1);
  EXPECT_EQ(openblas_get_num_threads(),
            std::min(initial_thread_count + 1, cpu::get_max_blas_threads()));
}

TEST_F(BlasThreads, PreserveATeamThatIsLargerThanTheirLimit) {
  omp_set_num_threads(256);
  multiply_matrices(400, 1);
  multiply_matrices(128, 512);
  EXPECT_EQ(omp_get_max_threads(), 256);
}

TEST_F(BlasThreads, LimitTheConcurrentCallers) {
  std::atomic<int> caller_count = 0;
#pragma omp parallel num_threads(cpu::get_max_blas_threads() + 32)
  {
    const cpu::BlasScope blas_scope;
    EXPECT_LE(++caller_count, cpu::get_max_blas_threads());
    std::this_thread::sleep_for(std::chrono::milliseconds(200));  // so that the scopes overlap
    --caller_count;
  }
}

}  // namespace
}  // namespace ethmeasure::test
