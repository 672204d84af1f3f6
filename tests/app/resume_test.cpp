#include <csignal>

#include "storage/checkpoint_index.hpp"
#include "storage/merge.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;

const std::string kSweep = "--L 5:7 --sample 0:39 --threads 2";
const std::string kSweepToFile = kSweep + " --output out.h5";
// Eight tiny runs, and then an eigensolver that takes many seconds.
const std::string kLongJob = "--L 5,16 --sample 0:7 --threads 1 --output out.h5";

class Resume : public testing::Test, public Program {
 protected:
  [[nodiscard]] std::vector<fs::path> list_checkpoints() const {
    return Output(get_path("out.h5")).list_files(kCheckpointExtension);
  }
  void expect_complete(const Runs& expected) const {
    expect_outcome(run(kSweepToFile), 0);
    expect_same_runs(read_runs("out.h5"), expected);
  }
};

TEST_F(Resume, SkipsFinishedRunsAndAddsOthers) {
  run("--L 6 --sample 0:1 --output out.h5");
  const std::string before = read_file(get_path("out.h5"));
  expect_outcome(run("--L 6 --sample 0,1 --k 0 --m-max 9 --output out.h5"), 0, "to do: 0 of 2");
  EXPECT_EQ(read_file(get_path("out.h5")), before);
  expect_outcome(run("--L 6 --sample 1:2 --output out.h5"), 0, "to do: 1 of 2");
  for (const char* other : {"--seed 1", "--shell-factor 0.3", "--m-max 2", "--observable x=X0",
                            "--observable x=Z0", "--precision single"}) {
    expect_outcome(run(std::string("--L 6 --output out.h5 ") + other), 0, "to do: 1 of 1");
  }
  EXPECT_EQ(read_runs("out.h5").size(), 9);
  EXPECT_FALSE(exists(get_path("out.h5.parts")));
}

TEST_F(Resume, KnowsTheRunsOfFormatVersion1) {
  fs::copy("tests/storage/format-1.h5", get_path("out.h5"));
  fs::copy("tests/storage/format-1.toml", get_path("run.toml"));
  expect_outcome(run("run.toml --sample 0:2 --output out.h5"), 0, "to do: 1 of 3");
  EXPECT_EQ(read_runs("out.h5").size(), 3);
}

TEST_F(Resume, RunsWhatIsTheSameOnlyOnce) {
  EXPECT_EQ(compute_results("--model ising --L 6 --sample 0:4 --k 0,auto").size(), 1);
}

// The killed job ends with runs that take minutes, so every kill interrupts it.
TEST_F(Resume, AfterKillsAtEachStage) {
  const Runs expected = compute_results(kSweep);
  const Output output(get_path("out.h5"));
  const auto kill_job_when = [&](const std::function<bool()>& condition) {
    Process process = start("--L 5:7,16 --sample 0:39 --threads 2 --output out.h5");
    process.wait_until([&] { return process.read_log().contains("runs to do") && condition(); });
    expect_outcome(process.finish(SIGKILL), -SIGKILL);
    EXPECT_FALSE(exists(output.results_path()));
  };
  kill_job_when([&] { return !output.list_files(kTransactionExtension).empty(); });
  kill_job_when([&] { return !list_checkpoints().empty(); });
  kill_job_when([] { return true; });  // while it resumes
  const std::int64_t saved_count = count_unmerged_runs(output.results_path());
  EXPECT_GT(saved_count, 0);
  expect_outcome(run(kSweepToFile), 0, "to do: " + std::to_string(120 - saved_count) + " of 120");
  expect_same_runs(read_runs("out.h5"), expected);
  EXPECT_FALSE(exists(output.checkpoint_directory()));
}

TEST_F(Resume, KeepsSavedRunsThroughAKill) {
  Process process = start(kLongJob);
  process.wait_until([&] { return !list_checkpoints().empty(); });
  expect_outcome(process.finish(SIGKILL), -SIGKILL);
  EXPECT_FALSE(exists(get_path("out.h5")));
  expect_outcome(run("merge out.h5"), 0);
  EXPECT_FALSE(read_runs("out.h5").empty());
}

TEST_F(Resume, SignalsEndAnEigensolverAndKeepFinishedRuns) {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    Process process = start(kLongJob);
    process.wait_until([&] { return !list_checkpoints().empty(); });
    expect_outcome(process.finish(signal), 128 + signal, "saved");
    EXPECT_FALSE(read_runs("out.h5").empty());
    remove(get_path("out.h5"));
  }
}

TEST_F(Resume, ASignalThatAlsoEndsTheReaderOfTheLogKeepsFinishedRuns) {
  Process process = start(kLongJob, "mkfifo pipe; grep -qm1 'runs to do' pipe & exec 2>pipe;");
  process.wait_until([&] { return !list_checkpoints().empty(); });
  expect_outcome(process.finish(SIGINT), 128 + SIGINT);
  EXPECT_FALSE(read_runs("out.h5").empty());
}

TEST_F(Resume, AfterFailedWrites) {
  const Runs expected = compute_results(kSweep);
  run("--L 5 --sample 0:3 --threads 2 --output out.h5");
  const std::string before = read_file(get_path("out.h5"));
  for (const char* blocks : {"4", "100", "400", "1000"}) {
    expect_outcome(run(kSweepToFile, std::string("ulimit -f ") + blocks + ";"), 3, "cannot write");
    EXPECT_EQ(read_file(get_path("out.h5")), before);
  }
  expect_complete(expected);
}

TEST_F(Resume, AfterDamageToACheckpoint) {
  run(kSweepToFile + " --shard 0/2");
  const fs::path corrupted = list_checkpoints().at(0);
  std::string bytes = read_file(corrupted);
  bytes[bytes.size() / 3] ^= 1;
  write_file(corrupted, bytes);
  run(kSweepToFile + " --shard 1/2");
  for (const fs::path& checkpoint : list_checkpoints()) {
    if (checkpoint != corrupted) resize_file(checkpoint, file_size(checkpoint) - 1);
  }
  expect_outcome(run("merge out.h5"), 1, "missing shards: 0-1");
  expect_complete(compute_results(kSweep));
}

TEST_F(Resume, TwoJobsAtOnceLoseNothing) {
  Process first = start("--L 5:7 --sample 0:24 --threads 2 --output out.h5");
  Process second = start("--L 5:7 --sample 15:39 --threads 2 --output out.h5");
  expect_outcome(first.finish(), 0);
  expect_outcome(second.finish(), 0);
  expect_same_runs(read_runs("out.h5"), compute_results(kSweep));
}

TEST_F(Resume, ABadOutputIsFoundBeforeAnyWork) {
  expect_outcome(run("--L 16 --output absent/out.h5"), 3, "cannot write 'absent/out.h5'");
  write_file(get_path("notes.txt"), "mine");
  expect_outcome(run("--L 16 --output notes.txt"), 2, "not an HDF5 file");
  expect_outcome(run("--L 16 --output notes.txt --shard 0/2"), 2, "not an HDF5 file");
  expect_outcome(run("--L 16 --output notes.txt --dry-run"), 2, "not an HDF5 file");
  EXPECT_EQ(read_file(get_path("notes.txt")), "mine");
  create_symlink("purged", get_path("out.h5.parts"));
  expect_outcome(run("--L 16 --output out.h5"), 3, "No such file");
}

}  // namespace
}  // namespace ethmeasure::test
