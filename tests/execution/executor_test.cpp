#include "execution/executor.hpp"

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <limits>
#include <mutex>
#include <sstream>

#include "analysis/eth_measure/measure.hpp"
#include "app/remaining_work.hpp"
#include "config/read_job.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "scheduling/allocation.hpp"
#include "support/backends.hpp"
#include "support/dense_oracle.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

constexpr double kOneStep = std::numeric_limits<double>::infinity();

struct GpuTraits {
  std::int64_t bytes = 8 * kGiB;
  double energy_error = 0;
};

// A CPU back end that reports itself as a GPU.
class FakeGpu final : public Backend, Eigensolver {
 public:
  explicit FakeGpu(GpuTraits traits) : traits_(traits) {}

  [[nodiscard]] std::string get_name() const override { return "fake GPU"; }
  [[nodiscard]] std::optional<std::int64_t> get_device_bytes() const override {
    return traits_.bytes;
  }
  KernelSet get_kernels() override {
    KernelSet kernels = cpu_->get_kernels();
    kernels.eigensolver = this;
    return kernels;
  }

 private:
  std::vector<Eigensystem> solve(std::span<const Eigenproblem> problems) override {
    std::vector<Eigensystem> systems = cpu_->get_eigensolver().solve(problems);
    for (Eigensystem& system : systems) system.energies.back() += traits_.energy_error;
    return systems;
  }
  std::vector<double> solve_dense(std::byte* matrices, std::int64_t dimension,
                                  std::int64_t batch_size, bool complex,
                                  bool compute_vectors) override {
    return cpu_->get_eigensolver().solve_dense(matrices, dimension, batch_size, complex,
                                               compute_vectors);
  }
  [[nodiscard]] double get_required_bytes(double dimension, bool complex) const override {
    return cpu_->get_eigensolver().get_required_bytes(dimension, complex);
  }

  GpuTraits traits_;
  std::unique_ptr<Backend> cpu_ = make_backend(Device::kCpu);
};

struct ScheduledJob {
  explicit ScheduledJob(const std::string& settings, GpuTraits gpu_traits = {})
      : ScheduledJob(settings, [=] { return std::make_unique<FakeGpu>(gpu_traits); }) {}
  ScheduledJob(const std::string& settings, const Machine::GpuFactory& make_gpu)
      : job(parse_job(settings)), machine(Machine::make_allotted(job, make_gpu)) {}

  [[nodiscard]] std::vector<PartialResult> execute(double step_flops,
                                                   std::vector<TaskState> states = {}) const {
    states.resize(schedule.get_tasks().size());
    std::vector<PartialResult> results;
    std::mutex mutex;
    const WorkSink sink{[&](PartialResult result) {
      const std::scoped_lock lock(mutex);
      results.push_back(std::move(result));
    }};
    Executor(schedule, states, sink, step_flops).run();
    return results;
  }

  [[nodiscard]] Runs compute_all(std::vector<TaskState> states = {}) const {
    Runs runs;
    for (PartialResult& result : execute(kOneStep, std::move(states)))
      runs[result.key.run] = result.record;
    return runs;
  }

  [[nodiscard]] const Placement& get_placement() const {
    return schedule.get_placement(schedule.get_tasks().front());
  }

  Job job;
  Machine machine;
  Plan plan{job, machine.make_size_guard()};
  Schedule schedule{plan, machine, plan.make_whole_tasks()};
};

TaskState make_task_state(RunState run) { return {.runs = {std::move(run)}}; }

Record merge_results(const std::vector<PartialResult>& results) {
  Record total;
  for (const PartialResult& result : results) EXPECT_FALSE(merge_step(total, result.record));
  EXPECT_FALSE(finalize_record(total));
  return total;
}

TEST(Executor, ResumesLambda1ToTheSameBitsAfterEachStep) {
  for (const std::string mode : {"exact", "bounds"}) {
    const ScheduledJob scheduled(
        "model = 'ising'\nL = 7\nm-max = 4\nshell-factor = 1\nlambda1 = '" + mode + "'");
    const double step = scheduled.plan.get_groups()[0].cost.split_flops / 8;
    const std::vector<PartialResult> uninterrupted = scheduled.execute(step);
    ASSERT_GE(uninterrupted.size(), 3);
    const Record expected = merge_results(uninterrupted);
    EXPECT_EQ(expected.array("lambda1"),
              compute_run(scheduled.job.points[0].spec).array("lambda1"));
    std::vector<IndexRange> saved;
    for (auto last = uninterrupted.begin(); last + 1 != uninterrupted.end(); ++last) {
      saved.push_back(last->key.work_items);
      std::vector<PartialResult> results(uninterrupted.begin(), last + 1);
      results.append_range(scheduled.execute(step, {make_task_state({.saved = saved})}));
      ASSERT_EQ(results.size(), uninterrupted.size());
      expect_same_data(merge_results(results), expected);
    }
  }
}

TEST(Executor, ResumesALongRunToTheSameBits) {
  const ScheduledJob scheduled("L = 10\nentropy = true");
  const double step = scheduled.plan.get_groups()[0].cost.split_flops / 5;
  const std::vector<PartialResult> uninterrupted = scheduled.execute(step);
  ASSERT_GE(uninterrupted.size(), 4);
  expect_same_data(merge_results(uninterrupted), compute_run(scheduled.job.points[0].spec), 1e-13);

  std::vector<PartialResult> resumed = scheduled.execute(
      step, {make_task_state(
                {.saved = {uninterrupted[0].key.work_items, uninterrupted[1].key.work_items}})});
  EXPECT_EQ(resumed.size(), uninterrupted.size() - 2);
  resumed.insert(resumed.begin(), uninterrupted.begin(), uninterrupted.begin() + 2);
  expect_same_data(merge_results(resumed), merge_results(uninterrupted));
}

class LongUnits : public BackendTest {};

TEST_P(LongUnits, AreCutByStatesAndResumedWithAnySteps) {
  for (const std::string run :
       {"L = 10\nentropy = true", "L = 5\nspin = 1",
        "L = 12\nm-max = 2\nstates = 'window'\nwindow-width = 0.3", "model = 'fermion-tv'\nL = 12",
        "model = 'random-boson'\nL = 6\nk = 1"}) {
    SCOPED_TRACE(run);
    const ScheduledJob scheduled(run + (GetParam() == Device::kGpu ? "\ngpu = true" : ""),
                                 [] { return make_backend(Device::kGpu); });
    const Record whole = compute_run(scheduled.job.points[0].spec);
    const std::vector<PartialResult> uninterrupted = scheduled.execute(1);
    ASSERT_GE(uninterrupted.size(), 3 * scheduled.plan.get_groups()[0].unit_count / 2);
    expect_same_data(merge_results(uninterrupted), whole, 1e-10);

    for (const double step : {1.0, kOneStep}) {
      std::vector<PartialResult> resumed =
          scheduled.execute(step, {make_task_state({.saved = {uninterrupted[0].key.work_items}})});
      resumed.insert(resumed.begin(), uninterrupted[0]);
      expect_same_data(merge_results(resumed), merge_results(uninterrupted), step == 1 ? 0 : 1e-13);
    }
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(LongUnits);

TEST(Executor, CountsEntropiesAsProgressWhileItComputesThem) {
  const ScheduledJob scheduled("model = 'xxz'\nL = 12\nm-max = 0\nentropy = true");
  const Task& task = scheduled.schedule.get_tasks().front();
  std::vector<double> done = {0};
  const WorkSink sink{[](const PartialResult&) {},
                      [&](double seconds) { done.push_back(done.back() + seconds); }};
  Executor(scheduled.schedule, std::vector<TaskState>(1), sink, kOneStep).run();
  const double total = scheduled.schedule.get_seconds(task);
  EXPECT_NEAR(done.back(), total, 1e-12 * total);
  EXPECT_THAT(done, testing::Contains(testing::AllOf(testing::Gt(done[1]), testing::Lt(total))));
}

TEST(Executor, BatchesSmallRunsOnAGpu) {
  const std::string sweep = "L = [5, 6]\nsample = '0:4'\nentropy = true\n";
  const ScheduledJob on_gpu(sweep + "gpu = true");
  EXPECT_GT(on_gpu.get_placement().batch_size, 1);
  expect_same_runs(on_gpu.compute_all(), ScheduledJob(sweep).compute_all(), 1e-10);
  const TaskState done = make_task_state({.done = true});
  EXPECT_EQ(on_gpu.compute_all({done, {}, done}).size(), 8);
}

std::string capture_planning_log(const ScheduledJob& scheduled) {
  std::ostringstream log;
  std::vector<spdlog::sink_ptr>& sinks = spdlog::default_logger()->sinks();
  sinks.push_back(std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
  EXPECT_NO_THROW(check_remaining_work(scheduled.schedule, std::vector<TaskState>(1)));
  sinks.pop_back();
  return log.str();
}

TEST(Executor, DiagonalizesOnTheHostIfTheGpuIsTooSmall) {
  const std::string run = "L = 13\nm-max = 1\nstates = 'window'\nwindow-width = 0.01\n";
  const ScheduledJob large_gpu(run + "gpu = true");
  EXPECT_TRUE(large_gpu.get_placement().solve_on_gpu);
  const double reserve = 8 * kGiB - large_gpu.machine.get_gpu_bytes();
  const ScheduledJob small_gpu(
      run + "gpu = true", {static_cast<std::int64_t>(reserve + 2.8 * 632 * 632 * sizeof(Complex))});
  EXPECT_FALSE(small_gpu.get_placement().solve_on_gpu);
  const auto mentions_cpu = testing::HasSubstr("diagonalized on the CPU");
  EXPECT_THAT(capture_planning_log(small_gpu), mentions_cpu);
  EXPECT_THAT(capture_planning_log(large_gpu), testing::Not(mentions_cpu));
  const Runs runs = small_gpu.compute_all();
  EXPECT_EQ(runs.begin()->second.attribute<std::string>("device"), "fake GPU");
  expect_same_runs(runs, large_gpu.compute_all(), 1e-10);
}

TEST(Executor, MeasuresLargeShellsInTheMinimumPlannedWorkspace) {
  for (const char* run :
       {"model = 'pxp'\nL = 14", "model = 'xxz'\nL = 14\nm-max = 2\nparams.Delta = 8",
        "model = 'bose-hubbard'\nL = 7\nstates = 'window'\nparams.U = 10"}) {
    const ScheduledJob scheduled(run);
    Backend& host = scheduled.machine.get_host();
    const RunGroup& group = scheduled.plan.get_groups()[0];
    const RunSpec& spec = group.point->spec;
    const Eigensystem system = solve_sector(spec, group.choice, host);
    const Shells shells = find_shells(system, spec.chain.sites, spec.shells);
    const Sector basis(group.choice.spec);
    const auto measure = plan_measure(basis, get_m_max(spec));
    const MeasureInput input{system.vectors, shells, host.get_kernels(), spec.precision,
                             static_cast<std::int64_t>(group.cost.workspace.min_bytes)};
    EXPECT_NO_THROW((void)measure->evaluate({0, group.unit_count}, input)) << run;
  }
}

TEST(Executor, StoresNothingThatFailsItsResidual) {
  for (const char* runs : {"gpu = true\nL = 6", "gpu = true\nL = 6\nsample = '0:3'"}) {
    const ScheduledJob scheduled(runs, {.energy_error = 1e-6});
    const WorkSink sink{[](const PartialResult& result) { ADD_FAILURE() << result.key.run; }};
    Executor executor(scheduled.schedule,
                      std::vector<TaskState>(scheduled.schedule.get_tasks().size()), sink,
                      kOneStep);
    EXPECT_THROW(executor.run(), SelfCheckError);
  }
}

TEST(ComputeRun, TakesOneSectorOrAll) {
  const RunSpec spec = parse_job("L = 6\nk = 'all'").points[0].spec;
  EXPECT_THROW(compute_run(spec), InputError);
  std::int64_t states = 0;
  for (const Record& record : compute_runs(spec)) states += std::ssize(record.array("energy"));
  EXPECT_EQ(states, 64);
}

TEST(Allocation, FollowsTheLowestCgroupLimitOfEitherVersion) {
  const ScratchDirectory root;
  write_file(root / "v2", "0::/slurm/job:7/step\n");
  write_file(root / "slurm/job:7/memory.max", "4096\n");
  write_file(root / "slurm/job:7/step/memory.max", "max\n");
  write_file(root / "slurm/cpu.max", "max 100000\n");
  write_file(root / "slurm/job:7/step/cpu.max", "250000 100000\n");
  const ResourceLimits second = read_cgroup_limits(root / "v2", root / "");
  EXPECT_EQ(second.bytes, 4096);
  EXPECT_EQ(second.cores, 2.5);

  write_file(root / "v1", "5:memory:/job\n3:cpu,cpuacct:/job\n");
  write_file(root / "memory/memory.limit_in_bytes", "9223372036854771712\n");
  write_file(root / "memory/job/memory.limit_in_bytes", "8192\n");
  write_file(root / "cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
  write_file(root / "cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  const ResourceLimits first = read_cgroup_limits(root / "v1", root / "");
  EXPECT_EQ(first.bytes, 8192);
  EXPECT_FALSE(first.cores);
}

TEST(Allocation, TakesThreadsFromTheEnvironmentUnlessGiven) {
  const Program program;
  const std::string three = "export OMP_NUM_THREADS=3;";
  expect_outcome(program.run("--L 4", three), 0, "on 3 threads");
  expect_outcome(program.run("--L 5 --threads 2", three), 0, "on 2 threads");
}

}  // namespace
}  // namespace ethmeasure::test
