// A stage that the library does not know. It is registered for this whole test program.
#include "analysis/stage.hpp"

#include <cmath>

#include "app/command_line.hpp"
#include "config/read_job.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "scheduling/shard_estimate.hpp"
#include "summary/summary.hpp"
#include "support/input_error.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

using testing::HasSubstr;

std::int64_t get_harmonic_count(const RunSpec& spec) {
  const auto option = spec.options.find("harmonic-count");
  return option == spec.options.end() ? 0 : std::get<std::int64_t>(option->second);
}

// One unit for each harmonic. The costs are high enough for shards to split a run.
class HarmonicsPlan final : public WorkPlan {
 public:
  explicit HarmonicsPlan(std::int64_t count) : costs_(count, 1e8) {}

  [[nodiscard]] const std::vector<double>& get_unit_costs() const override { return costs_; }
  [[nodiscard]] double get_cpu_fraction() const override { return 1; }
  [[nodiscard]] Workspace estimate_workspace(ScalarType /*type*/, std::int64_t /*state_count*/,
                                             std::int64_t /*shell_size*/,
                                             bool /*gpu*/) const override {
    return {};
  }

 private:
  std::vector<double> costs_;
};

// Stores the sum of cos(n E) over n = 1 ... harmonic-count for each measured eigenstate.
class HarmonicsStage final : public Stage {
 public:
  [[nodiscard]] std::vector<Setting> get_settings() const override {
    return {make_option_setting(
        {"harmonic-count", Setting::Kind::kInteger, "INT", "Harmonics to sum [0]"}, std::int64_t{0},
        [](const SettingValue& value) { return value.parse_integer(0, 100); })};
  }
  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"harmonic_sum", estimate_column_bytes, SummaryUse::kMeans, MergeRule::kSum},
            {.name = "harmonic_steps", .merge = MergeRule::kSum}};
  }
  [[nodiscard]] bool is_enabled(const RunSpec& spec) const override {
    return get_harmonic_count(spec) > 0;
  }
  [[nodiscard]] std::optional<std::int64_t> get_plan_key(const RunSpec& spec) const override {
    return get_harmonic_count(spec);
  }
  [[nodiscard]] std::shared_ptr<const WorkPlan> make_plan(const RunSpec& spec,
                                                          const Sector& /*basis*/) const override {
    return std::make_shared<HarmonicsPlan>(get_harmonic_count(spec));
  }

  void compute(const StageInput& input, Record& record) const override {
    std::vector<double> sums(input.shells.measured.size());
    const IndexRange states = input.step->shells.measured;
    for (std::int64_t state = states.first; state < states.last; ++state) {
      for (std::int64_t unit = input.step->units.first; unit < input.step->units.last; ++unit) {
        sums[state - input.shells.measured.first] +=
            std::cos(static_cast<double>(unit + 1) * input.system.energies[state]);
      }
    }
    record.datasets["harmonic_sum"] = make_column(std::move(sums));
    record.attributes["harmonic_steps"] = 1.0;
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    return {"Harmonics in the window", {{"window_harmonic_sum", "mean sum"}}};
  }
  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    if (!run.get_record().attributes.contains("harmonic_count")) return {};
    return {{{"window_harmonic_sum"}, compute_mean(run.get_window_rows("harmonic_sum"))}};
  }
};

// Precedes the first use of the settings, which are built from get_stages() once.
[[maybe_unused]] const bool kIsRegistered =
    get_stages().emplace_back(std::make_unique<HarmonicsStage>()) != nullptr;

class Extension : public testing::Test {
 protected:
  // Runs the command line in this process, expects success, and returns its standard output.
  static std::string run_command(const std::string& arguments,
                                 const std::vector<std::string>& last_tokens = {}) {
    std::vector<std::string> tokens = split_at(arguments, ' ');
    tokens.append_range(last_tokens);
    Origins origins;
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(EXPECT_EQ(app::run_command_line(tokens, origins), 0));
    return testing::internal::GetCapturedStdout();
  }
  void run_job(const std::string& arguments) { run_command(arguments + " --output", {output}); }

  Program program;  // the real program, which lacks the stage
  std::string output = program.get_path("out.h5");
};

const std::string kIsing = "--model ising --L 8 --window-width 0.5";

TEST_F(Extension, ItsSettingIsAFlagAndAKeyAndIsValidated) {
  EXPECT_THAT(run_command("--help"), HasSubstr("--harmonic-count"));
  const Job job = parse_job("L = 4\nharmonic_count = '0:2'");
  ASSERT_EQ(job.points.size(), 3);
  RunSpec spec = job.points[2].spec;
  EXPECT_EQ(get_harmonic_count(spec), 2);
  spec.options["harmonic-count"] = std::int64_t{101};
  EXPECT_THAT(capture_input_error([&] { compute_run(spec); }),
              HasSubstr("--harmonic-count 101 is out of range"));
}

TEST_F(Extension, ItsDefaultLeavesNamesAndRecordsUnchanged) {
  const Runs expected = program.compute_results(kIsing);
  run_job(kIsing + " --harmonic-count 0");
  expect_same_runs(program.read_runs("out.h5"), expected, 1e-12);
  EXPECT_EQ(parse_job("L = 5\nsample = '0:2'\nseed = 7\nharmonic-count = 0").output,
            "random-spin-L5-37e17687.h5");

  run_job(kIsing + " --harmonic-count 3");
  Runs runs = program.read_runs("out.h5");
  ASSERT_EQ(runs.erase(expected.begin()->first), 1);
  ASSERT_EQ(runs.size(), 1);
  const Record& record = runs.begin()->second;
  EXPECT_EQ(record.attribute<std::int64_t>("harmonic_count"), 3);
  EXPECT_THAT(std::get<std::string>(record.datasets.at("config").values),
              HasSubstr("harmonic-count = 3\n"));
}

TEST_F(Extension, ItsDatasetAndWorkCountInTheEstimates) {
  const auto estimate_job = [](int count) {
    return estimate_shards(parse_job("L = 11\nharmonic-count = " + std::to_string(count)), 1, 1)
        .at(0);
  };
  EXPECT_EQ(estimate_job(1).result_bytes - estimate_job(0).result_bytes, 8 * 188);
  EXPECT_GT(estimate_job(2).seconds, estimate_job(1).seconds);
}

TEST_F(Extension, ItsStepsAreShardedAndMergedBesideThoseOfTheMeasure) {
  for (const char* shard : {"2/3", "0/3", "1/3"})
    run_job(kIsing + " --harmonic-count 6 --shard " + shard);
  run_command("merge", {output});
  const Record record = program.read_runs("out.h5").begin()->second;
  EXPECT_GE(record.attribute<double>("harmonic_steps"), 3);
  std::vector<double> expected;
  for (const double energy : record.array("energy"))
    expected.push_back(std::sin(6.5 * energy) / (2 * std::sin(energy / 2)) - 0.5);
  EXPECT_THAT(record.array("harmonic_sum"),
              testing::Pointwise(testing::DoubleNear(1e-10), expected));
  EXPECT_THAT(
      record.array("deviation_sq"),
      testing::Pointwise(testing::DoubleNear(1e-12),
                         program.compute_results(kIsing).begin()->second.array("deviation_sq")));
}

TEST_F(Extension, ItsQuantityAppearsInTheSummary) {
  run_job(kIsing + " --harmonic-count 0,2");
  const Summary summary = summarize({output}, {});
  ASSERT_EQ(summary.groups.size(), 2);
  for (const Group& group : summary.groups) {
    const Average* const average = group.find_average({"window_harmonic_sum"});
    ASSERT_EQ(average != nullptr,
              group.settings.at("harmonic_count") != Attribute(std::int64_t{0}));
    if (average == nullptr) continue;
    const Record record = program.read_runs("out.h5").at(group.first_run);
    EXPECT_DOUBLE_EQ(average->get_mean(),
                     compute_mean(StoredRun(record).get_window_rows("harmonic_sum")));
  }
  EXPECT_THAT(run_command("summary", {output}),
              testing::AllOf(HasSubstr("Harmonics in the window"), HasSubstr("mean sum"),
                             HasSubstr("harmonic-count = 2")));
  EXPECT_THAT(run_command("summary --csv", {output}),
              testing::AllOf(HasSubstr(",harmonic_count,"), HasSubstr(",window_harmonic_sum,")));
}

}  // namespace
}  // namespace ethmeasure::test
