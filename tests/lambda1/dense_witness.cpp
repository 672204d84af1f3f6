#include "lambda1/dense_witness.hpp"

#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>
#include <set>

#include "config/read_terms.hpp"
#include "support/dense_oracle.hpp"
#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

RunSpec remove_constraint(RunSpec spec) {
  spec.chain.constraint = Constraint::kNone;
  return spec;
}

int count_bodies(const Term& term, Particles particles) {
  using enum SiteOperator;
  std::set<int> sites;
  int creator_count = 0;
  for (const Factor& factor : term.ops) {
    sites.insert(factor.offset);
    if (factor.op == kBdag || factor.op == kCdag || factor.op == kN) ++creator_count;
  }
  return particles == Particles::kSpin ? static_cast<int>(sites.size()) : creator_count;
}

}  // namespace

RunSpec enable_lambda1(RunSpec spec, const std::string& mode, double tolerance) {
  spec.options["lambda1"] = mode;
  spec.options["lambda1-tolerance"] = tolerance;
  spec.save_vectors = StateSelection::kAll;
  return spec;
}

std::vector<Term> read_witness(const Record& record, int m) {
  const auto& text =
      std::get<std::string>(record.datasets.at("witness/" + std::to_string(m)).values);
  const auto observables = read_observables(parse_settings_file(text, "witness").observables, {});
  if (observables.empty()) return {};
  EXPECT_EQ(observables.size(), 1);
  EXPECT_EQ(observables.front().name, "witness");
  return observables.front().terms;
}

Eigen::MatrixXcd build_dense_deviation(const RunSpec& spec, const Record& record,
                                       std::int64_t state) {
  const auto get_complex = [&](const std::string& name) -> std::vector<Complex> {
    if (std::holds_alternative<std::vector<double>>(record.datasets.at(name).values)) {
      return {std::from_range, record.array(name)};
    }
    return record.array<Complex>(name);
  };
  const ProductSpace space(make_hilbert_space(remove_constraint(spec).chain));
  const std::vector<Complex> vectors = get_complex("vectors");
  const std::vector<Complex> amplitudes = get_complex("basis/amplitude");
  const std::int64_t length = record.datasets.at("vectors").shape.at(1);
  const auto get_projector = [&](std::int64_t index) -> Eigen::MatrixXcd {
    Eigen::VectorXcd psi = Eigen::VectorXcd::Zero(space.size());
    for (std::size_t row = 0; row < amplitudes.size(); ++row) {
      ProductState digits{};
      std::copy_n(&record.array<std::uint8_t>("basis/digits")[row * spec.chain.sites],
                  spec.chain.sites, digits.begin());
      psi[space.find_index(digits)] =
          amplitudes[row] *
          vectors[index * length + record.array<std::int64_t>("basis/index")[row]];
    }
    return psi * psi.adjoint();
  };
  const std::vector<double>& energies = record.array("energy");
  const auto shell_size = static_cast<double>(record.array<std::int64_t>("shell_size").at(state));
  const double reach = record.attribute<double>("shell_half_width") + 1e-10;
  Eigen::MatrixXcd deviation = get_projector(state);
  for (std::int64_t member = 0; member < std::ssize(energies); ++member) {
    if (std::abs(energies[member] - energies[state]) <= reach)
      deviation -= get_projector(member) / shell_size;
  }
  return deviation;
}

Eigen::MatrixXcd build_dense_observable(const RunSpec& spec, std::vector<Term> terms) {
  const Lattice lattice = make_hilbert_space(spec.chain).lattice;
  for (Term& term : terms) term.coeff /= static_cast<double>(get_term_sites(term, lattice).size());
  return build_dense_matrix(
      replace_terms({.model = "custom", .chain = remove_constraint(spec).chain}, terms));
}

void expect_attained_bounds(const RunSpec& spec, const Record& record) {
  for (int m = 1; m <= get_m_max(spec); ++m) {
    SCOPED_TRACE("m = " + std::to_string(m));
    const std::int64_t state = record.array<std::int64_t>("lambda1_state").at(m - 1);
    const double lower = record.array("lambda1").at(2 * m - 2);
    const std::vector<Term> terms = read_witness(record, m);
    ASSERT_EQ(terms.empty(), state < 0);
    if (state < 0) {
      EXPECT_FALSE(lower > 0);
      continue;
    }
    EXPECT_TRUE(std::ranges::is_sorted(terms, std::greater(),
                                       [](const Term& term) { return std::abs(term.coeff); }));
    for (const Term& term : terms) ASSERT_LE(count_bodies(term, spec.chain.particles), m);
    const Eigen::MatrixXcd witness = build_dense_observable(spec, terms);
    ASSERT_LT((witness - witness.adjoint()).norm(), 1e-9);
    const Eigen::VectorXd values = witness.selfadjointView<Eigen::Lower>().eigenvalues();
    const double half_range = (values.maxCoeff() - values.minCoeff()) / 2;
    EXPECT_LE(half_range, 1 + 1e-9);
    EXPECT_GE(half_range, 1 - 1e-6);
    const Eigen::MatrixXcd deviation = build_dense_deviation(spec, record, state);
    EXPECT_NEAR(witness.cwiseProduct(deviation.transpose()).sum().real(), lower, 1e-9);
  }
}

}  // namespace ethmeasure::test
