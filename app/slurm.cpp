#include <filesystem>
#include <iostream>

#include "app/job_arguments.hpp"
#include "app/slurm_script.hpp"
#include "core/setting_value.hpp"

namespace ethmeasure::app {
namespace {

int print_script(Arguments arguments) {
  const SettingValue tasks{"tasks", arguments.get_value_or("tasks", "1")};
  const SlurmSite site{.program = std::filesystem::read_symlink("/proc/self/exe"),
                       .sbatch_options = arguments.flags["sbatch"],
                       .setup_lines = arguments.flags["setup"]};
  const auto count = static_cast<int>(tasks.parse_integer(1, kMaxShards));
  const Job job = read_job_arguments(arguments);
  std::cout << format_slurm_script(job, plan_slurm_tasks(job, count), site);
  return 0;
}

Command make_slurm_command() {
  std::vector<Option> options = {
      {"tasks", "INT", "The number of array tasks [1]"},
      {"sbatch", "OPTION", "One of the site's sbatch options, which overrides ours; repeatable",
       true},
      {"setup", "LINE", "A shell line that each task runs first; repeatable", true}};
  for (const Option& option : make_setting_options()) {
    if (option.name != "shard" && option.name != "dry-run") options.push_back(option);
  }
  return {
      .name = "slurm",
      .description =
          "Print a SLURM array script for a job\n"
          "It requests memory and time from the estimate, and merges when all tasks are done.",
      .examples =
          R"(  ethmeasure slurm sweep.toml --tasks 16 --output sweep.h5 > sweep.sh && sbatch sweep.sh
  ethmeasure slurm --L 18 --gpu --tasks 4 --sbatch=--partition=gpu --setup "module load cuda"
  sbatch --array=3,7 sweep.sh    # those two tasks again)",
      .files = make_file_arguments(),
      .options = options,
      .run = print_script};
}

const Registration registration(make_slurm_command);

}  // namespace
}  // namespace ethmeasure::app
