#include <algorithm>
#include <numeric>

#include "config/read_job.hpp"
#include "scheduling/partition.hpp"
#include "scheduling/shard_estimate.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

using testing::HasSubstr;

class Shards : public BackendTest, public Program {};

TEST_P(Shards, MergeIntoTheUnshardedResultInAnyOrder) {
  for (const std::string job : {"--L 11 --entropy", "--model fermion-tv --L 12 --k 1",
                                "--L 6,10 --sample 0:2", "--model xxz --L 10 --k none"}) {
    SCOPED_TRACE(job);
    const std::string shard = job + " --output out.h5 --shard ";
    const std::string device = GetParam() == Device::kGpu ? " --gpu" : " --threads 1";
    expect_outcome(run(shard + "2/3" + device), 0);
    expect_outcome(run(shard + "0/3 --threads 2"), 0);
    expect_outcome(run(shard + "2/3"), 0, "to do: 0 of");
    expect_outcome(run(shard + "1/3" + device), 0);
    expect_outcome(run("merge out.h5"), 0);
    expect_outcome(run("merge out.h5"), 0, "new: 0");
    expect_same_runs(read_runs("out.h5"), compute_results(job), 1e-9);
    EXPECT_FALSE(exists(get_path("out.h5.parts")));
    remove(get_path("out.h5"));
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Shards);

TEST(Merge, NamesMissingShardsAndKeepsWhatIsFinished) {
  const Program program;
  const std::string job = "--L 6 --sample 0:49 --output out.h5";
  program.run(job + " --shard 3/5", "export SLURM_ARRAY_TASK_COUNT=2 SLURM_ARRAY_TASK_ID=0;");
  expect_outcome(program.run("merge out.h5"), 1, "missing shards: 0-2,4 (of 5)");
  EXPECT_EQ(program.read_runs("out.h5").size(), 10);
  expect_outcome(program.run(job + " --dry-run"), 0, "to do: 40 of 50");
  expect_outcome(program.run(job), 0, "to do: 40 of 50");
  expect_outcome(program.run("merge out.h5"), 0);
  expect_outcome(program.run("merge other.h5"), 2, "no shard has started");
}

TEST(Merge, SummaryCountsTheRunsThatWaitToBeMerged) {
  const Program program;
  const std::string shard = "--L 6 --sample 0:29 --output out.h5 --shard ";
  program.run(shard + "0/3");
  expect_outcome(program.run("summary out.h5"), 2, "not in this summary: 10.");
  program.run("merge out.h5");
  program.run(shard + "1/3");
  program.run(shard + "2/3");
  expect_outcome(program.run("summary out.h5"), 0, "not in this summary: 20.");
  expect_outcome(program.run("summary out.h5 --csv"), 0, "not in this summary: 20.");
  program.run("merge out.h5");
  EXPECT_EQ(program.run("summary out.h5").log, "");
}

TEST(Merge, AWholeJobResumesFromOneShardOfALargeRun) {
  Program program;
  program.run("--L 11 --output out.h5 --shard 1/3");
  expect_outcome(program.run("merge out.h5"), 1, "missing shards: 0,2");
  expect_outcome(program.run("--L 11 --output out.h5"), 0, "resuming");
  expect_same_runs(program.read_runs("out.h5"), program.compute_results("--L 11"), 1e-12);
}

// Returns the maximum load of a shard, divided by 1/count of the unsharded load.
double compute_imbalance(const std::string& settings, int count) {
  const Job job = parse_job(settings);
  const Plan plan(job, {});
  std::map<std::string, std::int64_t> unassigned_units;
  double total = 0;
  for (const Task& task : plan.make_whole_tasks()) {
    unassigned_units[plan.get_key(task).run] = task.units.size();
    total += plan.get_flops(task);
  }
  double max_load = 0;
  for (const std::vector<Task>& tasks : partition_tasks(plan, count)) {
    double load = 0;
    for (const Task& task : tasks) {
      unassigned_units.at(plan.get_key(task).run) -= task.units.size();
      load += plan.get_flops(task);
    }
    max_load = std::max(max_load, load);
  }
  EXPECT_THAT(unassigned_units, testing::Each(testing::Pair(testing::_, 0)));
  return max_load * count / total;
}

TEST(Partition, AreBalancedByCost) {
  EXPECT_LT(compute_imbalance("L = '6:10'\nsample = '0:199'", 7), 1.02);
  EXPECT_LT(compute_imbalance("L = 16\nsample = '0:2'", 2), 1.05);
  EXPECT_LT(compute_imbalance("L = '8:16'", 4), 1.2);
}

TEST(Partition, DoNotSplitWhatIsMostlyDiagonalization) {
  const std::vector<ShardEstimate> shards = estimate_shards(parse_job("L = 16\nm-max = 1"), 4, 1);
  EXPECT_EQ(std::ranges::count(shards, 0, &ShardEstimate::runs), 3);
}

TEST(Partition, DependOnTheJobAlone) {
  const auto get_unit_ranges = [](const Flags& flags) {
    const Job job = parse_job("L = [12, 14]", flags);
    std::vector<IndexRange> ranges;
    for (const auto& tasks : partition_tasks(Plan(job, {}), 5)) {
      for (const Task& task : tasks) ranges.push_back(task.units);
    }
    return ranges;
  };
  EXPECT_EQ(get_unit_ranges({}),
            get_unit_ranges({{"gpu", {"true"}}, {"threads", {"7"}}, {"max-memory", {"1G"}}}));
}

TEST(DryRun, ListsSectorsAndWritesNothing) {
  const Program program;
  const Outcome outcome = program.run("--model ising --L 11,16,18 --gpu --dry-run --output out.h5");
  expect_outcome(outcome, 0);
  for (const char* cell : {" 126 ", " 2250 ", " 7685 ", "L = 18, k = 0, reflection = +1", "GiB"}) {
    EXPECT_THAT(outcome.out, HasSubstr(cell));
  }
  EXPECT_TRUE(is_empty(program.get_path("")));
}

}  // namespace
}  // namespace ethmeasure::test
