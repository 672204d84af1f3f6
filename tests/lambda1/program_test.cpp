#include <fmt/format.h>

#include <ranges>
#include <regex>

#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Lambda1Program : public ProgramTest {};

TEST_P(Lambda1Program, ReadsAWitnessBackAsAnObservable) {
  for (const std::string model :
       {"model = 'ising'\nL = 8\n", "model = 'fermion-tv'\nL = 9\nk = 1\n",
        "model = 'bose-hubbard'\nL = 4\nboundary = 'open'\n", "spin = 1\nL = 4\n"}) {
    SCOPED_TRACE(model);
    const std::string settings = model + "shell-factor = 1\nwindow-width = 0.2\nm-max = 2\n";
    write_file(program.get_path("run.toml"), settings);
    const Record record = compute_result("run.toml --lambda1 exact --lambda1-tolerance 0.1");
    write_file(program.get_path("run.toml"),
               settings + std::get<std::string>(record.datasets.at("witness/2").values));
    const Record observed = compute_result("run.toml");
    const std::int64_t state = record.array<std::int64_t>("lambda1_state")[1];
    EXPECT_NEAR(observed.array("observables/witness/diagonal")[state] -
                    observed.array("observables/witness/microcanonical")[state],
                record.array("lambda1")[2], 1e-9);
  }
}

// The job is large enough for several units at each m.
TEST_P(Lambda1Program, AgreesInShards) {
  const std::string job = "--model ising --L 12 --m-max 2 --lambda1 exact --lambda1-tolerance 0.5";
  const Record whole = compute_result(job);
  for (int shard = 0; shard < 4; ++shard) {
    expect_outcome(program.run(fmt::format("{}{} --shard {}/4 --output out.h5", job,
                                           get_device_flag(), shard)),
                   0);
    if (shard == 2) {
      EXPECT_NE(program.run("merge out.h5").status, 0);
    }
  }
  expect_outcome(program.run("merge out.h5"), 0);
  const Record merged = program.read_runs("out.h5").begin()->second;
  EXPECT_TRUE(
      std::ranges::equal(std::views::keys(merged.datasets), std::views::keys(whole.datasets)));
  EXPECT_TRUE(merged.attribute<bool>("lambda1_converged"));
  for (int m = 0; m < 2; ++m) {
    EXPECT_LE(merged.array("lambda1")[2 * m], whole.array("lambda1")[2 * m + 1] + 1e-9);
    EXPECT_GE(merged.array("lambda1")[2 * m + 1], whole.array("lambda1")[2 * m] - 1e-9);
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Lambda1Program);

class Lambda1Command : public testing::Test, public Program {};

TEST_F(Lambda1Command, ShowsTheBoundsAndTheLeadingTerms) {
  const std::string job = "--model ising --L 8 --m-max 3 --shell-factor 1 --window-width 0.2";
  const std::string plain = run(job).out;
  EXPECT_THAT(plain,
              ContainsRegex("e-01\n  2 [^\n]* vacuous\n  3 [^\n]* vacuous\n.*--lambda1 exact"));
  const std::string exact = run(job + " --lambda1 exact").out;
  EXPECT_THAT(exact, Not(HasSubstr("vacuous")));
  EXPECT_THAT(exact, ContainsRegex("0.261801 +0.261801 +20\n"));
  EXPECT_THAT(exact,
              ContainsRegex("\n  1  -1 X0 .*\n  2 [^\n]* Z0 Z1 [^\n]*averaged over translations"));
}

TEST_F(Lambda1Command, StoresTheBoundsOfAStalledIterationAndWarns) {
  expect_outcome(run("--L 5 --m-max 2 --shell-factor 2 --window-width 0.3 --lambda1 exact "
                     "--lambda1-tolerance 1e-17 --output out.h5"),
                 0, "stalled");
  const Record record = read_runs("out.h5").begin()->second;
  EXPECT_FALSE(record.attribute<bool>("lambda1_converged"));
  EXPECT_GT(record.array("lambda1")[3], record.array("lambda1")[2]);
  EXPECT_LT(record.array("lambda1")[3], record.array("lambda1")[2] * 1.001);
}

TEST_F(Lambda1Command, RefusesBadSettings) {
  expect_outcome(run("--L 6 --lambda1 exact --m-max 0"), 2, "m-max is 0");
  expect_outcome(run("--L 6 --lambda1 yes"), 2, "bounds");
  expect_outcome(run("--L 6 --lambda1 exact --lambda1-tolerance 0"), 2, "out of range");
}

TEST_F(Lambda1Command, NamesTheLargestMThatFits) {
  const std::string job = "--model ising --L 14 --max-memory 250M --lambda1 ";
  const Outcome refusal = run(job + "exact");
  expect_outcome(refusal, 3);
  std::smatch match;
  ASSERT_TRUE(std::regex_search(
      refusal.log, match,
      std::regex("fits with m-max = 1, or with lambda1 = bounds and m-max = (\\d+)")))
      << refusal.log;
  const int m_max = std::stoi(match[1]);
  EXPECT_THAT(run(fmt::format("{}bounds --m-max {} --dry-run", job, m_max)).log,
              Not(HasSubstr("needs at least")));
  expect_outcome(run(fmt::format("{}bounds --m-max {}", job, m_max + 1)), 3,
                 fmt::format("fits with m-max = {}", m_max));
  expect_outcome(run(job + "bounds --dry-run"), 0, fmt::format("fits with m-max = {}", m_max));
}

TEST_F(Lambda1Command, SummaryFitsTheTightestBounds) {
  const std::string job = "--model ising --L 6:8 --m-max 2 --shell-factor 2 --window-width 0.3 ";
  const auto get_fit = [&](const std::string& files) {
    const std::string text = run("summary " + files).out;
    std::smatch match;
    EXPECT_TRUE(
        std::regex_search(text, match, std::regex("Λ₁ at most, m = 2 +(\\S+ ± \\S+) +6 7 8")))
        << text;
    return match[1].str();
  };
  run(job + "--lambda1 exact --output exact.h5");
  run(job + "--lambda1 none,bounds --output others.h5");
  EXPECT_EQ(get_fit("others.h5 exact.h5"), get_fit("exact.h5"));
  EXPECT_NE(get_fit("others.h5"), get_fit("exact.h5"));
  EXPECT_THAT(run("summary others.h5").out, HasSubstr("lambda1 = none"));
  EXPECT_THAT(run("summary exact.h5").out, ContainsRegex("Common settings:[^\n]*lambda1 = exact"));
  run("--L 6 --m-max 1 --lambda1 bounds --output random.h5");
  EXPECT_THAT(run("summary exact.h5 random.h5").out, HasSubstr("lambda1 = bounds"));
  EXPECT_THAT(run("summary exact.h5 --window-width 0.1").out, Not(HasSubstr("Λ₁ at most")));
}

}  // namespace
}  // namespace ethmeasure::test
