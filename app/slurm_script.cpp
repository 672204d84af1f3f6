#include "app/slurm_script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/hash.hpp"
#include "core/setting_value.hpp"

namespace ethmeasure {
namespace {

constexpr std::string_view kScript = R"sh(#!/bin/bash
{directives}
# Submit this with sbatch. To run only some tasks again: sbatch --array=3,7 THIS_FILE

# sbatch passes on the login shell's thread count, which has nothing to do with the allocation.
export OMP_NUM_THREADS=${{SLURM_CPUS_ON_NODE:?submit this script with sbatch}}
{setup}
program={program}
output={output}
tasks={tasks}
task=${{SLURM_ARRAY_TASK_ID:?submit this script with sbatch}}

"$program" /dev/stdin --output "$output" --shard "$task/$tasks"{flags} <<'END_OF_SETTINGS' &
{settings}END_OF_SETTINGS
worker=$!

# Only this shell receives the signal before the time limit. A signal also interrupts `wait`.
warned=false
trap 'warned=true; interrupted=true; kill -USR1 "$worker"' USR1
trap 'interrupted=true; kill -TERM "$worker"' TERM
interrupted=true
while $interrupted; do
  interrupted=false
  wait "$worker"
  status=$?
done
trap - TERM

if ((status != 0)); then
  # The count ends the cycle of a task that cannot save any progress within its time limit.
  if $warned && ((status > 128 && ${{SLURM_RESTART_COUNT:-0}} < 50)); then
    scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$task"
  fi
  exit "$status"
fi

# The last task to finish merges, in whichever submission that is.
finished=$output.tasks-{digest:08x}
mkdir -p "$finished" && touch "$finished/$task" || exit
for ((other = 0; other < tasks; other++)); do
  [[ -e $finished/$other ]] || exit 0
done
"$program" merge "$output" && rm -rf "$finished"
)sh";

std::string quote_for_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text)
    quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

bool is_safe_character(unsigned char character) {
  return std::isalnum(character) != 0 || std::string_view("-_.,:/%@=+").contains(character);
}

// No shell reads an #SBATCH line: sbatch has its own rules, with backslashes inside quotes.
std::string quote_for_sbatch(const std::string& text) {
  if (std::ranges::all_of(text, is_safe_character)) return text;
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + '"';
}

struct Directive {
  std::string flag;
  std::string value;

  [[nodiscard]] std::string format_line() const {
    if (value.empty()) return fmt::format("#SBATCH {}\n", flag);
    return fmt::format("#SBATCH {}{}{}\n", flag, flag.starts_with("--") ? '=' : ' ',
                       quote_for_sbatch(value));
  }

  // Returns the flag of the default directive that this one replaces. sbatch rejects, or adds up,
  // two requests for one resource.
  [[nodiscard]] std::string get_overridden_flag() const {
    if (flag.starts_with("--mem-per-")) return "--mem";
    return flag == "--cpus-per-gpu" ? "--cpus-per-task" : flag;
  }

  [[nodiscard]] bool requests_gpu() const {
    if (flag.starts_with("-G") || flag.starts_with("--gpus")) return true;
    if (flag != "--gres" && flag != "--tres-per-task") return false;
    return std::ranges::any_of(split_at(value, ','), [](std::string_view resource) {
      if (resource.starts_with("gres/") || resource.starts_with("gres:")) resource.remove_prefix(5);
      const std::string_view name = resource.substr(0, resource.find_first_of(":="));
      return name == "gpu" || name == "shard" || name == "mps";  // the last two are parts of a GPU
    });
  }
};

// sbatch obeys only the last --gres, so this joins them into one, and adds a GPU if needs_gpu is
// set and no directive requests one.
void merge_gres_directives(std::vector<Directive>& directives, bool needs_gpu) {
  std::vector<std::string> resources;
  if (needs_gpu && std::ranges::none_of(directives, &Directive::requests_gpu)) {
    resources.emplace_back("gpu:1");
  }
  const auto is_gres = [](const Directive& directive) { return directive.flag == "--gres"; };
  for (const Directive& directive : directives) {
    if (is_gres(directive) && directive.value != "none") resources.push_back(directive.value);
  }
  if (resources.empty()) return;
  std::erase_if(directives, is_gres);
  directives.push_back({"--gres", fmt::to_string(fmt::join(resources, ","))});
}

Directive read_directive(const std::string& option) {
  const std::size_t end = option.find_first_of("= ");
  Directive directive{option.substr(0, end),
                      end == std::string::npos ? "" : option.substr(end + 1)};
  if (!directive.flag.starts_with('-')) directive.flag.insert(0, "--");
  const auto is_control = [](unsigned char character) { return std::iscntrl(character) != 0; };
  if (directive.flag.find_first_not_of('-') == std::string::npos ||
      !std::ranges::all_of(directive.flag, is_safe_character) ||
      std::ranges::any_of(option, is_control) || option.contains(" -")) {
    SettingValue{"sbatch", option}.throw_error(
        "is not one sbatch option: write for example --sbatch=--partition=gpu, once for each");
  }
  return directive;
}

std::string format_directives(const Job& job, const SlurmTasks& tasks, const SlurmSite& site) {
  std::string name = job.output.stem().string();
  std::ranges::replace_if(
      name, [](unsigned char character) { return !is_safe_character(character); }, '_');
  std::vector<Directive> defaults = {
      {"--job-name", name},
      {"--array", fmt::format("0-{}", tasks.count - 1)},
      {"--nodes", "1"},
      {"--ntasks", "1"},
      {"--cpus-per-task", fmt::to_string(tasks.cores)},
      {"--mem", fmt::format("{}M", tasks.mebibytes)},
      {"--time", fmt::format("{}:{:02}:00", tasks.minutes / 60, tasks.minutes % 60)},
      {"--signal", "B:USR1@120"},
      {"--requeue", ""},
      {"--open-mode", "append"}};

  std::vector<Directive> site_directives;
  for (const std::string& option : site.sbatch_options) {
    const Directive& directive = site_directives.emplace_back(read_directive(option));
    std::erase_if(defaults, [&](const Directive& each) {
      return each.flag == directive.get_overridden_flag();
    });
  }
  merge_gres_directives(site_directives, job.gpu);
  std::string text;
  for (const Directive& directive : defaults) text += directive.format_line();
  for (const Directive& directive : site_directives) text += directive.format_line();
  return text;
}

}  // namespace

std::string format_slurm_script(const Job& job, const SlurmTasks& tasks, const SlurmSite& site) {
  std::string setup;
  for (const std::string& line : site.setup_lines) setup += line + '\n';
  std::string flags = job.gpu ? " --gpu" : "";
  if (job.max_memory) flags += fmt::format(" --max-memory {}B", *job.max_memory);
  return fmt::format(
      fmt::runtime(kScript), fmt::arg("directives", format_directives(job, tasks, site)),
      fmt::arg("setup", setup), fmt::arg("program", quote_for_shell(site.program.string())),
      fmt::arg("output", quote_for_shell(std::filesystem::absolute(job.output).string())),
      fmt::arg("tasks", tasks.count), fmt::arg("flags", flags),
      fmt::arg("settings", job.sweep_text),
      fmt::arg("digest", mix_bits(hash_text(job.sweep_text) + tasks.count) >> 32U));
}

}  // namespace ethmeasure
