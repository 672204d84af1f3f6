#if __has_include(<cblas.h>)
#include <cblas.h>
#else
#include <mkl_cblas.h>
#endif

#include <algorithm>
#include <cstring>

#include "backend/blas_shape.hpp"
#include "backend/cpu/blas_threads.hpp"
#include "backend/cpu/factories.hpp"
#include "backend/cpu/memory_pool.hpp"
#include "backend/cpu/team.hpp"

namespace ethmeasure::cpu {
namespace {

constexpr double kThreadedMultiplyAdds = 1e5;  // less work does not amortize starting threads

template <class Real, bool kComplex>
void multiply_one(const MatrixProduct& product, const BlasShape& shape, std::int64_t index) {
  const auto get_matrix = [&](const MatrixView& view) {
    return reinterpret_cast<Real*>(view.data + index * view.batch_stride * product.type.bytes());
  };
  const auto get_transpose = [](Form value) {
    return value == Form::kPlain ? CblasNoTrans : kComplex ? CblasConjTrans : CblasTrans;
  };
  const auto call_gemm = [&](auto gemm, auto alpha, auto beta) {
    gemm(CblasColMajor, get_transpose(product.left_form), get_transpose(product.right_form),
         shape.rows, shape.columns, shape.inner, alpha, get_matrix(product.left), shape.left_stride,
         get_matrix(product.right), shape.right_stride, beta, get_matrix(product.result),
         shape.result_stride);
  };
  const std::complex<Real> one = 1;
  const std::complex<Real> beta_value = product.accumulate ? 1 : 0;
  if constexpr (std::is_same_v<Real, double>) {
    if constexpr (kComplex) call_gemm(cblas_zgemm, &one, &beta_value);
    if constexpr (!kComplex) call_gemm(cblas_dgemm, one.real(), beta_value.real());
  } else {
    if constexpr (kComplex) call_gemm(cblas_cgemm, &one, &beta_value);
    if constexpr (!kComplex) call_gemm(cblas_sgemm, one.real(), beta_value.real());
  }
}

class CpuAlgebra final : public Algebra {
 public:
  Buffer allocate(std::int64_t bytes) override { return pool_.allocate(bytes); }

  void zero(std::byte* target, std::int64_t bytes) override {
    constexpr std::int64_t kChunkBytes = 4 * kMiB;
#pragma omp parallel for num_threads(bytes > kChunkBytes ? get_team_size() : 1)
    for (std::int64_t first = 0; first < bytes; first += kChunkBytes) {
      std::memset(target + first, 0, std::min(kChunkBytes, bytes - first));
    }
  }

  void upload(std::byte* target, const void* source, std::int64_t bytes) override {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }
  void download(void* target, const std::byte* source, std::int64_t bytes) override {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }

  void multiply(const MatrixProduct& product) override {
    if (product.rows == 0 || product.columns == 0) return;
    const BlasShape shape(product);
    // The first parallel_count products run on one thread each. BLAS parallelizes the remainder,
    // unless they are too small for that.
    const int threads = get_team_size();
    const double multiply_adds = 1.0 * shape.rows * shape.columns * shape.inner;
    const bool small = std::max(shape.rows, shape.columns) < 32 * threads;
    std::int64_t parallel_count = small ? product.batch : product.batch / threads * threads;
    if (threads == 1 || parallel_count == 1 ||
        multiply_adds * product.batch < kThreadedMultiplyAdds)
      parallel_count = 0;
    dispatch(product.type, [&]<class Real, bool kComplex>() {
      if (parallel_count > 0) {
#pragma omp parallel
        {
          const BlasScope blas_scope;
#pragma omp for schedule(guided) nowait  // a barrier would wait for threads that have no scope yet
          for (std::int64_t index = 0; index < parallel_count; ++index) {
            multiply_one<Real, kComplex>(product, shape, index);
          }
        }
      }
      const BlasScope blas_scope;
      for (std::int64_t index = parallel_count; index < product.batch; ++index) {
        multiply_one<Real, kComplex>(product, shape, index);
      }
    });
  }

 private:
  MemoryPool pool_;
};

}  // namespace

std::unique_ptr<Algebra> make_algebra() { return std::make_unique<CpuAlgebra>(); }

}  // namespace ethmeasure::cpu
