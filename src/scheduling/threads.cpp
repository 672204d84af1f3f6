#include "scheduling/threads.hpp"

#include <omp.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "backend/cpu/blas_threads.hpp"

namespace ethmeasure {

void use_threads(int threads) {
  omp_set_dynamic(0);
  omp_set_num_threads(threads);
  cpu::set_blas_pool_size(threads);
}

void parallel_for(std::int64_t count, const std::function<void(std::int64_t, int)>& work) {
  std::atomic<std::int64_t> next_index = 0;
  std::atomic<std::int64_t> failed_index = count;
  std::exception_ptr failure;
  std::mutex mutex;
  cpu::set_blas_pool_size(1);
#pragma omp parallel if (count > 1)
  {
    omp_set_num_threads(1);
    for (std::int64_t index = next_index++; index < failed_index; index = next_index++) {
      try {
        work(index, omp_get_thread_num());
      } catch (...) {  // an exception must not leave the parallel region
        const std::scoped_lock lock(mutex);
        if (index > failed_index) continue;
        failed_index = index;
        failure = std::current_exception();
      }
    }
  }
  cpu::set_blas_pool_size(omp_get_max_threads());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ethmeasure
