#include "backend/cuda/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "backend/no_gpu_error.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cuda {
namespace {

void require_gpu() {
  int gpu_count = 0;
  cudaError_t status = cudaGetDeviceCount(&gpu_count);
  if (status == cudaSuccess && gpu_count > 0) return;
  if (status == cudaSuccess) status = cudaErrorNoDevice;
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);  // stays zero if there is no driver
  std::string cause = cudaGetErrorString(status);
  if (driver_version == 0) {
    cause = "no NVIDIA driver is installed";
  } else if (status == cudaErrorInsufficientDriver) {
    cause = fmt::format("the driver supports CUDA {}, and this build needs CUDA {}",
                        driver_version / 1000, CUDART_VERSION / 1000);
  }
  const std::string message = fmt::format(
      "--gpu needs a usable GPU, and this machine has none ({}): run where one is "
      "allotted and visible in CUDA_VISIBLE_DEVICES, or leave out --gpu",
      cause);
  const bool has_driver = driver_version != 0 || std::filesystem::exists("/dev/nvidiactl");
  if (status == cudaErrorNoDevice || !has_driver) throw NoGpuError(message);
  throw ResourceError(message);
}

std::int64_t query_free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "report its memory");
  return static_cast<std::int64_t>(free);
}

}  // namespace

Context::Context() {
  require_gpu();
  check(cudaSetDevice(0), "start");
  check(cudaGetDeviceProperties(&properties_, 0), "report its properties");
  initial_free_bytes_ = query_free_bytes();

  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  stream_.reset(stream);

  cudaMemPoolProps settings{};
  settings.allocType = cudaMemAllocationTypePinned;
  settings.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &settings), "make a memory pool");
  pool_.reset(pool);
  std::uint64_t release_threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &release_threshold),
        "set up its memory pool");
}

Context::~Context() { cudaStreamSynchronize(get_stream()); }

Buffer Context::allocate(std::int64_t bytes) {
  void* data = nullptr;
  const auto try_allocate = [&] {
    if (std::cmp_greater(bytes, properties_.totalGlobalMem)) return cudaErrorMemoryAllocation;
    return cudaMallocFromPoolAsync(&data, std::max<std::int64_t>(bytes, 1), pool_.get(),
                                   get_stream());
  };
  cudaError_t status = try_allocate();
  if (status == cudaErrorMemoryAllocation) {  // the pool may hold enough memory, but fragmented
    cudaGetLastError();
    synchronize();
    check(cudaMemPoolTrimTo(pool_.get(), 0), "release memory");
    status = try_allocate();
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw ResourceError(fmt::format(
        "out of GPU memory: a further {} is needed, and the {} has {} free; use a GPU that is "
        "larger or not shared, lower max-memory, or leave out --gpu",
        format_bytes(static_cast<double>(bytes)), static_cast<const char*>(properties_.name),
        format_bytes(static_cast<double>(query_free_bytes()))));
  }
  check(status, "allocate memory");
  // A failure to free is one that the next checked call reports too.
  return {static_cast<std::byte*>(data),
          [stream = get_stream()](std::byte* pointer) { cudaFreeAsync(pointer, stream); }};
}

void Context::synchronize() const { check(cudaStreamSynchronize(get_stream()), "finish its work"); }

}  // namespace ethmeasure::cuda
