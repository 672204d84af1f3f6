#include <algorithm>
#include <sstream>

#include "config/read_job.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "lambda1/dense_witness.hpp"
#include "lambda1/seeded_models.hpp"
#include "support/backends.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;

struct Interval {
  double lower = 0;
  double upper = 0;
};

Interval get_bounds(const Record& record, int m) {
  return {record.array("lambda1").at(2 * m - 2), record.array("lambda1").at(2 * m - 1)};
}

// The tables hold certified bounds from a dense calculation without symmetries, to 8 digits.
std::vector<Interval> read_table(const fs::path& path) {
  std::string text = read_file(path);
  std::ranges::replace(text, ',', ' ');
  std::istringstream numbers(text.substr(text.find('\n') + 1));
  std::vector<Interval> rows;
  Interval row;
  for (double other = 0; numbers >> other >> other >> row.lower >> row.upper >> other;)
    rows.push_back(row);
  return rows;
}

RunSpec parse_spec(const std::string& toml) { return parse_job(toml).points.front().spec; }

double read_omitted_weight(const std::string& text) {
  const std::string comment = "left out have ";
  return text.contains(comment) ? std::stod(text.substr(text.find(comment) + comment.size(), 10))
                                : 0;
}

class Lambda1 : public BackendTest {};

TEST_P(Lambda1, EnclosesEveryReferenceTable) {
  int row_count = 0;
  for (fs::path path : fs::directory_iterator("tests/lambda1/reference")) {
    if (path.extension() != ".toml") continue;
    SCOPED_TRACE(path);
    const RunSpec spec = parse_spec(read_file(path));
    const Record exact = compute_run(enable_lambda1(spec, "exact", 0.003), GetParam());
    const Record bounds = compute_run(enable_lambda1(spec, "bounds"), GetParam());
    EXPECT_TRUE(exact.attribute<bool>("lambda1_converged"));
    int m = 0;
    for (const Interval expected : read_table(path.replace_extension(".csv"))) {
      ++m;
      for (const Record* record : {&exact, &bounds}) {
        EXPECT_LE(get_bounds(*record, m).lower, expected.upper + 1e-7) << m;
        EXPECT_GE(get_bounds(*record, m).upper, expected.lower - 1e-7) << m;
      }
      EXPECT_LE(get_bounds(exact, m).upper, 1.003 * get_bounds(exact, m).lower) << m;
      EXPECT_GE(get_bounds(bounds, m).lower, 0.8 * expected.upper) << m;
    }
    row_count += m;
  }
  EXPECT_EQ(row_count, 24);
}

TEST_P(Lambda1, WitnessesAttainTheLowerBoundsInSeededModels) {
  int witness_count = 0;
  for_each_seeded_sector(3, [&](const RunSpec& spec, const SectorChoice&) {
    const Record exact = compute_run(enable_lambda1(spec, "exact", 0.05), GetParam());
    const Record bounds = compute_run(enable_lambda1(spec, "bounds"), GetParam());
    expect_attained_bounds(spec, exact);
    expect_attained_bounds(spec, bounds);
    EXPECT_TRUE(exact.attribute<bool>("lambda1_converged"));
    for (int m = 1; m <= get_m_max(spec); ++m) {
      ASSERT_EQ(std::isnan(get_bounds(exact, m).lower), std::isnan(exact.array("lambda2")[m - 1]));
      if (exact.array<std::int64_t>("lambda1_state")[m - 1] < 0) continue;
      ++witness_count;
      EXPECT_LE(get_bounds(bounds, m).lower, get_bounds(exact, m).upper + 1e-9) << m;
      EXPECT_GE(get_bounds(bounds, m).lower, 0.7 * get_bounds(exact, m).upper) << m;
      EXPECT_GE(get_bounds(bounds, m).upper, get_bounds(exact, m).lower - 1e-9) << m;
    }
  });
  EXPECT_GT(witness_count, 100);
}

TEST_P(Lambda1, HasTheClosedFormsForOneSpinAndForAllBodies) {
  for (const char* settings :
       {"L = 6\nboundary = 'open'\nlambda1 = 'bounds'", "L = 7\nk = 2\nlambda1 = 'exact'"}) {
    SCOPED_TRACE(settings);
    const RunSpec spec = parse_spec(
        std::string("shell-factor = 1\nwindow-width = 0.2\nsave-vectors = 'all'\n") + settings);
    const Record record = compute_run(spec, GetParam());
    double max_length = 0;
    double max_distance = 0;
    for (const std::int64_t state : record.array<std::int64_t>("state")) {
      const double energy = record.array("energy")[state];
      if (energy < record.attribute<double>("window_min") ||
          energy > record.attribute<double>("window_max"))
        continue;
      max_distance =
          std::max(max_distance, 2 - 2.0 / record.array<std::int64_t>("shell_size")[state]);
      const Eigen::MatrixXcd deviation = build_dense_deviation(spec, record, state);
      for (int site = 0; site < spec.chain.sites; ++site) {
        const auto get_component = [&](const std::string& ops) {
          return (build_dense_observable(spec, {make_local_term(ops, 1, site)})
                      .cwiseProduct(deviation.transpose()))
              .sum()
              .real();
        };
        max_length = std::max(
            max_length, std::hypot(get_component("X0"), get_component("Y0"), get_component("Z0")));
      }
    }
    EXPECT_NEAR(get_bounds(record, 1).lower, max_length, 1e-12);
    EXPECT_NEAR(get_bounds(record, 1).upper, max_length, 1e-12);
    EXPECT_NEAR(get_bounds(record, spec.chain.sites).lower, max_distance, 1e-6);
    EXPECT_NEAR(get_bounds(record, spec.chain.sites).upper, max_distance, 1e-12);
  }
}

TEST_P(Lambda1, IsZeroWhereSymmetryForbidsADeviation) {
  const Record record =
      compute_run(parse_spec("model = 'xxz'\nL = 8\nlambda1 = 'exact'\nshell-factor = "
                             "2\nwindow-width = 0.5\nm-max = 2"),
                  GetParam());
  EXPECT_EQ(get_bounds(record, 1).lower, 0);
  EXPECT_LT(get_bounds(record, 1).upper, 1e-12);
  EXPECT_EQ(record.array<std::int64_t>("lambda1_state")[0], -1);
  EXPECT_GT(get_bounds(record, 2).lower, 0.1);
  EXPECT_TRUE(record.attribute<bool>("lambda1_converged"));
}

TEST_P(Lambda1, KeepsTheLargestTenThousandTerms) {
  const Record record =
      compute_run(parse_spec("L = 9\nshell-factor = 1\nlambda1 = 'bounds'"), GetParam());
  // At m = L the witness is 2 Delta, whose squared norm is known.
  const std::vector<Term> terms = read_witness(record, 9);
  ASSERT_EQ(terms.size(), 10'000);
  double kept_norm = 0;  // squared
  for (const Term& term : terms) {
    std::string string(9, ' ');
    for (const Factor& factor : term.ops) string[factor.offset] = format_ops({factor}).front();
    const auto translate_count = static_cast<double>((string + string).find(string, 1));
    kept_norm += 512 * std::norm(term.coeff) / translate_count;
  }
  const auto shell_size = static_cast<double>(
      record.array<std::int64_t>("shell_size")[record.array<std::int64_t>("lambda1_state")[8]]);
  const double omitted = 1 - kept_norm / (4 * (1 - 1 / shell_size));
  const auto& text = std::get<std::string>(record.datasets.at("witness/9").values);
  EXPECT_NEAR(read_omitted_weight(text), omitted, 1e-3);
  EXPECT_LT(omitted, 0.3);  // 10,000 of the 29,143 terms, drawn at random, would leave out 0.66
}

// The powers of Sz in these terms cancel to many digits.
TEST_P(Lambda1, StoresFaithfulWitnessesAtHighSpin) {
  const std::string settings =
      "shell-factor = 1.5\nwindow-width = 0.4\nlambda1 = 'bounds'\nsave-vectors = 'all'\n";
  for (const char* model :
       {"model = 'xxz'\nL = 2\nspin = 7.5\nsz = 1", "L = 3\nspin = 2.5\nboundary = 'open'"}) {
    SCOPED_TRACE(model);
    const RunSpec spec = parse_spec(settings + model);
    const Record record = compute_run(spec, GetParam());
    const int m = spec.chain.sites;
    const auto& text =
        std::get<std::string>(record.datasets.at("witness/" + std::to_string(m)).values);
    // At m = L the witness is 2 Delta, up to a constant.
    const Eigen::MatrixXcd expected =
        2 * build_dense_deviation(spec, record, record.array<std::int64_t>("lambda1_state").back());
    Eigen::MatrixXcd error = build_dense_observable(spec, read_witness(record, m)) - expected;
    error.diagonal().array() -= error.diagonal().mean();
    EXPECT_NEAR(error.squaredNorm() / expected.squaredNorm(), read_omitted_weight(text),
                1e-9 + 0.01 * read_omitted_weight(text));
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Lambda1);

}  // namespace
}  // namespace ethmeasure::test
