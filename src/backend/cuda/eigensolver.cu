#include <cusolverDn.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/cuda/libraries.hpp"
#include "backend/packed_eigensolver.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cuda {
namespace {

// The batched routine, and the largest dimensions that it is used for: with one matrix, and with
// more.
#if CUSOLVER_VERSION >= 11701  // CUDA 12.6.2
auto get_batched_query() { return ETHMEASURE_CUSOLVER(cusolverDnXsyevBatched_bufferSize); }
auto get_batched_solver() { return ETHMEASURE_CUSOLVER(cusolverDnXsyevBatched); }
constexpr std::int64_t kMaxSingleBatchedDimension = 512;
constexpr std::int64_t kMaxBatchedDimension = 2048;
#else
auto get_batched_query() {
  return [](auto...) { return CUSOLVER_STATUS_NOT_SUPPORTED; };
}
auto get_batched_solver() { return get_batched_query(); }
constexpr std::int64_t kMaxSingleBatchedDimension = 0;
constexpr std::int64_t kMaxBatchedDimension = 0;
#endif
// One call of it must stay below 2^31 elements and about 2^15 matrices. These bounds are far
// lower, to keep its workspace small.
constexpr std::int64_t kMatricesPerCall = 1024;
constexpr std::int64_t kBytesPerCall = 256 * kMiB;
// Every version of cuSOLVER accepts this dimension; the maximum depends on the version.
constexpr double kMaxPortableDimension = 20000;

void check_solver(cusolverStatus_t status, std::string_view action) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw_gpu_error(
      action, "cuSOLVER status " + std::to_string(status),
      status == CUSOLVER_STATUS_ALLOC_FAILED || status == CUSOLVER_STATUS_NOT_INITIALIZED);
}

__global__ void scatter_entries(const std::int64_t* position, const double* value,
                                std::int64_t count, double* dense) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) dense[position[index]] = value[index];
}

// One call of cuSOLVER.
struct Call {
  std::int64_t n = 0;
  std::int64_t batch = 1;
  bool batched = false;
  cudaDataType type = CUDA_R_64F;
  cusolverEigMode_t job = CUSOLVER_EIG_MODE_VECTOR;
  void* matrices = nullptr;
  double* values = nullptr;
  int* info = nullptr;
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
};

void destroy_handle(cusolverDnHandle_t handle) { ETHMEASURE_CUSOLVER(cusolverDnDestroy)(handle); }
void destroy_params(cusolverDnParams_t params) {
  ETHMEASURE_CUSOLVER(cusolverDnDestroyParams)(params);
}

class Solver {
 public:
  explicit Solver(cudaStream_t stream) {
    cusolverDnHandle_t handle = nullptr;
    check_solver(ETHMEASURE_CUSOLVER(cusolverDnCreate)(&handle), "start cuSOLVER");
    handle_.reset(handle);
    check_solver(ETHMEASURE_CUSOLVER(cusolverDnSetStream)(handle, stream), "start cuSOLVER");
    cusolverDnParams_t params = nullptr;
    check_solver(ETHMEASURE_CUSOLVER(cusolverDnCreateParams)(&params), "start cuSOLVER");
    params_.reset(params);
  }

  // Fills in the call's workspace sizes. False if cuSOLVER does not accept a matrix this large.
  bool query_workspace(Call& call) const {
    const auto query = [&](auto routine, auto... batch) {
      return routine(handle_.get(), params_.get(), call.job, CUBLAS_FILL_MODE_LOWER, call.n,
                     call.type, call.matrices, call.n, CUDA_R_64F, call.values, call.type,
                     &call.device_bytes, &call.host_bytes, batch...);
    };
    const cusolverStatus_t status = call.batched
                                        ? query(get_batched_query(), call.batch)
                                        : query(ETHMEASURE_CUSOLVER(cusolverDnXsyevd_bufferSize));
    if (status == CUSOLVER_STATUS_INVALID_VALUE && call.n > kMaxPortableDimension) return false;
    check_solver(status, "size the eigensolver's workspace");
    return true;
  }

  void run(const Call& call, void* device_work, void* host_work) const {
    const auto start = [&](auto routine, auto... batch) {
      return routine(handle_.get(), params_.get(), call.job, CUBLAS_FILL_MODE_LOWER, call.n,
                     call.type, call.matrices, call.n, CUDA_R_64F, call.values, call.type,
                     device_work, call.device_bytes, host_work, call.host_bytes, call.info,
                     batch...);
    };
    check_solver(call.batched ? start(get_batched_solver(), call.batch)
                              : start(ETHMEASURE_CUSOLVER(cusolverDnXsyevd)),
                 "diagonalize");
  }

 private:
  Owned<cusolverDnHandle_t, destroy_handle> handle_;
  Owned<cusolverDnParams_t, destroy_params> params_;
};

cudaDataType get_data_type(bool complex) { return complex ? CUDA_C_64F : CUDA_R_64F; }

class CudaEigensolver final : public PackedEigensolver {
 public:
  CudaEigensolver(Context& context, Algebra& algebra)
      : PackedEigensolver(algebra), context_(context) {}

  std::vector<double> solve_dense(std::byte* matrices, std::int64_t dimension, std::int64_t batch,
                                  bool complex, bool compute_vectors) override {
    std::vector<double> values(dimension * batch);
    if (values.empty()) return values;
    std::vector<int> info(batch);
    const Buffer device_values = get_algebra().allocate(std::ssize(values) * sizeof(double));
    const Buffer device_info = get_algebra().upload_copy(info);

    const std::int64_t matrix_bytes = dimension * dimension * ScalarType{complex}.bytes();
    const bool batched =
        dimension <= (batch > 1 ? kMaxBatchedDimension : kMaxSingleBatchedDimension);
    const std::int64_t step =
        batched ? std::min(kBytesPerCall / matrix_bytes, kMatricesPerCall) : 1;
    for (std::int64_t first = 0; first < batch; first += step) {
      run({.n = dimension,
           .batch = std::min(step, batch - first),
           .batched = batched,
           .type = get_data_type(complex),
           .job = compute_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
           .matrices = matrices + first * matrix_bytes,
           .values = reinterpret_cast<double*>(device_values.get()) + first * dimension,
           .info = reinterpret_cast<int*>(device_info.get()) + first});
    }
    get_algebra().download(info.data(), device_info.get(), batch * sizeof(int));
    get_algebra().download(values.data(), device_values.get(), std::ssize(values) * sizeof(double));
    check_solved(info, values);
    return values;
  }

  // Infinite for a matrix that this cuSOLVER does not accept.
  [[nodiscard]] double get_required_bytes(double dimension, bool complex) const override {
    const double estimate = estimate_gpu_solver_bytes(dimension, complex);
    if (dimension <= kMaxPortableDimension || estimate > context_.get_properties().totalGlobalMem)
      return estimate;
    Call call{.n = static_cast<std::int64_t>(dimension), .type = get_data_type(complex)};
    const double matrix = dimension * dimension * static_cast<double>(ScalarType{complex}.bytes());
    return get_solver().query_workspace(call) ? matrix + static_cast<double>(call.device_bytes)
                                              : std::numeric_limits<double>::infinity();
  }

 private:
  void run(Call call) {
    if (!get_solver().query_workspace(call)) {
      throw ResourceError("this cuSOLVER cannot diagonalize a matrix of dimension " +
                          std::to_string(call.n) + ": use a newer CUDA, or leave out --gpu");
    }
    const auto work_bytes = static_cast<std::int64_t>(call.device_bytes);
    const Buffer device_work = get_algebra().allocate(work_bytes);
    // In cuSOLVER 11.7.1, XsyevBatched returns wrong complex eigenvectors from a dirty workspace.
    if (call.batched) get_algebra().zero(device_work.get(), work_bytes);
    std::vector<std::byte> host_work(call.host_bytes);
    get_solver().run(call, device_work.get(), host_work.data());
    context_.synchronize();  // host_work must outlive the work
  }

  void scatter(const DenseEntries& entries, double* dense) override {
    constexpr int kThreads = 256;
    const std::int64_t count = std::ssize(entries.value);
    if (count == 0) return;
    const Buffer position = get_algebra().upload_copy(entries.position);
    const Buffer value = get_algebra().upload_copy(entries.value);
    scatter_entries<<<divide_up(count, kThreads), kThreads, 0, context_.get_stream()>>>(
        reinterpret_cast<const std::int64_t*>(position.get()),
        reinterpret_cast<const double*>(value.get()), count, dense);
    check_launch("fill a matrix");
  }

  // Created on first use, since that takes a noticeable fraction of a short run.
  const Solver& get_solver() const {
    if (!solver_) solver_.emplace(context_.get_stream());
    return *solver_;
  }

  Context& context_;
  mutable std::optional<Solver> solver_;
};

}  // namespace

std::unique_ptr<Eigensolver> make_eigensolver(Context& context, Algebra& algebra) {
  return std::make_unique<CudaEigensolver>(context, algebra);
}

}  // namespace ethmeasure::cuda
