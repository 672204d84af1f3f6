#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "operators/probe_states.hpp"
#include "support/dense_oracle.hpp"
#include "support/input_error.hpp"
#include "support/models.hpp"
#include "symmetry/symmetry_finder.hpp"
#include "symmetry/total_spin.hpp"

namespace ethmeasure::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Returns the terms of coupling * S_j . S_(j + distance).
std::vector<Term> make_exchange_terms(int distance, double coupling) {
  return {make_term(fmt::format("Sp0 Sm{}", distance), coupling / 2, true),
          make_term(fmt::format("Sz0 Sz{}", distance), coupling)};
}

// Returns the terms of (sum over j of S_j^axis)^2 on a ring.
std::vector<Term> make_squared_total_terms(char axis, int site_count) {
  std::vector<Term> terms;
  terms.reserve(site_count);
  for (int distance = 0; distance < site_count; ++distance) {
    terms.push_back(make_term(fmt::format("S{0}0 S{0}{1}", axis, distance)));
  }
  return terms;
}

bool matrices_commute(const Eigen::MatrixXcd& left, const Eigen::MatrixXcd& right) {
  const Eigen::MatrixXcd commutator = left.lazyProduct(right) - right.lazyProduct(left);
  return commutator.norm() <= 1e-14 * left.norm() * right.norm();
}

TEST(SmallTerm, BreaksASymmetryBesideAHugeOne) {
  for (const double small : {1.0, 1e-12}) {
    SCOPED_TRACE(small);
    const auto make_spec = [&](const std::vector<Term>& extra_terms) {
      std::vector<Term> terms = make_exchange_terms(1, 1e12 * small);
      terms.append_range(extra_terms);
      return replace_terms(make_model_spec("custom", 8), terms);
    };
    const auto describe_sector = [&](const std::vector<Term>& extra_terms) {
      return find_sectors(make_spec(extra_terms)).at(0).description;
    };
    EXPECT_EQ(describe_sector(make_exchange_terms(2, small)),
              "k = 0, sz = 0, reflection = +1, flip = +1, total-spin = 0");
    EXPECT_EQ(describe_sector({make_term("Sz0 Sz1", small)}),
              "k = 0, sz = 0, reflection = +1, flip = +1");
    EXPECT_THAT(describe_sector({make_local_term("Sz0 Sz1", small, 2)}), Not(HasSubstr("k = ")));
    EXPECT_THAT(describe_sector({make_term("Sp0 Sm1", Complex(0, small), true)}),
                Not(HasSubstr("reflection = ")));
    EXPECT_THAT(describe_sector({make_term("Sz0 Sz1 Sz2", small)}), Not(HasSubstr("flip = ")));
    EXPECT_THAT(describe_sector({make_term("Sx0 Sx1", small)}), Not(HasSubstr("sz = ")));
    for (const Term& term : {make_term("Sp0 Sm1", small), make_term("Sp0 Sm2", small),
                             make_term("Sz0 Sz1", Complex(0, small))}) {
      EXPECT_THAT(capture_input_error([&] { describe_sector({term}); }), HasSubstr("not Hermitian"))
          << format_ops(term.ops);
    }
  }
}

TEST(TotalSpin, CommutationAgreesWithTheDenseCommutator) {
  std::array<int, 2> outcome_counts{};
  unsigned seed = 0;
  for (const ChainSpec& chain :
       {ChainSpec{.sites = 4}, {.sites = 5}, {.sites = 3, .twice_spin = 2}}) {
    const RunSpec empty_model{.model = "custom", .chain = chain};
    std::vector<Term> square_terms;
    for (const char axis : {'x', 'y', 'z'})
      square_terms.append_range(make_squared_total_terms(axis, chain.sites));
    const Eigen::MatrixXcd total_spin =
        build_dense_matrix(replace_terms(empty_model, square_terms));
    const auto check_terms = [&](const std::vector<Term>& terms) {
      const RunSpec spec = replace_terms(empty_model, terms);
      const bool expected = matrices_commute(build_dense_matrix(spec), total_spin);
      EXPECT_EQ(commutes_with_total_spin(compile_hamiltonian(spec)), expected);
      ++outcome_counts[expected ? 1 : 0];
      return expected;
    };
    for (int trial = 0; trial < 20; ++trial) {
      SCOPED_TRACE(testing::Message() << "seed " << ++seed);
      check_terms(*make_random_model(chain, seed).terms);

      std::mt19937 random(seed);
      const auto draw_coupling = [&] { return 0.3 + static_cast<double>(random() % 1000) / 1000; };
      std::vector<Term> terms = make_exchange_terms(1, draw_coupling());
      for (const char* ops : {"Sx0", "Sy0", "Sz0"}) {
        if (random() % 2 == 0) terms.push_back(make_term(ops, draw_coupling()));
      }
      if (trial % 2 == 0)
        terms.append_range(make_squared_total_terms("zxy"[trial % 3], chain.sites));
      EXPECT_TRUE(check_terms(terms));
      terms.push_back(make_local_term(std::array{"Sz0 Sz1", "Sx0 Sx1", "Sy0"}[trial % 3], 1e-9, 1));
      EXPECT_FALSE(check_terms(terms));
    }
  }
  EXPECT_THAT(outcome_counts, testing::Each(testing::Gt(60)));
}

// Returns nothing unless the operation maps the space onto itself.
std::optional<Eigen::MatrixXcd> build_operation_matrix(const SymmetryOperation& operation,
                                                       const ProductSpace& space) {
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Zero(space.size(), space.size());
  for (std::int64_t column = 0; column < space.size(); ++column) {
    const SignedState image =
        apply_operation(operation, space.get_hilbert_space().local_space, space.get_state(column));
    const std::int64_t row = space.find_index(image.state);
    if (row == ProductSpace::kAbsent) return {};
    matrix(row, column) = image.negative ? -1 : 1;
  }
  return matrix;
}

TEST(OperatorProbe, CommutationAgreesWithDenseMatrices) {
  std::array<int, 2> outcome_counts{};
  unsigned seed = 0;
  // Each space has more states than the probe draws.
  for (const ChainSpec& chain : {ChainSpec{.sites = 7, .boundary = Boundary::kOpen},
                                 {.sites = 4, .twice_spin = 2},
                                 {.sites = 10, .constraint = Constraint::kNoAdjacentUp},
                                 {Particles::kFermion, 8, 1, 4},
                                 {Particles::kBoson, 6, 1, 4}}) {
    const ProductSpace space(make_hilbert_space(chain));
    const Lattice& lattice = space.get_hilbert_space().lattice;
    for (int trial = 0; trial < 6; ++trial) {
      SCOPED_TRACE(testing::Message() << "seed " << ++seed);
      const RunSpec spec = make_random_model(chain, seed);
      const CompiledOperator hamiltonian = compile_hamiltonian(spec);
      const OperatorProbe probe(hamiltonian);
      const Eigen::MatrixXcd dense = build_dense_matrix(spec);
      for (int choice = 0; choice < 24; ++choice) {
        const int shift = choice % 3;
        const SymmetryOperation operation{
            choice % 6 < 3 ? lattice.make_translation(shift) : lattice.make_mirror(shift),
            choice % 12 >= 6, choice >= 12};
        if (operation.flip && chain.particles == Particles::kBoson) continue;
        if (operation.z_parity && chain.particles != Particles::kSpin) continue;
        const auto matrix = build_operation_matrix(operation, space);
        if (!matrix) continue;
        const bool expected = matrices_commute(dense, *matrix);
        EXPECT_EQ(probe.commutes_with(operation), expected)
            << describe_operation(operation, space.get_hilbert_space());
        ++outcome_counts[expected ? 1 : 0];
      }
    }
  }
  EXPECT_THAT(outcome_counts, testing::Each(testing::Gt(50)));
}

TEST(PlanningCost, TheLongRangeRingOf64SitesHasAllItsSymmetries) {
  std::vector<Term> terms;
  for (int distance = 1; distance < 32; ++distance)
    terms.append_range(make_exchange_terms(distance, std::pow(distance, -1.5)));
  const RunSpec spec =
      fix_quantum_number(replace_terms(make_model_spec("custom", 64), terms), Symmetry::kSz, 30);
  const SectorChoice choice = find_sectors(spec).at(0);
  EXPECT_EQ(choice.description, "k = 0, sz = 30, reflection = +1, total-spin = 30");
  EXPECT_EQ(choice.dimension, 31);  // 32 distances between the magnons, less the state with S = 32
}

TEST(PlanningCost, TheNumberOfProbeStatesIsBoundedForAnyNumberOfTerms) {
  constexpr int kSiteCount = 20;
  for (const int term_count : {200, 2000, 20000}) {
    std::mt19937 random(1);
    std::vector<Term> terms;
    for (int index = 0; index < term_count; ++index) {
      std::string ops;
      for (int factor = 0; factor < 4; ++factor) {
        ops += "XYZ"[random() % 3];
        ops += std::to_string(5 * factor + static_cast<int>(random() % 5)) + ' ';
      }
      terms.push_back(make_local_term(ops, 1 + index % 7, static_cast<int>(random() % kSiteCount)));
    }
    const CompiledOperator op =
        compile_hamiltonian(replace_terms(make_model_spec("custom", kSiteCount), terms));
    EXPECT_THAT(choose_probe_states(op, ProductSpace(op.get_hilbert_space())).size(),
                testing::AllOf(testing::Ge(16U), testing::Le(192U)))
        << term_count;
  }
}

}  // namespace
}  // namespace ethmeasure::test
