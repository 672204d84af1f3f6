// A block is a run like any other: it is stored, sharded, resumed and repeated.
#include <algorithm>

#include "summary/summary.hpp"
#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

std::string get_job_path(const std::string& name) {
  return std::filesystem::absolute("tests/blocks/jobs/" + name + ".toml");
}

std::vector<double> collect_energies(const Runs& runs) {
  std::vector<double> energies;
  for (const auto& [name, record] : runs) energies.append_range(record.array("energy"));
  std::ranges::sort(energies);
  return energies;
}

// Split by probes, by components, and by both.
std::vector<std::string> get_small_jobs() {
  return {get_job_path("xxz-along-x") + " --L 11 --m-max 3 --entropy --observable z=Z0",
          get_job_path("dipole") + " --L 10 --m-max 3 --entropy",
          get_job_path("hubbard-interleaved") + " --L 12 --N 5 --m-max 2"};
}

class BlockSetting : public ProgramTest {};

TEST_P(BlockSetting, AllBlocksTogetherGiveTheSectorsSpectrum) {
  for (const std::string& job : get_small_jobs()) {
    SCOPED_TRACE(job);
    const Runs blocks = compute_results(job + " --block all");
    EXPECT_GT(blocks.size(), 2);
    EXPECT_THAT(collect_energies(blocks),
                testing::Pointwise(testing::DoubleNear(1e-10),
                                   collect_energies(compute_results(job + " --block none"))));
    for (const auto& [name, record] : blocks) {
      EXPECT_EQ(record.attribute<std::int64_t>("block_count"), std::ssize(blocks));
    }
  }
}

TEST_P(BlockSetting, AutoMeansAllWhereASymmetryIsAll) {
  const std::string job =
      get_job_path("xxz-along-x") + " --L 10 --k all --reflection all --flip all --z-parity all";
  EXPECT_EQ(collect_energies(compute_results(job)).size(), 1024);
}

// The same chain with its axis along z has the block as a sector. The measure and the entropy are
// invariant under one-site rotations.
TEST_P(BlockSetting, TheMeasureAndTheStatisticsUseTheBlockAlone) {
  const std::string settings = " --L 11 --k 1 --m-max all --entropy";
  const Record block = compute_result(get_job_path("xxz-along-x") + settings);
  const Record sector = compute_result(
      "--model xxz --sz 0.5 --param J=4 --param J2=2 --param Delta=2.4 --param Delta2=1.2" +
      settings);
  for (const char* name : {"energy", "entropy", "lambda2", "deviation_sq"}) {
    EXPECT_THAT(block.array(name),
                testing::Pointwise(testing::DoubleNear(1e-9), sector.array(name)))
        << name;
  }
  for (const char* name : {"mean_gap_ratio", "shell_half_width", "window_min", "window_max"}) {
    EXPECT_NEAR(block.attribute<double>(name), sector.attribute<double>(name), 1e-9) << name;
  }
}

TEST_P(BlockSetting, ShardsAndBackEndsChooseTheSameBlocks) {
  for (const std::string& job : get_small_jobs()) {
    SCOPED_TRACE(job);
    const std::string shard = job + " --block all --output out.h5 --shard ";
    expect_outcome(program.run(shard + "2/3" + get_device_flag()), 0);
    expect_outcome(program.run(shard + "0/3 --threads 1"), 0);
    expect_outcome(program.run(shard + "1/3" + get_device_flag()), 0);
    expect_outcome(program.run("merge out.h5"), 0);
    expect_same_runs(program.read_runs("out.h5"), program.compute_results(job + " --block all"),
                     1e-8);
    remove(program.get_path("out.h5"));
  }
}

TEST_P(BlockSetting, TheStoredConfigRepeatsTheBlock) {
  for (const auto& [name, record] : compute_results(get_small_jobs().front() + " --block all")) {
    write_file(program.get_path("stored.toml"),
               std::get<std::string>(record.datasets.at("config").values));
    expect_same_runs(compute_results("stored.toml"), {{name, record}}, 1e-9);
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(BlockSetting);

TEST(BlockResume, AllAddsTheBlocksThatAreMissing) {
  Program program;
  const std::string job = get_small_jobs().back() + " --output out.h5";
  expect_outcome(program.run(job), 0, "this is block 0 of");
  expect_outcome(program.run(job + " --block 0"), 0, "to do: 0 of 1");
  expect_outcome(program.run(job + " --block 2"), 0, "this is block 2 of");
  expect_outcome(program.run(job + " --block all"), 0, "to do: 1 of 1");
  expect_outcome(program.run(job + " --block all"), 0, "to do: 0 of 1");
  EXPECT_EQ(collect_energies(program.read_runs("out.h5")),
            collect_energies(program.compute_results(get_small_jobs().back() + " --block all")));
}

TEST(BlockResume, MergeWaitsForTheOtherBlocksOfAStoredOne) {
  const Program program;
  const std::string job = get_job_path("dipole") + " --L 10 --sample 0:1 --output out.h5";
  expect_outcome(program.run(job), 0);
  expect_outcome(program.run(job + " --block all --shard 0/2"), 0);
  expect_outcome(program.run("merge out.h5"), 1, "missing shards: 1");
  expect_outcome(program.run(job + " --block all --shard 1/2"), 0);
  expect_outcome(program.run("merge out.h5"), 0);
}

TEST(BlockErrors, NameTheCause) {
  const Program program;
  expect_outcome(program.run("--L 8 --block 1"), 2, "the sector has 1 block");
  expect_outcome(program.run(get_small_jobs().front() + " --block 99"), 2,
                 "block = 99 does not exist");
  expect_outcome(program.run("--L 8 --k none --block 1"), 2, "unresolved symmetry");
  expect_outcome(program.run("--L 8 --block largest"), 2, "auto, all or none");
  expect_outcome(program.run("--L 8 --block=-1"), 2, "block");
}

TEST(BlockSummary, MarksReleasedRunsAsUntested) {
  Program program;
  std::filesystem::copy("tests/storage/format-1.h5", program.get_path("released.h5"));
  expect_outcome(program.run("--L 8 --output new.h5"), 0);
  expect_outcome(program.run("--L 8 --block none --output none.h5"), 0,
                 "not tested for hidden blocks");
  const auto count_untested = [&](const std::string& name) {
    return summarize({program.get_path(name)}, {}).groups.at(0).warnings[kUntested];
  };
  EXPECT_EQ(count_untested("released.h5"), 2);
  EXPECT_EQ(count_untested("none.h5"), 1);
  EXPECT_EQ(count_untested("new.h5"), 0);
}

}  // namespace
}  // namespace ethmeasure::test
