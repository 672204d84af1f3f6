#include <cublas_v2.h>

#include <future>

#include "backend/blas_shape.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/cuda/libraries.hpp"

namespace ethmeasure::cuda {
namespace {

void check_blas(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw_gpu_error(action, ETHMEASURE_CUBLAS(cublasGetStatusString)(status),
                  status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED);
}

void destroy_blas(cublasHandle_t handle) { ETHMEASURE_CUBLAS(cublasDestroy)(handle); }

using Blas = Owned<cublasHandle_t, destroy_blas>;

// The first product loads cuBLAS's kernels, which takes longer than a small run's whole measure.
Blas initialize_blas(Context& context) {
  cublasHandle_t handle = nullptr;
  check_blas(ETHMEASURE_CUBLAS(cublasCreate)(&handle), "start cuBLAS");
  Blas blas(handle);
  check_blas(ETHMEASURE_CUBLAS(cublasSetStream)(handle, context.get_stream()), "start cuBLAS");
  constexpr int kSize = 4;
  constexpr int kElements = kSize * kSize;
  constexpr std::int64_t kBytes = 4 * sizeof(cuDoubleComplex) * kElements;
  const Buffer scratch = context.allocate(kBytes);
  check(cudaMemsetAsync(scratch.get(), 0, kBytes, context.get_stream()), "start cuBLAS");
  auto* matrices = reinterpret_cast<cuDoubleComplex*>(scratch.get());
  const cuDoubleComplex one{1, 0};
  check_blas(
      ETHMEASURE_CUBLAS(cublasZgemmStridedBatched)(
          handle, CUBLAS_OP_N, CUBLAS_OP_C, kSize, kSize, kSize, &one, matrices, kSize, kElements,
          matrices, kSize, kElements, &one, matrices + 2 * kElements, kSize, kElements, 2),
      "start cuBLAS");
  return blas;
}

class CudaAlgebra final : public Algebra {
 public:
  // Starting cuBLAS takes as long as a short run's other set-up, so it runs concurrently.
  explicit CudaAlgebra(Context& context)
      : context_(context),
        blas_(std::async(std::launch::async, initialize_blas, std::ref(context))) {}

  Buffer allocate(std::int64_t bytes) override { return context_.allocate(bytes); }

  void zero(std::byte* target, std::int64_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(target, 0, bytes, context_.get_stream()), "clear memory");
  }

  // A copy from pageable memory has read its source by the time it returns.
  void upload(std::byte* target, const void* source, std::int64_t bytes) override {
    copy(target, source, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* target, const std::byte* source, std::int64_t bytes) override {
    copy(target, source, bytes, cudaMemcpyDeviceToHost);
    context_.synchronize();
  }

  void multiply(const MatrixProduct& product) override {
    if (product.rows == 0 || product.columns == 0 || product.batch == 0) return;
    dispatch(product.type, [&]<class Real, bool kComplex>() {
      if constexpr (std::is_same_v<Real, double>) {
        if constexpr (kComplex)
          gemm(product, ETHMEASURE_CUBLAS(cublasZgemmStridedBatched), cuDoubleComplex{1, 0});
        if constexpr (!kComplex) gemm(product, ETHMEASURE_CUBLAS(cublasDgemmStridedBatched), 1.0);
      } else {
        if constexpr (kComplex)
          gemm(product, ETHMEASURE_CUBLAS(cublasCgemmStridedBatched), cuComplex{1, 0});
        if constexpr (!kComplex) gemm(product, ETHMEASURE_CUBLAS(cublasSgemmStridedBatched), 1.0F);
      }
    });
  }

 private:
  void copy(void* target, const void* source, std::int64_t bytes, cudaMemcpyKind kind) {
    if (bytes > 0)
      check(cudaMemcpyAsync(target, source, bytes, kind, context_.get_stream()), "copy");
  }

  template <class Gemm, class Scalar>
  void gemm(const MatrixProduct& product, Gemm routine, const Scalar one) {
    const BlasShape shape(product);
    const Scalar beta = product.accumulate ? one : Scalar{};
    const auto get_transpose = [&](Form value) {
      return value == Form::kPlain ? CUBLAS_OP_N : product.type.complex ? CUBLAS_OP_C : CUBLAS_OP_T;
    };
    const auto get_pointer = [](const MatrixView& view) {
      return reinterpret_cast<Scalar*>(view.data);
    };
    check_blas(
        routine(blas_.get().get(), get_transpose(product.left_form),
                get_transpose(product.right_form), shape.rows, shape.columns, shape.inner, &one,
                get_pointer(product.left), shape.left_stride, product.left.batch_stride,
                get_pointer(product.right), shape.right_stride, product.right.batch_stride, &beta,
                get_pointer(product.result), shape.result_stride, product.result.batch_stride,
                checked_size<int>(product.batch, "a batch of products")),
        "multiply matrices");
  }

  Context& context_;
  std::shared_future<Blas> blas_;
};

}  // namespace

std::unique_ptr<Algebra> make_algebra(Context& context) {
  return std::make_unique<CudaAlgebra>(context);
}

}  // namespace ethmeasure::cuda
