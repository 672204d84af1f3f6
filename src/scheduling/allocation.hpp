#pragma once

#include <filesystem>
#include <optional>

namespace ethmeasure {

// Holds the user's OMP_NUM_THREADS, or is empty, after limit_blas_startup() has replaced that.
inline constexpr const char* kSavedThreadsVariable = "ETHMEASURE_SAVED_OMP_NUM_THREADS";

struct ResourceLimits {
  std::optional<double> cores;
  std::optional<double> bytes;
};

// Returns the tightest limits of a process's control group and its ancestors, in version 1 or 2.
ResourceLimits read_cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                                  const std::filesystem::path& mount = "/sys/fs/cgroup");

// Returns OMP_NUM_THREADS, or else the cores that CPU affinity and the control group allow; in
// either case at most the CPUs of the SLURM task.
int get_allotted_threads();

// Returns the minimum of the physical memory, the limits of the control group and the SLURM task,
// and the free address space less reserved_address_space (in bytes).
double get_allotted_bytes(double reserved_address_space = 0);

}  // namespace ethmeasure
