#include "storage/results_file.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "storage/hdf5_file.hpp"
#include "storage/results_transaction.hpp"
#include "storage/sample_records.hpp"
#include "support/input_error.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

class Results : public testing::Test {
 protected:
  void add(const std::string& run) const { add_runs(path, {{run, make_sample_record(1)}}); }
  [[nodiscard]] std::vector<std::string> read_run_names() const {
    return ResultsFile(path).run_names();
  }

  void expect_rejected_and_unmodified(const std::string& cause) const {
    const std::string before = read_file(path);
    EXPECT_THAT(capture_input_error([&] { add("new"); }), HasSubstr(cause));
    EXPECT_EQ(read_file(path), before);
    EXPECT_FALSE(exists(Output(path).checkpoint_directory()));
  }

  ScratchDirectory directory;
  fs::path path = directory / "results.h5";
};

TEST_F(Results, RoundTripEveryType) {
  Record record = make_sample_record(0.1);
  record.datasets["large"] = {{20000}, std::vector<double>(20000, 0.3)};
  add_runs(path, {{"run", record}});
  EXPECT_EQ(ResultsFile(path).read("run"), record);
}

TEST_F(Results, ReadOnlyRequestedNames) {
  add("run");
  const Record record = ResultsFile(path).read(
      "run", [](std::string_view name) { return name.starts_with("observables/"); },
      reject_all_names);
  EXPECT_THAT(record.datasets, ElementsAre(Key("observables/z z/diagonal")));
  EXPECT_TRUE(record.attributes.empty());
}

TEST_F(Results, KeepExistingRunsAndMode) {
  add("b");
  permissions(path, fs::perms(0640));
  add_runs(path, {{"a", make_sample_record(2)}, {"b", make_sample_record(2)}});
  EXPECT_EQ(ResultsFile(path).read("a"), make_sample_record(2));
  EXPECT_EQ(ResultsFile(path).read("b"), make_sample_record(1));
  EXPECT_EQ(status(path).permissions(), fs::perms(0640));
}

TEST_F(Results, AreWrittenThroughASymlink) {
  create_symlink("target.h5", path);
  add("a");
  add("b");
  EXPECT_TRUE(is_symlink(path));
  EXPECT_THAT(ResultsFile(directory / "target.h5").run_names(), ElementsAre("a", "b"));
}

TEST_F(Results, NeverReplaceAnotherFile) {
  write_file(path, "my thesis");
  expect_rejected_and_unmodified("not an HDF5 file");
  remove(path);
  add("run");
  resize_file(path, file_size(path) / 2);
  expect_rejected_and_unmodified("truncated file");
  Hdf5Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)).close();
  expect_rejected_and_unmodified("not a results file");
}

TEST_F(Results, OfALaterFormatAreRejected) {
  add("run");
  {
    const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const std::int64_t later = kFormatVersion + 1;
    H5Awrite(Hdf5Handle(H5Aopen(file, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT64, &later);
  }
  expect_rejected_and_unmodified("format version 2");
}

TEST_F(Results, CommitOnlyTheLaterOfTwoConcurrentTransactions) {
  add("old");
  ResultsTransaction early{Output(path)};
  ResultsTransaction late{Output(path)};
  early.add("early", make_sample_record(1));
  late.add("late", make_sample_record(1));
  EXPECT_TRUE(early.is_aborted());
  EXPECT_FALSE(early.commit());
  EXPECT_TRUE(late.commit());
  EXPECT_THAT(read_run_names(), ElementsAre("late", "old"));
}

TEST_F(Results, KeepAFileThatAppearedDuringTheTransaction) {
  ResultsTransaction transaction{Output(path)};
  transaction.add("run", make_sample_record(1));
  write_file(path, "my thesis");
  EXPECT_FALSE(transaction.commit());
  EXPECT_EQ(read_file(path), "my thesis");
}

// The file was written by `ethmeasure tests/storage/format-1.toml`, and must never be regenerated.
TEST(FormatVersion1, StaysReadable) {
  const ResultsFile file("tests/storage/format-1.h5");
  ASSERT_EQ(file.run_names().size(), 2);
  const Record record = file.read(file.run_names().front());
  EXPECT_EQ(record.attribute<std::string>("model"), "xxz");
  EXPECT_EQ(record.attribute<std::int64_t>("dimension"), 20);
  EXPECT_EQ(record.attribute<double>("param_W"), 1.5);
  EXPECT_TRUE(record.attribute<bool>("entropy"));
  EXPECT_THAT(record.datasets.at("deviation_sq").shape, ElementsAre(20, 6));
  const auto first_row = record.array("deviation_sq").begin() + 10 * 6;
  EXPECT_NEAR(std::accumulate(first_row, first_row + 6, 0.0),
              1 - 1.0 / record.array<std::int64_t>("shell_size")[10], 1e-12);
  EXPECT_EQ(record.array("observables/zz/diagonal").size(), 20);
  EXPECT_EQ(record.array<Complex>("basis/amplitude").size(), 20);
}

}  // namespace
}  // namespace ethmeasure::test
