#include "backend/cpu/blas_threads.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <limits>
#include <semaphore>
#include <string_view>
#include <vector>

#include "backend/cpu/team.hpp"
#include "core/sizes.hpp"

// Each address is null unless the linked library defines the symbol.
extern "C" {
[[gnu::weak]] char* openblas_get_config();
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] void openblas_set_num_threads(int thread_count);
[[gnu::weak]] void* blas_memory_alloc(int position);
[[gnu::weak]] void blas_memory_free(void* buffer);
// From OpenBLAS 0.3.28: a cap on its threads, set to OpenMP's thread count at load time. No public
// function raises it.
[[gnu::weak]] extern int blas_omp_number_max;
[[gnu::weak]] int MKL_Set_Num_Threads_Local(int thread_count);
}

namespace ethmeasure::cpu {
namespace {

std::atomic<int> mapped_buffer_count = 0;

int read_max_blas_threads() {
  if (openblas_get_config == nullptr) return std::numeric_limits<int>::max();
  constexpr std::string_view kKey = "MAX_THREADS=";
  const std::string_view config = openblas_get_config();
  int thread_count = 1;  // the serial build has no such key
  if (const std::size_t offset = config.find(kKey); offset != std::string_view::npos) {
    const std::string_view digits = config.substr(offset + kKey.size());
    std::from_chars(digits.data(), digits.data() + digits.size(), thread_count);
  }
  return thread_count;
}

struct BlasLimits {
  BlasLimits() {
    if (&blas_omp_number_max != nullptr) blas_omp_number_max = max_threads;
  }

  int max_threads = read_max_blas_threads();
  std::counting_semaphore<std::numeric_limits<int>::max()> callers{max_threads};
};

BlasLimits& get_blas_limits() {
  static BlasLimits limits;
  return limits;
}

// One for each BLAS thread and each caller, less the one that was mapped at load time.
int count_buffers(int thread_count) {
  return 2 * std::min(thread_count, get_max_blas_threads()) - 1;
}

}  // namespace

BlasScope::BlasScope() : openmp_thread_count_(omp_get_max_threads()) {
  get_blas_limits().callers.acquire();
  const int thread_count = std::min(get_team_size(), get_max_blas_threads());
  omp_set_num_threads(thread_count);
  if (MKL_Set_Num_Threads_Local != nullptr) {
    mkl_thread_count_ = MKL_Set_Num_Threads_Local(thread_count);
  }
}

BlasScope::~BlasScope() {
  if (MKL_Set_Num_Threads_Local != nullptr) MKL_Set_Num_Threads_Local(mkl_thread_count_);
  omp_set_num_threads(openmp_thread_count_);
  get_blas_limits().callers.release();
}

int get_max_blas_threads() { return get_blas_limits().max_threads; }

void set_blas_pool_size(int thread_count) {
  constexpr int kPthreadBuild = 1;
  if (openblas_get_parallel != nullptr && openblas_get_parallel() == kPthreadBuild) {
    openblas_set_num_threads(thread_count);
  }
}

std::int64_t get_blas_buffer_bytes() { return blas_memory_alloc != nullptr ? 129 * kMiB : 0; }

std::int64_t get_unmapped_blas_bytes(int thread_count) {
  return std::max(count_buffers(thread_count) - mapped_buffer_count, 0) * get_blas_buffer_bytes();
}

void map_blas_buffers(int thread_count) {
  if (get_unmapped_blas_bytes(thread_count) == 0) return;
  std::vector<void*> buffers(count_buffers(thread_count));
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);  // it stays mapped, for reuse
  mapped_buffer_count = static_cast<int>(buffers.size());
}

}  // namespace ethmeasure::cpu
