#include "scheduling/address_space.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "backend/cpu/blas_threads.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

constexpr double kArenaBytes = 64 * kMiB;  // glibc's, for every arena but the first
// Usage is rounded up to this, so that a repeated command gets the same schedule.
constexpr double kUsageGranularity = 8 * kMiB;

double get_stack_bytes() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return static_cast<double>(bytes);
}

// The planner and the executor each have a team.
double get_stack_and_arena_bytes(int thread_count) {
  return 2 * thread_count * get_stack_bytes() + (thread_count - 1) * kArenaBytes;
}

double get_thread_bytes(int thread_count) {
  return get_stack_and_arena_bytes(thread_count) +
         static_cast<double>(cpu::get_unmapped_blas_bytes(thread_count));
}

}  // namespace

std::optional<double> get_free_address_space() {
  rlimit total_limit{};
  rlimit data_limit{};
  getrlimit(RLIMIT_AS, &total_limit);
  getrlimit(RLIMIT_DATA, &data_limit);
  if (total_limit.rlim_cur == RLIM_INFINITY && data_limit.rlim_cur == RLIM_INFINITY) return {};

  double total_pages = 0;
  double data_pages = 0;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> usage(std::fopen("/proc/self/statm", "r"),
                                                              std::fclose);
  if (!usage) return 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): iostreams may not exist yet
  if (std::fscanf(usage.get(), "%lf %*f %*f %*f %*f %lf", &total_pages, &data_pages) < 2) return 0;
  const auto get_free_bytes = [](const rlimit& limit, double pages) {
    const double used_bytes = pages * static_cast<double>(sysconf(_SC_PAGESIZE));
    return static_cast<double>(limit.rlim_cur) -
           std::ceil(used_bytes / kUsageGranularity) * kUsageGranularity;
  };
  return std::max(
      std::min(get_free_bytes(total_limit, total_pages), get_free_bytes(data_limit, data_pages)),
      0.0);
}

int fit_thread_count(int max_thread_count) {
  const std::optional<double> free_bytes = get_free_address_space();
  int thread_count = max_thread_count;
  while (free_bytes && thread_count > 1 && get_thread_bytes(thread_count) > *free_bytes / 2) {
    --thread_count;
  }
  return thread_count;
}

double reserve_thread_memory(int thread_count) {
  const std::optional<double> free_bytes = get_free_address_space();
  if (!free_bytes) return 0;
  if (const double bytes = get_thread_bytes(thread_count); bytes > *free_bytes) {
    throw ResourceError(fmt::format(
        "BLAS buffers and thread stacks need {} of address space, and ulimit -v or -d leaves {}: "
        "raise the limit",
        format_bytes(bytes), format_bytes(*free_bytes)));
  }
  mallopt(M_ARENA_MAX, thread_count);
  cpu::map_blas_buffers(thread_count);
  return get_stack_and_arena_bytes(thread_count);
}

}  // namespace ethmeasure
