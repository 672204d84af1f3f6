#include <algorithm>
#include <sstream>

#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

struct Table {
  std::vector<double> energy;
  std::vector<std::int64_t> shell_size;
  std::vector<double> deviation_sq;
};

Table read_table(const fs::path& path) {
  std::string text = read_file(path);
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines(text.substr(text.find('\n') + 1));
  Table table;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream row(line);
    row >> table.energy.emplace_back() >> table.shell_size.emplace_back();
    for (double value = 0; row >> value;) table.deviation_sq.push_back(value);
  }
  return table;
}

class WholeProgram : public ProgramTest {};

TEST_P(WholeProgram, GivesEveryReferenceTable) {
  int table_count = 0;
  for (fs::path path : fs::directory_iterator("tests/reference")) {
    if (path.extension() != ".toml") continue;
    SCOPED_TRACE(path);
    write_file(program.get_path("run.toml"), read_file(path));
    const Record record = compute_result("run.toml");
    const Table table = read_table(path.replace_extension(".csv"));
    EXPECT_THAT(record.array("energy"), Pointwise(DoubleNear(1e-9), table.energy));
    EXPECT_EQ(record.array<std::int64_t>("shell_size"), table.shell_size);
    EXPECT_THAT(record.array("deviation_sq"), Pointwise(DoubleNear(1e-9), table.deviation_sq));
    ++table_count;
  }
  EXPECT_EQ(table_count, 17);
}

TEST_P(WholeProgram, RepeatsARunFromItsStoredConfig) {
  for (const char* arguments :
       {"--L 7 --sample 3 --k 2 --observable 'zz=Z0 Z1' --entropy", "--L 4 --spin 1 --m-max 2",
        "--model xxz --L 8 --param W=2 --boundary open --states window --window-center 0.4",
        "--model xxz --L 8 --param Delta=1 --total-spin 1 --k 1", "--model pxp --L 10",
        "--model random-boson --L 5 --N 3 --seed 9", "--model random-fermion --L 8 --k 3"}) {
    SCOPED_TRACE(arguments);
    const Record first = compute_result(arguments);
    write_file(program.get_path("config.toml"),
               std::get<std::string>(first.datasets.at("config").values));
    Record again = compute_result("config.toml");
    again.datasets["config"] = first.datasets.at("config");  // it has no `sample` any more
    expect_same_data(again, first);
  }
}

TEST_P(WholeProgram, GivesTheSameBitsAgain) {
  for (const char* arguments : {"--L 10", "--L 5:7 --sample 0:5", "--model fermion-tv --L 10"}) {
    expect_same_runs(compute_results(arguments), compute_results(arguments));
  }
}

TEST_P(WholeProgram, AgreesWithTheCpuWithinDegenerateLevels) {
  const std::string arguments = "--model xxz --L 8 --k none --reflection none --shell-factor 1";
  const Runs on_cpu = program.compute_results(arguments + " --threads 1");
  EXPECT_GT(on_cpu.begin()->second.attribute<std::int64_t>("degenerate_levels"), 0);
  expect_same_runs(compute_results(arguments + " --threads 3"), on_cpu, 1e-9);
}

TEST_P(WholeProgram, GivesASampleOfASweepAsItDoesAlone) {
  const std::string arguments = "--L 7 --entropy --observable 'x=X0' --sample ";
  const Runs sweep = compute_results(arguments + "0:9");
  const auto [name, alone] = *compute_results(arguments + "6").begin();
  expect_same_data(sweep.at(name), alone, 1e-9);
}

TEST_P(WholeProgram, StoresVectorsThatExpandIntoProductStates) {
  const Record record = compute_result("--model ising --L 6 --k 1 --save-vectors all");
  const std::int64_t length = record.datasets.at("vectors").shape[1];
  const auto& index = record.array<std::int64_t>("basis/index");
  ASSERT_EQ(record.array<std::uint8_t>("basis/digits").size(), 6 * index.size());
  for (const std::int64_t state : record.array<std::int64_t>("vector_state")) {
    double ipr = 0;
    for (std::size_t s = 0; s < index.size(); ++s) {
      const double weight = std::norm(record.array<Complex>("basis/amplitude")[s] *
                                      record.array<Complex>("vectors")[state * length + index[s]]);
      ipr += weight * weight;
    }
    EXPECT_NEAR(ipr, record.array("ipr")[state], 1e-12);
  }
}

TEST_P(WholeProgram, StoresARunWithAnEmptyWindow) {
  const Record record = compute_result(
      "--model ising --L 4 --window-width 1e-6 --states window --save-vectors window --entropy");
  EXPECT_THAT(record.datasets.at("deviation_sq").shape, testing::ElementsAre(0, 4));
  EXPECT_THAT(record.array("lambda2"), testing::Each(testing::IsNan()));
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(WholeProgram);

TEST(Record, HasEveryNameOfTheInterface) {
  const Record record = Program().compute_results("--model ising --L 8 --entropy").begin()->second;
  std::istringstream attributes(
      "model L spin boundary constraint k sz reflection flip z_parity particle_hole combined "
      "total_spin m_max shell_factor window_center window_width states bulk entropy save_vectors "
      "sample seed precision param_Jx dimension space_dimension shell_half_width window_min "
      "window_max window_states min_shell_size mean_gap_ratio window_gap_ratio degenerate_levels "
      "unresolved_symmetries residual sum_rule_error device version seconds_build "
      "seconds_diagonalize seconds_measure");
  for (std::string name; attributes >> name;) EXPECT_TRUE(record.attributes.contains(name)) << name;
  std::istringstream datasets(
      "energy state shell_size multiplicity deviation_sq lambda2 lambda1_upper ipr entropy config");
  for (std::string name; datasets >> name;) EXPECT_TRUE(record.datasets.contains(name)) << name;
}

TEST(Table, ShowsBothBoundsAndTheLogTheWarnings) {
  const Program program;
  const Outcome outcome = program.run("--model xxz --L 8 --k none --reflection none --output r.h5");
  const Record record = program.read_runs("r.h5").begin()->second;
  std::istringstream row(outcome.out.substr(outcome.out.find("\n  2 ")));
  std::array<double, 3> cells{};
  row >> cells[0] >> cells[1] >> cells[2];
  EXPECT_THAT(cells, Pointwise(DoubleNear(1e-5), {2.0, record.array("lambda2")[1],
                                                  record.array("lambda1_upper")[1]}));
  for (const char* warning : {"fewer than 10", "degenerate", "unresolved: k"}) {
    EXPECT_THAT(outcome.log, HasSubstr(warning));
  }
}

TEST(Log, CountsTheWarningsOfALargeSweep) {
  const Outcome outcome = Program().run("--L 5 --sample 0:99 --window-width 1");
  expect_outcome(outcome, 0, "97 more runs with small shells");
  EXPECT_LT(std::ranges::count(outcome.log, '\n'), 12);
}

}  // namespace
}  // namespace ethmeasure::test
