#include <gmock/gmock.h>

#include <cmath>

#include "ethmeasure/core/error.hpp"
#include "models/random_stream.hpp"
#include "operators/sector_matrix.hpp"
#include "spectrum/residual.hpp"
#include "support/dense_oracle.hpp"
#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

void expect_levels(const RunSpec& spec, const std::vector<double>& expected) {
  EXPECT_THAT(compute_joint_spectrum(fill_quantum_numbers(spec, QuantumNumber::all())),
              Pointwise(DoubleNear(1e-10), expected));
}

RunSpec make_open_chain(RunSpec spec) {
  spec.chain.boundary = Boundary::kOpen;
  return spec;
}

TEST(Models, HeisenbergGroundStates) {
  const auto compute_ground_energy = [](const RunSpec& spec) {
    return compute_joint_spectrum(fill_quantum_numbers(spec, QuantumNumber::all()))[0];
  };
  EXPECT_NEAR(compute_ground_energy(make_model_spec("xxz", 2, {{"Delta", 1}})), -1.5, 1e-11);
  EXPECT_NEAR(compute_ground_energy(make_open_chain(make_model_spec("xxz", 2, {{"Delta", 1}}))),
              -0.75, 1e-11);
  EXPECT_NEAR(compute_ground_energy(make_model_spec("xxz", 8, {{"Delta", 1}})), -3.651093408937,
              1e-11);
  EXPECT_NEAR(compute_ground_energy(make_model_spec("xxz", 10, {{"Delta", 1}})), -4.515446354492,
              1e-11);
}

TEST(Models, FermionsCarrySignsAroundTheRing) {
  expect_levels(make_model_spec("fermion-tv", 3, {{"t", -0.5}, {"t2", 0}, {"V", 0}, {"V2", 0}}, 2),
                {-1, 0.5, 0.5});
}

TEST(Models, RandomEnsemblesAgreeWithTheirTermsAndHaveTheirSymmetries) {
  RunSpec spin_one = make_model_spec("random-spin", 3);
  spin_one.chain.twice_spin = 2;
  for (const RunSpec& spec :
       {make_model_spec("random-spin", 5), spin_one, make_model_spec("random-boson", 4, {}, 3),
        make_model_spec("random-fermion", 7, {}, 3)}) {
    expect_levels(spec, compute_dense_spectrum(spec));
    expect_levels(make_open_chain(spec), compute_dense_spectrum(make_open_chain(spec)));
    EXPECT_THAT(find_sectors(spec)[0].description,
                spec.model == "random-spin" ? "k = 0" : "k = 0, reflection = +1");
  }
}

// For h = (G + G^dagger) / 2 of size n, tr h^2 has the mean n^2 and the variance 2 n^2.
TEST(Models, RandomSpinHasTheVarianceOfItsEnsemble) {
  constexpr int kSamples = 100;
  for (const int twice_spin : {1, 3}) {
    RunSpec spec = fill_quantum_numbers(make_open_chain(make_model_spec("random-spin", 2)),
                                        QuantumNumber::none());
    spec.chain.twice_spin = twice_spin;
    double mean = 0;
    for (spec.sample = 0; spec.sample < kSamples; ++spec.sample) {
      const SparseMatrix h = build_projected_matrix(compile_hamiltonian(spec),
                                                    Sector({make_hilbert_space(spec.chain)}));
      for (const Complex value : h.coeffs()) mean += std::norm(value) / kSamples;
    }
    const double size = make_hilbert_space(spec.chain).get_dimension();
    EXPECT_NEAR(mean, size * size, 5 * size * std::sqrt(2.0 / kSamples));
  }
}

TEST(Models, NormalDrawsHaveGaussianMoments) {
  constexpr int kDraws = 200000;
  RandomStream random({}, "moments");
  std::array<double, 5> moments{};
  for (int draw = 0; draw < kDraws; ++draw) {
    const double x = random.draw_normal();
    for (int power = 1; power <= 4; ++power) moments[power] += std::pow(x, power) / kDraws;
  }
  EXPECT_NEAR(moments[1], 0, 5 * std::sqrt(1.0 / kDraws));
  EXPECT_NEAR(moments[2], 1, 5 * std::sqrt(2.0 / kDraws));
  EXPECT_NEAR(moments[4], 3, 5 * std::sqrt(96.0 / kDraws));
}

TEST(Models, ASampleDependsOnSeedAndSampleAlone) {
  const auto get_first_coefficient = [](int sites, std::int64_t seed, std::int64_t sample) {
    RunSpec spec = make_model_spec("random-spin", sites);
    spec.seed = seed;
    spec.sample = sample;
    return expand_hamiltonian_terms(spec)[0].coeff.real();
  };
  EXPECT_EQ(get_first_coefficient(6, 0, 0),
            0x1.da2a7a6bf3c43p-1);  // published samples depend on it
  EXPECT_EQ(get_first_coefficient(6, 1, 2), get_first_coefficient(11, 1, 2));
  EXPECT_NE(get_first_coefficient(6, 1, 2), get_first_coefficient(6, 2, 1));
}

TEST(Models, TermsShareADrawByName) {
  std::vector<Term> terms = {make_term("X0 X1"), make_term("Y0 Y1", 2), make_term("Z0 Z1")};
  for (Term& each : terms) each.disorder = Disorder::kUniform;
  terms[0].draw = terms[1].draw = "bond";
  const std::vector<Term> expanded =
      expand_hamiltonian_terms(replace_terms(make_model_spec("custom", 4), terms));
  for (int site = 0; site < 4; ++site) {
    EXPECT_EQ(2.0 * expanded[site].coeff, expanded[4 + site].coeff);
    EXPECT_NE(expanded[site].coeff, expanded[8 + site].coeff);
  }
}

TEST(Models, AQuasiPeriodicProfileIsACosine) {
  Term field = make_term("Z0");
  field.disorder = Disorder::kQuasiPeriodic;
  field.frequency = 0.25;
  const std::vector<Term> expanded =
      expand_hamiltonian_terms(replace_terms(make_model_spec("custom", 4), {field}));
  EXPECT_NEAR(std::norm(expanded[0].coeff) + std::norm(expanded[1].coeff), 1, 1e-14);
  EXPECT_NEAR(std::abs(expanded[0].coeff + expanded[2].coeff), 0, 1e-14);
}

TEST(Models, OnlyDisorderThatIsSwitchedOnIsRandom) {
  EXPECT_FALSE(is_random(make_model_spec("xxz", 6)));
  EXPECT_TRUE(is_random(make_model_spec("xxz", 6, {{"W", 1}})));
}

TEST(Models, UnsuitableTermsAreRefused) {
  const auto expect_refusal = [](const RunSpec& spec, const Term& invalid_term,
                                 const std::string& message) {
    EXPECT_THAT([&] { expand_hamiltonian_terms(replace_terms(spec, {invalid_term})); },
                testing::ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_refusal(make_model_spec("fermion-tv", 4, {}, 2), make_term("cdag0 cdag1"),
                 "changes the number");
  expect_refusal(make_model_spec("ising", 4), make_term("n0"), "does not suit");
  expect_refusal(make_model_spec("ising", 4), {.ops = parse_ops("X0"), .param = "g"}, "no value");
  expect_refusal(make_open_chain(make_model_spec("ising", 4)),
                 {.ops = parse_ops("Z0 Z2"), .at = std::vector{2}}, "does not fit");
}

TEST(Residual, CatchesAWrongVectorEnergyOrSector) {
  const RunSpec spec = replace_terms(make_model_spec("custom", 2), {make_term("Z0")});
  const Sector basis({make_hilbert_space(spec.chain), {2}});  // both spins up
  const auto check = [&](const RunSpec& model, const Eigenpair& pair) {
    return check_residual(compile_hamiltonian(model), basis, std::array{pair},
                          get_residual_limit(2, estimate_rounding_error(2, 1)));
  };
  EXPECT_EQ(check(spec, {2, {1}}), 0);
  EXPECT_THROW(check(spec, {2.001, {1}}), SelfCheckError);
  EXPECT_THROW(check(spec, {2, {0}}), SelfCheckError);
  EXPECT_THROW(check(replace_terms(spec, {make_term("Z0"), make_term("X0")}), {2, {1}}),
               SelfCheckError);
}

}  // namespace
}  // namespace ethmeasure::test
