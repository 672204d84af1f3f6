#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "config/job.hpp"

namespace ethmeasure {

// The number of array tasks, and the resources that each requests.
struct SlurmTasks {
  int count = 1;
  int cores = 1;
  std::int64_t mebibytes = 0;
  std::int64_t minutes = 0;
};

struct SlurmSite {
  std::filesystem::path program;
  std::vector<std::string> sbatch_options;  // such as "--partition=gpu" or "-A physics"
  std::vector<std::string> setup_lines;     // shell code, copied as it is
};

// Validates the job and its output, and adds margins to its estimate. Throws InputError or
// ResourceError.
SlurmTasks plan_slurm_tasks(const Job& job, int count);
// Returns the text of the batch script. Throws InputError.
std::string format_slurm_script(const Job& job, const SlurmTasks& tasks, const SlurmSite& site);

}  // namespace ethmeasure
