#include "summary/summary.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "config/read_job.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "storage/results_file.hpp"
#include "support/input_error.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Record> compute_records(const std::string& toml) {
  const Job job = parse_job(toml);
  std::vector<Record> records;
  for (const SweepPoint& point : job.points) {
    for (std::int64_t draw = 0; draw < job.count_draws(point); ++draw) {
      for (Record& record : compute_runs(job.make_run_spec(point, draw))) {
        records.push_back(std::move(record));
      }
    }
  }
  return records;
}

class SummaryTest : public testing::Test {
 protected:
  // Each call makes another file.
  void store(const std::vector<Record>& records) {
    std::map<std::string, Record> runs;
    for (const Record& record : records) runs["run" + std::to_string(runs.size())] = record;
    files_.push_back(directory_ / (std::to_string(file_count_++) + ".h5"));
    add_runs(files_.back(), runs);
  }
  Summary summarize_files(const SummaryOptions& options = {}) { return summarize(files_, options); }
  std::string format_csv(SummaryTable table) {
    std::ostringstream out;
    write_summary_csv(summarize_files({table}), table, out);
    return out.str();
  }

  // Returns, for each series, the sizes of its groups.
  std::vector<std::vector<int>> find_series_sizes(const std::string& toml) {
    files_.clear();
    store(compute_records("m-max=0\n" + toml));
    const Summary result = summarize_files();
    std::vector<std::vector<int>> sizes;
    for (const Series& series : result.series) {
      sizes.emplace_back();
      for (const std::size_t group : series.groups) {
        sizes.back().push_back(result.groups[group].get_site_count());
      }
    }
    return sizes;
  }

 private:
  test::ScratchDirectory directory_;
  int file_count_ = 0;
  std::vector<std::filesystem::path> files_;
};

TEST_F(SummaryTest, AveragesDrawsAndCountsARepeatedRunOnce) {
  const std::vector<Record> runs = compute_records("L=8\nm-max=2\nsample='0:2'\nseed=[0,5]");
  store(runs);
  store({runs[1], runs[4]});
  Average ratio;
  Average upper;
  for (const Record& run : runs) {
    ratio.add(run.attribute<double>("mean_gap_ratio"));
    upper.add(run.array("lambda1_upper")[1]);
  }
  const Summary result = summarize_files();
  EXPECT_EQ(result.repeated_run_count, 2);
  ASSERT_EQ(result.groups.size(), 1);
  const Group& group = result.groups[0];
  EXPECT_EQ(group.run_count, 6);
  EXPECT_DOUBLE_EQ(group.find_average({"mean_gap_ratio"})->get_mean(), ratio.get_mean());
  EXPECT_DOUBLE_EQ(group.find_average({"lambda1_upper", 2})->get_error(), upper.get_error());
}

TEST_F(SummaryTest, NeverMixesSectorsOrModels) {
  store(compute_records("L=5\nm-max=0\nk='all'\nsample='0:1'"));
  for (const char* terms : {"term=[{ops='Z0 Z1'},{ops='X0'}]", "term=[{ops='Z0 Z2'},{ops='X0'}]"}) {
    store(compute_records(std::string("model='custom'\nparticles='spin'\nL=[6,7]\nm-max=0\n") +
                          terms));
  }
  const Summary result = summarize_files();
  EXPECT_EQ(result.groups.size(), 5 + 4);
  ASSERT_EQ(result.series.size(), 2);
  EXPECT_EQ(result.series[0].groups.size(), 2);
}

TEST_F(SummaryTest, SeriesAllowSettingsThatScaleWithTheSize) {
  const std::vector<int> all = {6, 7, 8, 9};
  const std::vector<int> even = {6, 8, 10};
  EXPECT_THAT(find_series_sizes("model='xxz'\nL='6:9'"), ElementsAre(all));
  EXPECT_THAT(find_series_sizes("model='xxz'\nL='6:10:2'\nparams={Delta=1}"), ElementsAre(even));
  EXPECT_THAT(find_series_sizes("model='fermion-tv'\nL='6:9'"), ElementsAre(all));
  EXPECT_THAT(find_series_sizes("model='fermion-tv'\nL='6:9'\nN=3"), ElementsAre(all));
  EXPECT_THAT(find_series_sizes("model='ising'\nL='6:10:2'\nk=[0,'L/2']"), ElementsAre(even, even));
  EXPECT_THAT(find_series_sizes("model='bose-hubbard'\nL=[4,6]\nfilling=[0.5,1.5]"),
              ElementsAre(ElementsAre(4, 6), ElementsAre(4, 6)));
  EXPECT_THAT(
      find_series_sizes("model='xxz'\nL=[6,8]\nflip=[1,-1,'none']\nk='none'\nreflection='none'"),
      testing::SizeIs(3));
}

TEST_F(SummaryTest, AWholeSectorContinuesTheSeriesOfBlock0) {
  EXPECT_THAT(find_series_sizes("model='custom'\nparticles='spin'\nL='5:11:2'\n"
                                "term=[{ops='Y0 Y1'},{ops='Z0 Z1'},{ops='X0 X1',coeff=0.6}]"),
              ElementsAre(ElementsAre(5, 7, 9, 11)));
}

TEST_F(SummaryTest, PrefersARecomputedRunToThatOfTheRelease) {
  const Record recomputed = compute_records("L=6\nm-max=0")[0];
  Record released = recomputed;
  for (const char* name : {"block", "block_count", "block_test"}) released.attributes.erase(name);
  store({released});
  EXPECT_EQ(summarize_files().groups.at(0).warnings[kUntested], 1);
  store({recomputed});
  const Summary result = summarize_files();
  EXPECT_EQ(result.repeated_run_count, 1);
  EXPECT_EQ(result.groups.at(0).warnings[kUntested], 0);
}

TEST_F(SummaryTest, FitsAcrossFilesThatMeasuredDifferently) {
  const Record small = compute_records("model='ising'\nL=9")[0];
  const Record large = compute_records("model='ising'\nL=11\nm-max=1\nstates='window'")[0];
  store({large});
  store({small});
  const Summary result = summarize_files();
  ASSERT_EQ(result.series.size(), 1);
  ASSERT_EQ(result.series[0].fits.size(), 2);
  const SeriesFit& fit = result.series[0].fits[0];
  EXPECT_EQ(fit.quantity, (Quantity{"lambda2", 1}));
  EXPECT_NEAR(fit.decay.rate, std::log(small.array("lambda2")[0] / large.array("lambda2")[0]) / 2,
              1e-12);
  EXPECT_THAT(fit.warnings[kSmallShells], ElementsAre(9, 11));
}

TEST_F(SummaryTest, DoesNotFitRoundingError) {
  store(compute_records("model='xxz'\nL=[10,12]\nm-max=2\nwindow-width=0.5\nshell-factor=1"));
  const std::vector<SeriesFit> fits = summarize_files().series.at(0).fits;
  EXPECT_THAT(fits.at(0).omitted_sizes,
              ElementsAre(10, 12));  // flip and sz forbid every one-body part
  EXPECT_THAT(fits.at(0).decay.rate, testing::IsNan());
  EXPECT_THAT(fits.at(2).sizes, ElementsAre(10, 12));
}

TEST_F(SummaryTest, CountsEmptyWindowsAndKeepsThemOutOfMeans) {
  const std::vector<Record> runs =
      compute_records("L=6\nsample='0:19'\nshell-factor=2\nwindow-width=0.04");
  store(runs);
  Average lower;
  for (const Record& run : runs) lower.add(run.array("lambda2")[2]);
  ASSERT_GT(lower.get_count(), 0);
  ASSERT_LT(lower.get_count(), 20);
  const Group group = summarize_files().groups.at(0);
  EXPECT_EQ(group.warnings[kEmptyWindow], 20 - lower.get_count());
  EXPECT_NEAR(group.find_average({"lambda2", 3})->get_mean(), lower.get_mean(), 1e-15);
}

TEST_F(SummaryTest, AnotherWindowGivesWhatANewRunWould) {
  const std::string model = "L=9\nm-max=2\nobservable=[{name='z',ops='Z0'}]\n";
  const SummaryOptions options{.overrides = {{"window-center", "0.3"}, {"window-width", "1/5"}}};
  store(compute_records(model));
  const Group moved = summarize_files(options).groups.at(0);
  const Record fresh = compute_records(model + "window-center=0.3\nwindow-width=0.2")[0];
  double max_deviation = 0;
  for (std::size_t state = 0; state < fresh.array("energy").size(); ++state) {
    const double energy = fresh.array("energy")[state];
    if (energy < fresh.attribute<double>("window_min")) continue;
    if (energy > fresh.attribute<double>("window_max")) break;
    max_deviation =
        std::max(max_deviation, std::abs(fresh.array("observables/z/diagonal")[state] -
                                         fresh.array("observables/z/microcanonical")[state]));
  }
  EXPECT_DOUBLE_EQ(moved.find_average({"lambda2", 2})->get_mean(), fresh.array("lambda2")[1]);
  EXPECT_DOUBLE_EQ(moved.find_average({"largest_deviation", 0, "z"})->get_mean(), max_deviation);

  store(compute_records("L=8\nm-max=1\nstates='window'"));
  EXPECT_THAT(test::capture_input_error([&] { summarize_files(options); }),
              HasSubstr("states = all"));
}

TEST_F(SummaryTest, CsvKeepsNamesAsText) {
  store(
      compute_records("model='ising'\nL=8\nm-max=0\nobservable=[{name='@SUM(\"a\",b)',ops='Z0'}]"));
  EXPECT_THAT(format_csv(SummaryTable::kMeans),
              HasSubstr(R"csv(rms_deviation,,"'@SUM(""a"",b)",)csv"));
  EXPECT_THAT(format_csv(SummaryTable::kRuns),
              HasSubstr(R"csv(,"rms_deviation_@SUM(""a"",b)",)csv"));
}

TEST_F(SummaryTest, NamesWhatIsWrongWithAnAlteredRun) {
  Record run = compute_records("L=6")[0];
  run.datasets["shell_size"] = {{1}, std::vector<std::int64_t>{3}};
  store({run});
  EXPECT_THAT(test::capture_input_error([&] { summarize_files(); }),
              HasSubstr("dataset shell_size"));
}

}  // namespace
}  // namespace ethmeasure
