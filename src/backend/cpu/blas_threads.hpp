#pragma once

#include <cstdint>

namespace ethmeasure::cpu {

// Must be alive around every call of BLAS or LAPACK, and must not be nested. The call then runs on
// min(get_team_size(), get_max_blas_threads()) threads, whatever the environment says. The
// constructor blocks while get_max_blas_threads() other scopes exist, since more callers can crash
// OpenBLAS.
class BlasScope {
 public:
  BlasScope();
  BlasScope(const BlasScope&) = delete;
  BlasScope& operator=(const BlasScope&) = delete;
  ~BlasScope();

 private:
  int openmp_thread_count_;
  int mkl_thread_count_ = 0;
};

// Returns OpenBLAS's MAX_THREADS, or the largest int for MKL.
int get_max_blas_threads();

// Sizes the thread pool of OpenBLAS's pthread build. The other builds follow OpenMP.
void set_blas_pool_size(int thread_count);

// Returns an upper bound on the size of one OpenBLAS work buffer, or 0 for MKL. OpenBLAS maps one
// for each of its threads, also when it is loaded, and one for each concurrent caller. It retries a
// failed mapping forever. This function is safe to call before any static initializer has run.
std::int64_t get_blas_buffer_bytes();

// Returns the address space that map_blas_buffers(thread_count) would add to the process.
std::int64_t get_unmapped_blas_bytes(int thread_count);

// Makes OpenBLAS map now all the buffers that a team of thread_count threads can need.
void map_blas_buffers(int thread_count);

}  // namespace ethmeasure::cpu
