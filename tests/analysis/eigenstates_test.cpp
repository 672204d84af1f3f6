#include <gmock/gmock.h>

#include <map>
#include <numbers>

#include "analysis/analyzed_run.hpp"
#include "analysis/entropy/entropy.hpp"
#include "support/backends.hpp"

namespace ethmeasure {
namespace {

using test::AnalyzedRun;

std::vector<double> compute_eigenvalues(const std::vector<Complex>& matrix, std::int64_t size) {
  const auto host = make_backend(Device::kCpu);
  const Buffer buffer = host->get_algebra().upload_copy(matrix);
  return host->get_eigensolver().solve_dense(buffer.get(), size, 1, true, false);
}

double compute_entropy_term(double weight) { return weight > 0 ? -weight * std::log(weight) : 0; }

// Uses the whole reduced density matrix of the left half, with no blocks.
double compute_dense_entropy(const ProductSpace& space, const std::vector<Complex>& psi) {
  using Half = std::vector<std::uint8_t>;
  std::map<Half, std::int64_t> lefts;
  std::map<Half, std::vector<std::pair<std::int64_t, Complex>>> by_right;
  for (std::int64_t s = 0; s < space.size(); ++s) {
    const ProductState state = space.get_state(s);
    const auto* const cut = state.data() + space.get_hilbert_space().lattice.site_count / 2;
    const auto left = lefts.try_emplace({state.data(), cut}, std::ssize(lefts)).first;
    by_right[{cut, state.data() + state.size()}].emplace_back(left->second, psi[s]);
  }
  const std::int64_t size = std::ssize(lefts);
  std::vector<Complex> density(size * size);
  for (const auto& [right, entries] : by_right) {
    for (const auto& [i, first] : entries) {
      for (const auto& [j, second] : entries) density[j * size + i] += first * std::conj(second);
    }
  }
  double entropy = 0;
  for (const double weight : compute_eigenvalues(density, size))
    entropy += compute_entropy_term(weight);
  return entropy;
}

class Eigenstates : public test::BackendTest {
 protected:
  void expect_dense(const std::string& toml, std::int64_t stride = 1) {
    SCOPED_TRACE(toml);
    const AnalyzedRun run("entropy=true\n" + toml, backend());
    const IndexRange measured = run.shells.measured;
    ASSERT_GT(measured.size(), 0);
    ASSERT_EQ(std::ssize(run.record.array("entropy")), measured.size());
    for (std::int64_t row = measured.size() - 1; row >= 0; row -= stride) {
      const std::vector<Complex> psi = run.expand_eigenvector(measured.first + row);
      double ipr = 0;
      for (const Complex amplitude : psi) ipr += std::pow(std::norm(amplitude), 2);
      EXPECT_NEAR(run.record.array("ipr")[row], ipr, 1e-13);
      EXPECT_NEAR(run.record.array("entropy")[row], compute_dense_entropy(run.get_space(), psi),
                  1e-11);
    }
  }
};

TEST_P(Eigenstates, OfSpinsHaveTheDenseIprAndEntropy) {
  expect_dense("L=2");
  expect_dense("L=7\nk=2");
  expect_dense("model='ising'\nL=8\nstates='window'");
  expect_dense("model='ising'\nL=6\nk=1");
  expect_dense("model='xxz'\nL=9\nparams={W=2}", 5);
  expect_dense("model='xxz'\nL=8\nparams={Delta=1}");
  expect_dense("model='xxz'\nL=5\nspin=1");
  expect_dense("model='pxp'\nL=13");
  expect_dense("model='pxp'\nL=8\nboundary='open'");
}

TEST_P(Eigenstates, OfParticlesHaveTheDenseIprAndEntropy) {
  expect_dense("model='random-fermion'\nL=9\nN=4\nk=2");
  expect_dense("model='fermion-tv'\nL=64\nN=2", 16);
  expect_dense("model='bose-hubbard'\nL=5");
  expect_dense("model='bose-hubbard'\nL=2\nN=40");
}

TEST_P(Eigenstates, CrossABatchOfEntropies) { expect_dense("model='ising'\nL=13", 95); }

// The entropy of a Fermi sea follows from its correlation matrix, signs and all.
TEST_P(Eigenstates, FreeFermionsHaveTheEntropyOfTheirCorrelations) {
  constexpr int kSites = 10;
  constexpr int kHalf = kSites / 2;
  for (const auto& [sector, momenta] : {std::pair("N=3\nk=0\nreflection=-1", std::vector{-1, 0, 1}),
                                        {"N=4\nk=2", std::vector{-1, 0, 1, 2}}}) {
    const AnalyzedRun run(std::string("model='fermion-tv'\nL=10\nentropy=true\n") + sector +
                              "\nparams={t2=0,V=0,V2=0}",
                          backend());
    std::vector<Complex> correlations(kHalf * kHalf);
    for (int index = 0; index < kHalf * kHalf; ++index) {
      const int distance = index / kHalf - index % kHalf;
      for (const int k : momenta) {
        correlations[index] +=
            std::polar(1.0 / kSites, 2 * std::numbers::pi * k * distance / kSites);
      }
    }
    double entropy = 0;
    for (const double filling : compute_eigenvalues(correlations, kHalf)) {
      entropy += compute_entropy_term(filling) + compute_entropy_term(1 - filling);
    }
    EXPECT_NEAR(run.record.array("entropy").front(), entropy, 1e-10) << sector;
  }
}

TEST_P(Eigenstates, IsingChainHasTheReferenceGapRatios) {
  for (const auto& [reflection, dimension, ratio] :
       {std::tuple("'auto'", 687, 0.533940), {"-1", 495, 0.534839}, {"'none'", 1182, 0.424586}}) {
    const AnalyzedRun run(std::string("model='ising'\nL=14\nbulk=1\nreflection=") + reflection,
                          backend());
    EXPECT_EQ(run.choice.dimension, dimension);
    EXPECT_NEAR(run.record.attribute<double>("mean_gap_ratio"), ratio, 1e-6);
    EXPECT_EQ(run.record.attribute<std::int64_t>("degenerate_levels"), 0);
  }
}

TEST_P(Eigenstates, AnEmptyWindowGivesEmptyArrays) {
  const AnalyzedRun run("L=6\nstates='window'\nwindow-width=1e-9\nentropy=true", backend(),
                        {"z=Z0"});
  EXPECT_THAT(run.record.attribute<double>("window_gap_ratio"), testing::IsNan());
  EXPECT_THAT(run.record.array("entropy"), testing::IsEmpty());
  EXPECT_THAT(run.record.array("observables/z/diagonal"), testing::IsEmpty());
  EXPECT_THAT(run.record.array("observables/z/offdiagonal_variance"),
              testing::Each(testing::IsNan()));
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Eigenstates);

TEST(EntropyCost, FollowsTheAllowedStatesAndRefusesHugeEntropies) {
  const auto estimate_cost = [](const std::string& toml) {
    const RunSpec spec = parse_job("entropy=true\n" + toml).points.front().spec;
    return estimate_entropy_cost({.spec = {make_hilbert_space(spec.chain)},
                                  .dimension = 13201,
                                  .matrix_dimension = 13201,
                                  .real = true});
  };
  EXPECT_LT(estimate_cost("model='pxp'\nL=28").backend_bytes, 1e9);
  EXPECT_THROW(estimate_cost("model='ising'\nL=40"), ResourceError);
}

}  // namespace
}  // namespace ethmeasure
