#include "scheduling/allocation.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>

#include "core/sizes.hpp"
#include "scheduling/address_space.hpp"

namespace ethmeasure {
namespace {

namespace fs = std::filesystem;

// Returns 0 if the file is missing or holds "max".
double read_number(const fs::path& path, int position = 0) {
  std::ifstream file(path);
  double number = 0;
  for (int i = 0; i <= position; ++i) file >> number;
  return file ? number : 0;
}

void tighten_limit(std::optional<double>& limit, double value) {
  if (value > 0) limit = std::min(limit.value_or(value), value);  // never true of 0 / 0
}

void read_cgroup(const fs::path& directory, ResourceLimits& limits) {
  tighten_limit(limits.bytes, read_number(directory / "memory.max"));
  tighten_limit(limits.bytes, read_number(directory / "memory.limit_in_bytes"));
  tighten_limit(limits.cores,
                read_number(directory / "cpu.max") / read_number(directory / "cpu.max", 1));
  tighten_limit(limits.cores, read_number(directory / "cpu.cfs_quota_us") /
                                  read_number(directory / "cpu.cfs_period_us"));
}

// Returns the number that the variable starts with, or 0.
double read_variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtod(text, nullptr);
}

// SLURM need not enforce an allocation with a control group. The tasks of an `srun` step share the
// node's allocation equally.
ResourceLimits read_slurm_limits() {
  const double task_count = std::max(read_variable("SLURM_STEP_TASKS_PER_NODE"), 1.0);
  const double cores = read_variable("SLURM_CPUS_ON_NODE") / task_count;
  ResourceLimits limits;
  tighten_limit(limits.cores, cores);
  tighten_limit(limits.bytes, read_variable("SLURM_MEM_PER_NODE") * kMiB / task_count);
  tighten_limit(limits.bytes, read_variable("SLURM_MEM_PER_CPU") * kMiB * cores);
  return limits;
}

}  // namespace

ResourceLimits read_cgroup_limits(const fs::path& membership, const fs::path& mount) {
  ResourceLimits limits;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;  // none in version 2
  std::string group;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    fs::path directory = mount / controllers;
    read_cgroup(directory, limits);
    for (const fs::path& level : fs::path(group).relative_path())
      read_cgroup(directory /= level, limits);
  }
  return limits;
}

int get_allotted_threads() {
  const bool restarted = std::getenv(kSavedThreadsVariable) != nullptr;
  const double requested = read_variable(restarted ? kSavedThreadsVariable : "OMP_NUM_THREADS");
  const double original_default = requested >= 1 ? requested : omp_get_num_procs();
  std::optional<double> cores = restarted ? original_default : omp_get_max_threads();
  tighten_limit(cores, read_slurm_limits().cores.value_or(0));
  if (requested < 1) {
    tighten_limit(cores, read_cgroup_limits().cores.value_or(0));
    tighten_limit(cores, read_variable("SLURM_CPUS_PER_TASK"));
  }
  return static_cast<int>(std::ceil(*cores));
}

double get_allotted_bytes(double reserved_address_space) {
  std::optional<double> bytes = read_cgroup_limits().bytes;
  tighten_limit(bytes, read_slurm_limits().bytes.value_or(0));
  tighten_limit(bytes, static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                           static_cast<double>(sysconf(_SC_PAGESIZE)));
  const std::optional<double> free_bytes = get_free_address_space();
  return free_bytes ? std::clamp(*free_bytes - reserved_address_space, 0.0, *bytes) : *bytes;
}

}  // namespace ethmeasure
