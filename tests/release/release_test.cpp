// Compatibility with the files that release 1.0.0 wrote for jobs/*.toml.
#include <algorithm>
#include <sstream>

#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;

using CsvRow = std::map<std::string, std::string>;  // by column name

std::string quote_path(const fs::path& path) { return '"' + absolute(path).string() + '"'; }

// Single precision rounds differently on each back end and at each SIMD width.
double get_tolerance(const std::string& precision) { return precision == "single" ? 1e-4 : 1e-9; }

std::vector<std::string> split_csv_line(const std::string& line) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char character : line) {
    if (character == '"') is_quoted = !is_quoted;
    if (character == ',' && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += character;
    }
  }
  return cells;
}

std::vector<CsvRow> parse_csv(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> names = split_csv_line(line);
  std::vector<CsvRow> rows;
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = split_csv_line(line);
    CsvRow& row = rows.emplace_back();
    for (std::size_t index = 0; index < names.size(); ++index) row[names[index]] = cells.at(index);
  }
  return rows;
}

// Gives each vector of `actual` the phase of its counterpart in `expected`, and compares them.
template <class Scalar>
void expect_same_vectors(const Record& actual, const Record& expected) {
  const std::vector<std::int64_t>& shape = expected.datasets.at("vectors").shape;
  ASSERT_EQ(actual.datasets.at("vectors").shape, shape);
  const std::vector<Scalar>& values = actual.array<Scalar>("vectors");
  const std::vector<Scalar>& expected_values = expected.array<Scalar>("vectors");
  for (std::int64_t first = 0; first < std::ssize(values); first += shape[1]) {
    Complex overlap = 0;
    for (std::int64_t i = first; i < first + shape[1]; ++i)
      overlap += std::conj(values[i]) * expected_values[i];
    for (std::int64_t i = first; i < first + shape[1]; ++i) {
      EXPECT_LT(std::abs(values[i] * overlap / std::abs(overlap) - expected_values[i]), 1e-9) << i;
    }
  }
}

class Release : public ProgramTest {
 protected:
  static std::vector<std::string> list_jobs() {
    std::vector<std::string> jobs;
    for (const fs::path& path : fs::directory_iterator("tests/release/jobs"))
      jobs.push_back(quote_path(path));
    EXPECT_EQ(jobs.size(), 11);
    return jobs;
  }
  void copy_released_file() {
    fs::copy("tests/release/release-1.0.0.h5", program.get_path("released.h5"));
  }
};

TEST_P(Release, JobsGiveTheSameNamesAttributesAndDatasets) {
  copy_released_file();
  const Runs released = program.read_runs("released.h5");
  Runs runs;
  for (const std::string& job : list_jobs()) runs.merge(compute_results(job));
  ASSERT_EQ(runs.size(), released.size());
  for (auto [name, expected] : released) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(runs.contains(name));
    Record& actual = runs.at(name);
    expected.attributes.erase("version");
    std::erase_if(actual.attributes,
                  [&](const auto& entry) { return !expected.attributes.contains(entry.first); });
    if (const auto vectors = expected.datasets.find("vectors");
        vectors != expected.datasets.end()) {
      const bool is_real = std::holds_alternative<std::vector<double>>(vectors->second.values);
      (is_real ? expect_same_vectors<double> : expect_same_vectors<Complex>)(actual, expected);
      actual.datasets.at("vectors") = vectors->second;
    }
    const double tolerance = get_tolerance(expected.attribute<std::string>("precision"));
    EXPECT_THAT(actual.array("energy"),
                testing::Pointwise(testing::DoubleNear(1e-9), expected.array("energy")));
    expect_same_runs({{name, actual}}, {{name, expected}}, tolerance);
  }
}

TEST_P(Release, JobsFindTheirRunsInTheReleasedFile) {
  copy_released_file();
  const std::string contents = read_file(program.get_path("released.h5"));
  for (const std::string& job : list_jobs()) {
    expect_outcome(program.run(job + " --output released.h5" + get_device_flag()), 0,
                   "to do: 0 of");
  }
  EXPECT_TRUE(read_file(program.get_path("released.h5")) == contents);
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Release);

std::vector<CsvRow> summarize_released_file(const std::string& name) {
  const Outcome outcome = Program().run("summary --csv " + quote_path("tests/release/" + name));
  expect_outcome(outcome, 0);
  return parse_csv(outcome.out);
}

TEST(ReleasedFile, HasTheReleasedSummary) {
  const std::vector<CsvRow> rows = summarize_released_file("release-1.0.0.h5");
  const std::vector<CsvRow> expected =
      parse_csv(read_file("tests/release/release-1.0.0-means.csv"));
  ASSERT_EQ(rows.size(), expected.size());
  // The order of the quantities within a group is not part of the format.
  for (const CsvRow& expected_row : expected) {
    SCOPED_TRACE(expected_row.at("first_run") + ' ' + expected_row.at("quantity"));
    const auto row = std::ranges::find_if(rows, [&](const CsvRow& candidate) {
      return std::ranges::all_of(
          std::array{"group", "quantity", "m", "observable"},
          [&](const char* column) { return candidate.at(column) == expected_row.at(column); });
    });
    ASSERT_NE(row, rows.end());
    for (const auto& [column, cell] : expected_row) {
      if ((column == "mean" || column == "error") && !cell.empty()) {
        EXPECT_NEAR(std::stod(row->at(column)), std::stod(cell), 1e-12) << column;
      } else {
        EXPECT_EQ(row->at(column), cell) << column;
      }
    }
  }
}

TEST(ReleasedFile, IsFlaggedOnlyIfItsEigenvectorsAreInaccurate) {
  for (const auto& [name, flag] :
       {std::pair{"release-1.0.0.h5", "0"}, {"release-1.0.0-large-u.h5", "1"}}) {
    const std::vector<CsvRow> rows = summarize_released_file(name);
    ASSERT_FALSE(rows.empty());
    for (const CsvRow& row : rows) EXPECT_EQ(row.at("inaccurate"), flag) << row.at("first_run");
  }
}

TEST(DefaultOutput, HasTheReleasedName) {
  const Program program;
  program.run("--model ising --L 4,6 --param Bx=0.5 --observable 'zz=Z0 Z1'");
  EXPECT_TRUE(exists(program.get_path("ising-L4-6-bb5346f7.h5")));
  program.run("--L 5 --sample 0:2 --seed 7");
  EXPECT_TRUE(exists(program.get_path("random-spin-L5-37e17687.h5")));
}

}  // namespace
}  // namespace ethmeasure::test
