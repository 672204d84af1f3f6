#include "execution/executor.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "execution/run_analysis.hpp"
#include "scheduling/steps.hpp"
#include "scheduling/threads.hpp"

namespace ethmeasure {
namespace {

// Turns the completed fraction of some work, estimated at `seconds`, into calls of sink.advance.
Progress make_progress(const WorkSink& sink, double seconds) {
  return [&sink, seconds, reported = 0.0](double fraction) mutable {
    sink.advance(seconds * (fraction - std::exchange(reported, fraction)));
  };
}

// Calls work(index, thread) for each index. A single call keeps the whole OpenMP team.
void for_each_index(std::size_t count, const std::function<void(std::int64_t, int)>& work) {
  count == 1 ? work(0, 0) : parallel_for(static_cast<std::int64_t>(count), work);
}

// One task on its way through the pipeline.
struct TaskWork {
  struct Run {
    RunAnalysis analysis;
    std::vector<IndexRange> steps;  // those that are not saved
  };

  std::optional<Diagonalization> diagonalization;
  std::optional<Eigensystem> system;
  std::vector<Run> runs;
};

// Solves the tasks' eigenproblems in one call, and returns the time for each. Finished tasks stay
// in the batch, because its size may change the last bits of the others.
double solve_batch(std::span<TaskWork> batch, Eigensolver& solver) {
  std::vector<Eigenproblem> problems;
  std::vector<TaskWork*> owners;
  for (TaskWork& work : batch) {
    if (const std::optional<Eigenproblem> problem = work.diagonalization->get_eigenproblem()) {
      problems.push_back(*problem);
      owners.push_back(&work);
    }
  }
  const Stopwatch stopwatch;
  std::vector<Eigensystem> systems = solver.solve(problems);
  for (std::size_t index = 0; index < systems.size(); ++index) {
    owners[index]->system = std::move(systems[index]);
  }
  return stopwatch.get_seconds() / static_cast<double>(batch.size());
}

// Returns the runs that have unsaved steps. Block 0 comes last: a shard list names only that one,
// so the others must be saved when it is.
std::vector<TaskWork::Run> find_unsaved_runs(std::vector<SolvedRun> solved, const TaskState& state,
                                             double step_flops) {
  std::vector<TaskWork::Run> runs;
  for (std::size_t position = 1; position <= solved.size(); ++position) {
    const std::size_t index = position % solved.size();
    const RunState own = index < state.runs.size() ? state.runs[index] : RunState();
    if (own.done) continue;
    RunAnalysis analysis(std::move(solved[index]));
    std::vector<IndexRange> steps = find_unsaved_steps(analysis.make_steps(step_flops), own.saved);
    runs.push_back({std::move(analysis), std::move(steps)});
  }
  return runs;
}

}  // namespace

Executor::Executor(const Schedule& schedule, std::vector<TaskState> states, WorkSink sink,
                   double step_flops)
    : schedule_(schedule),
      machine_(schedule.get_machine()),
      tasks_(schedule.get_tasks()),
      states_(std::move(states)),
      sink_(std::move(sink)),
      step_flops_(step_flops) {}

void Executor::run() {
  use_threads(machine_.get_thread_count());
  for (std::size_t first = 0, last = 0; first < tasks_.size(); first = last) {
    last = find_round_end(first);
    if (!is_concurrent(first)) thread_backends_.clear();
    while (is_concurrent(first) && std::ssize(thread_backends_) < machine_.get_thread_count()) {
      thread_backends_.push_back(make_backend(Device::kCpu));
    }
    if (is_concurrent(first) && !machine_.has_gpu()) {
      parallel_for(static_cast<std::int64_t>(last - first), [&](std::int64_t index, int thread) {
        Backend& backend = *thread_backends_[thread];
        run_pipeline(first + index, first + index + 1, backend, backend);
      });
    } else {
      run_pipeline(first, last, machine_.get_host(), machine_.get_device());
    }
  }
}

bool Executor::is_concurrent(std::size_t index) const {
  return schedule_.get_placement(tasks_[index]).batch_size > 1;
}

std::size_t Executor::find_round_end(std::size_t first) const {
  const RunCost& cost = schedule_.get_plan().get_group(tasks_[first]).cost;
  const auto fits_batch = [&](std::size_t index) {
    if (!machine_.has_gpu()) return true;
    const RunCost& other = schedule_.get_plan().get_group(tasks_[index]).cost;
    return std::cmp_less(index - first, schedule_.get_placement(tasks_[index]).batch_size) &&
           std::cmp_less(index - first, schedule_.get_placement(tasks_[first]).batch_size) &&
           other.dimension == cost.dimension && other.complex == cost.complex;
  };
  std::size_t last = first + 1;
  while (is_concurrent(first) && last < tasks_.size() && is_concurrent(last) && fits_batch(last)) {
    ++last;
  }
  return last;
}

void Executor::run_pipeline(std::size_t first, std::size_t last, Backend& host, Backend& device) {
  const std::span<const TaskState> states(&states_[first], last - first);
  if (std::ranges::all_of(states, &TaskState::is_done)) return;
  const std::span<const Task> tasks(&tasks_[first], last - first);
  Backend& solver = schedule_.get_placement(tasks.front()).solve_on_gpu ? device : host;
  std::vector<TaskWork> batch(tasks.size());
  for_each_index(tasks.size(), [&](std::int64_t index, int) {
    batch[index].diagonalization.emplace(schedule_.get_plan(), tasks[index]);
  });
  const double solve_seconds = solve_batch(batch, solver.get_eigensolver());

  // The runs of a batch are small, so all but their split stages go to the host's cores.
  const bool is_batch = tasks.size() > 1;
  for (TaskWork& work : batch) {
    if (is_batch && work.system) move_vectors(*work.system, solver, host);
  }
  for_each_index(tasks.size(), [&](std::int64_t index, int thread) {
    if (states[index].is_done()) return;
    TaskWork& work = batch[index];
    const auto choose = [&](Backend& backend) -> Backend& {
      return is_batch ? *thread_backends_[thread] : backend;
    };
    work.runs =
        find_unsaved_runs(work.diagonalization->finish(
                              std::exchange(work.system, {}), solve_seconds, choose(solver),
                              choose(host), [&] { schedule_.validate_whole_matrix(tasks[index]); }),
                          states[index], step_flops_);
    work.diagonalization.reset();
    sink_.advance(schedule_.get_setup_seconds(tasks[index]));
    for (auto& [analysis, steps] : work.runs) {
      analysis.check_eigenvectors(choose(solver));
      analysis.move_vectors(choose(solver), choose(device));
      if (steps.empty() || steps.front().first > 0) continue;
      const Progress progress =
          make_progress(sink_, schedule_.get_unsplit_seconds(tasks[index]) / work.runs.size());
      analysis.run_unsplit_stages(choose(device), progress);
      progress(1);
    }
  });

  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const Task& task = tasks[index];
    const double seconds = schedule_.get_split_seconds(task) / batch[index].runs.size();
    for (auto& [analysis, steps] : batch[index].runs) {
      if (is_batch && task.units.size() > 0) analysis.move_vectors(host, device);
      for (const IndexRange step : steps) {
        const Progress progress = make_progress(sink_, seconds * analysis.get_cost_fraction(step));
        sink_.store(analysis.run_step(step, device, schedule_.get_placement(task).workspace_bytes,
                                      progress));
        progress(1);
      }
      analysis.release_caches();
    }
  }
}

}  // namespace ethmeasure
