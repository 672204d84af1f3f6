#include "app/run_job.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <utility>

#include "app/progress_display.hpp"
#include "app/remaining_work.hpp"
#include "app/run_tables.hpp"
#include "app/run_warnings.hpp"
#include "app/stop_signals.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"
#include "execution/background_work.hpp"
#include "scheduling/address_space.hpp"
#include "scheduling/allocation.hpp"
#include "scheduling/partition.hpp"
#include "scheduling/threads.hpp"
#include "storage/merge_output.hpp"
#include "storage/recorder.hpp"
#include "storage/results_file.hpp"
#include "storage/shard_list.hpp"

namespace ethmeasure {
namespace {

// A job with more runs prints no table for each.
constexpr std::size_t kMaxListedRuns = 32;

void print(const std::string& text) { std::fputs(text.c_str(), stdout); }

// A job from its plan to its results.
class JobRunner {
 public:
  JobRunner(const Job& job, const Machine& machine)
      : job_(job),
        output_(job.output),
        plan_(job, machine.make_size_guard()),
        shard_tasks_(partition_tasks(plan_, job.shard.value_or(Shard()).count)),
        schedule_(plan_, machine, std::move(shard_tasks_[job.shard.value_or(Shard()).index])) {
    for (const SweepPoint& point : plan_.get_job().points) warnings_.check_terms(point.spec);
    for (const RunGroup& group : plan_.get_groups()) warnings_.check_group(group);
  }

  void print_dry_run() const {
    const std::vector<TaskState> states = read_saved_work(schedule_, output_).states;
    output_.validate_undamaged();
    print(format_dry_run_table(schedule_));
    const auto has_saved_work = [](const TaskState& state) {
      // The number of blocks is known only from a saved result.
      return state.runs.size() > 1 || state.is_done() || !state.runs.front().saved.empty();
    };
    if (std::ranges::any_of(states, has_saved_work)) log_remaining_work(schedule_, states);
    warnings_.log_counts();
    try {
      for (const Task& task : schedule_.get_tasks()) schedule_.validate_memory(task);
    } catch (const ResourceError& error) {
      spdlog::warn("{}", error.what());
    }
    const double available_bytes = std::min(
        get_allotted_bytes(),
        static_cast<double>(job_.max_memory.value_or(std::numeric_limits<std::int64_t>::max())));
    if (schedule_.estimate().host_bytes > available_bytes) {
      spdlog::warn("that is more memory than the {} that the job has here",
                   format_bytes(available_bytes));
    }
  }

  void run() {
    auto [states, shard_list] = read_saved_work(schedule_, output_, list_shard_tasks());
    const auto remaining_count = std::ranges::count(states, false, &TaskState::is_done);
    check_remaining_work(schedule_, states);
    if (remaining_count > 0 || job_.shard) output_.check_writable();
    if (job_.shard) write_shard_list(output_, std::exchange(shard_list, {}));
    log_remaining_work(schedule_, states);
    if (remaining_count > 0) execute_tasks(std::move(states));
    if (job_.shard) {
      output_.validate_undamaged();
      spdlog::info("shard {}/{} is done; `ethmeasure merge` gathers the shards of '{}'",
                   job_.shard->index, job_.shard->count, output_.label());
    } else {
      const std::vector<TaskRun> runs = list_runs(schedule_, output_);
      merge_runs(runs);
      report_runs(runs);
    }
    warnings_.log_counts();
  }

 private:
  // If not, warnings are logged as the results arrive.
  [[nodiscard]] bool has_few_tasks() const {
    return !job_.shard && schedule_.get_tasks().size() <= kMaxListedRuns;
  }

  // Returns the tasks of each shard; nothing if the job is not sharded.
  [[nodiscard]] std::vector<std::span<const Task>> list_shard_tasks() const {
    if (!job_.shard) return {};
    std::vector<std::span<const Task>> shards(shard_tasks_.begin(), shard_tasks_.end());
    shards[job_.shard->index] = schedule_.get_tasks();
    return shards;
  }

  // Returns, with all collected results saved, when the work ends or a signal arrives.
  void record_results(BackgroundWork& work, Recorder& recorder, double seconds) {
    const StopSignals::Deferral deferral;
    ProgressDisplay progress(seconds);
    for (bool stopping = false; !stopping && !work.has_ended();) {
      stopping = StopSignals::get_received_signal() != 0;
      for (PartialResult& result : work.collect()) {
        if (!has_few_tasks() && result.key.work_items.first == 0) {
          warnings_.check_run(result.key.run, result.record, {}, [&] { progress.clear(); });
        }
        recorder.add(std::move(result));
      }
      recorder.save_if_due();
      progress.show(work.get_completed_seconds());
    }
    recorder.save();
  }

  void execute_tasks(std::vector<TaskState> states) {
    const double seconds = estimate_remaining_seconds(schedule_, states);
    Recorder recorder(output_, !job_.shard);
    BackgroundWork work(schedule_, std::move(states));
    record_results(work, recorder, seconds);
    if (StopSignals::get_received_signal() != 0) {
      spdlog::warn("stopped by signal {}: finished work is saved, so rerun the command to resume",
                   StopSignals::get_received_signal());
    }
    recorder.try_to_publish();
    if (StopSignals::get_received_signal() != 0 && !job_.shard) merge_checkpoints(output_);
    StopSignals::exit_if_received();
    work.rethrow_failure();
  }

  void merge_runs(const std::vector<TaskRun>& runs) const {
    RunNames requested;
    for (const TaskRun& run : runs) requested.insert(run.name);
    const MergeReport merged = merge_checkpoints(output_, requested);
    const RunNames stored = output_.read_stored_runs();
    const auto absent_count = std::ranges::count_if(
        requested, [&](const std::string& run) { return !stored.contains(run); });
    if (absent_count == 0) return;
    if (!merged.errors.empty()) {
      throw SelfCheckError(fmt::to_string(fmt::join(merged.errors, "\n")));
    }
    throw std::runtime_error(fmt::format(
        "the checkpoints of {} runs were damaged or removed meanwhile: rerun the command",
        absent_count));
  }

  void report_runs(const std::vector<TaskRun>& runs) {
    spdlog::info("results are in '{}'", output_.label());
    const bool prints_tables = runs.size() <= kMaxListedRuns;
    if (has_few_tasks()) {
      const ResultsFile results(job_.output);
      for (const auto& [task, name] : runs) {
        const Record record = results.read(name, [](std::string_view dataset) {
          return dataset.starts_with("lambda") || dataset.starts_with("witness/") ||
                 is_summarized(dataset, SummaryUse::kMeans);
        });
        warnings_.check_run(
            name, record, [&] { return plan_.get_spec(*task); }, [] { std::fflush(stdout); });
        if (!prints_tables) continue;
        print((&name == &runs.front().name ? "" : "\n") +
              format_bounds_table(plan_, *task, record));
      }
    }
    if (!prints_tables) {
      print(
          fmt::format("{} runs are stored. For their averages and bounds: ethmeasure summary {}\n",
                      runs.size(), output_.label()));
    }
    std::fflush(stdout);
  }

  const Job& job_;
  Output output_;
  Plan plan_;
  std::vector<std::vector<Task>> shard_tasks_;  // of the other shards
  Schedule schedule_;
  RunWarnings warnings_;
};

}  // namespace

int run_job(const Job& job) {
  const StopSignals signals;
  const int threads = job.threads.value_or(get_allotted_threads());
  const Machine machine =
      job.dry_run ? Machine::make_model(job, threads) : Machine::make_allotted(job);
  use_threads(job.dry_run ? fit_thread_count(threads) : machine.get_thread_count());
  JobRunner runner(job, machine);
  job.dry_run ? runner.print_dry_run() : runner.run();
  return 0;
}

}  // namespace ethmeasure
