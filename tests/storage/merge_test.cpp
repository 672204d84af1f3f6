#include "storage/merge.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

#include "storage/recorder.hpp"
#include "storage/results_file.hpp"
#include "storage/sample_records.hpp"
#include "storage/shard_list.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Checkpoints : public testing::Test {
 protected:
  fs::path save(const std::vector<PartialResult>& results) const {
    fs::path checkpoint = output.make_unique_path(kCheckpointExtension);
    write_checkpoint(output, checkpoint, results);
    return checkpoint;
  }

  ScratchDirectory directory;
  fs::path path = directory / "results.h5";
  Output output{path};
};

TEST_F(Checkpoints, DetectDamageToAnyByte) {
  const fs::path checkpoint = save({make_finished_result("run", 0.25)});
  const auto read = [&]() -> std::optional<Record> {
    const auto index = read_checkpoint_index(checkpoint);
    return index ? read_checkpoint_record(checkpoint, index->at(0).offset) : std::nullopt;
  };
  ASSERT_EQ(read(), make_sample_record(0.25));
  const std::string bytes = read_file(checkpoint);
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    std::string flipped = bytes;
    flipped[offset] = static_cast<char>(flipped[offset] ^ (1 << offset % 8));
    for (const std::string& damaged : {flipped, bytes.substr(0, offset)}) {
      remove(checkpoint);  // truncating instead makes some file systems wait for the disk
      write_file(checkpoint, damaged);
      ASSERT_FALSE(read()) << "at byte " << offset;
    }
  }
}

TEST_F(Checkpoints, SumAnExactCoverOfOverlappingRanges) {
  save({make_partial_result({0, 4}), make_partial_result({0, 7}), make_partial_result({3, 10})});
  EXPECT_EQ(merge_checkpoints(path).unfinished_runs, 1);
  EXPECT_FALSE(exists(path));
  EXPECT_EQ(count_unmerged_runs(path), 0);

  save({make_partial_result({4, 6}), make_partial_result({6, 10}), make_partial_result({6, 10})});
  EXPECT_EQ(count_unmerged_runs(path), 1);
  EXPECT_EQ(merge_checkpoints(path).added_runs, 1);
  const Record record = ResultsFile(path).read("long");
  EXPECT_THAT(record.array("deviation_sq"), Each(DoubleNear(0.25, 1e-15)));
  EXPECT_THAT(record.array("lambda1_upper"),
              ElementsAre(DoubleNear(1, 1e-15), DoubleNear(std::sqrt(2), 1e-15)));
  EXPECT_EQ(record.attribute<double>("seconds_measure"), 3);
  EXPECT_FALSE(record.attributes.contains(kSumRuleToleranceAttribute));
  EXPECT_FALSE(exists(output.checkpoint_directory()));
}

TEST_F(Checkpoints, OfDifferentVersionsAreNotAdded) {
  PartialResult other = make_partial_result({5, 10});
  other.key.program_version = "another";
  save({make_partial_result({0, 5}), other});
  EXPECT_EQ(merge_checkpoints(path).added_runs, 0);
}

TEST_F(Checkpoints, ThatFailASelfCheckAreNotStored) {
  const auto merge_with_error_in = [&](const std::string& dataset) {
    PartialResult corrupted = make_partial_result({5, 10});
    std::get<std::vector<double>>(corrupted.record.datasets[dataset].values)[1] += 1e-6;
    const fs::path checkpoint =
        save({make_partial_result({0, 5}), corrupted, make_finished_result("valid")});
    const MergeReport report = merge_checkpoints(path);
    EXPECT_THAT(ResultsFile(path).run_names(), ElementsAre("valid"));
    EXPECT_TRUE(remove(checkpoint));
    return report.errors;
  };
  EXPECT_THAT(merge_with_error_in("energy"), ElementsAre(HasSubstr("disagree")));
  EXPECT_THAT(merge_with_error_in("deviation_sq"), ElementsAre(HasSubstr("sum rule")));
}

TEST_F(Checkpoints, ReportShardsWhoseWorkIsMissingOrDamaged) {
  const std::vector results = {make_finished_result("a"), make_partial_result({0, 5}),
                               make_partial_result({5, 10}), make_finished_result("b")};
  write_shard_list(output,
                   {{results[0].key}, {results[1].key}, {results[2].key}, {}, {results[3].key}});
  save({results[0], results[1]});
  resize_file(save({results[3]}), 100);
  const MissingShards missing = merge_checkpoints(path).missing.at(0);
  EXPECT_THAT(missing.shards, ElementsAre(2, 4));
  EXPECT_EQ(missing.first_run, "long");
  EXPECT_EQ(missing.program_version, "test");
  save({results[2], results[3]});
  EXPECT_TRUE(merge_checkpoints(path).missing.empty());
  EXPECT_THAT(ResultsFile(path).run_names(), ElementsAre("a", "b", "long"));
}

TEST_F(Checkpoints, KeepUnrelatedFilesInTheirDirectory) {
  write_file(output.checkpoint_directory() / "notes.part", "mine");
  write_file(output.checkpoint_directory() / "notes.tmp", "mine");
  save({make_finished_result("run")});
  merge_checkpoints(path);
  EXPECT_EQ(read_file(output.checkpoint_directory() / "notes.part"), "mine");
  EXPECT_EQ(read_file(output.checkpoint_directory() / "notes.tmp"), "mine");
}

// Otherwise many jobs on one output could abort each other's merges indefinitely.
TEST_F(Checkpoints, MergeIsNotAbortedByJobsThatStartSaveOrExit) {
  save({make_finished_result("early")});
  merge_checkpoints(path);
  const StagingDirectory saving(output);
  save({make_finished_result("late")});
  ResultsTransaction merging(output);
  merging.add("late", make_sample_record(0));

  const Recorder starting(output, true);
  EXPECT_EQ(merge_checkpoints(path, {"early"}).added_runs, 0);
  EXPECT_FALSE(saving.is_revoked());
  EXPECT_TRUE(merging.commit());
}

TEST_F(Checkpoints, LoseNothingWhenManyProcessesSaveAndMerge) {
  constexpr int kProcesses = 4;
  constexpr int kRuns = 10;
  std::vector<pid_t> children;
  for (int process = 0; process < kProcesses; ++process) {
    if (children.emplace_back(fork()) != 0) continue;
    [&]() noexcept {
      for (int run = 0; run < kRuns; ++run) {
        save({make_finished_result(std::to_string(process * kRuns + run))});
        merge_checkpoints(path);
      }
    }();
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(ResultsFile(path).run_names().size(), kProcesses * kRuns);
}

TEST(FormatShards, UsesSbatchArraySyntax) {
  EXPECT_EQ(format_shards({0, 2, 3, 4, 7, 8}), "0,2-4,7-8");
  EXPECT_EQ(format_shards({5}), "5");
}

}  // namespace
}  // namespace ethmeasure::test
