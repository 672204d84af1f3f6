#include <gmock/gmock.h>

#include "analysis/analyzed_run.hpp"
#include "ethmeasure/job/compute_run.hpp"
#include "models/expanded_terms.hpp"
#include "support/backends.hpp"
#include "support/input_error.hpp"

namespace ethmeasure {
namespace {

using test::AnalyzedRun;
using Vectors = std::vector<std::vector<Complex>>;

// Returns <a|O|b> as elements[b][a], from vectors in the product basis.
Vectors compute_dense_elements(const AnalyzedRun& run, const Observable& observable,
                               const Vectors& psi) {
  const CompiledOperator op = compile_terms(run.spec, expand_observable_terms(run.spec, observable),
                                            SiteReduction::kAverage);
  Vectors images(psi.size(), std::vector<Complex>(run.get_space().size()));
  for (std::int64_t s = 0; s < run.get_space().size(); ++s) {
    op.for_each_element(run.get_space(), run.get_space().get_cursor(s),
                        [&](std::int64_t to, Complex value) {
                          for (std::size_t b = 0; b < psi.size(); ++b)
                            images[b][to] += value * psi[b][s];
                        });
  }
  Vectors elements(psi.size());
  for (std::size_t b = 0; b < psi.size(); ++b) {
    for (std::size_t a = 0; a <= b; ++a) {
      Complex sum = 0;
      for (std::size_t s = 0; s < psi[a].size(); ++s) sum += std::conj(psi[a][s]) * images[b][s];
      elements[b].push_back(sum);
    }
  }
  return elements;
}

void expect_diagonal(const AnalyzedRun& run, const Vectors& elements, const std::string& prefix) {
  const std::vector<double>& energy = run.system.energies;
  ASSERT_EQ(std::ssize(run.record.array(prefix + "diagonal")), run.shells.measured.size());
  for (std::size_t row = 0; row < run.record.array(prefix + "diagonal").size(); ++row) {
    const std::size_t state = run.shells.measured.first + row;
    double sum = 0;
    double count = 0;
    for (std::size_t other = 0; other < energy.size(); ++other) {
      if (std::abs(energy[other] - energy[state]) > run.shells.half_width) continue;
      sum += elements[other][other].real();
      ++count;
    }
    EXPECT_NEAR(run.record.array(prefix + "diagonal")[row], elements[state][state].real(), 1e-12);
    EXPECT_NEAR(run.record.array(prefix + "microcanonical")[row], sum / count, 1e-12);
  }
}

void expect_offdiagonal(const AnalyzedRun& run, const Vectors& elements,
                        const std::string& prefix) {
  const std::vector<double>& energy = run.system.energies;
  const std::size_t bins = run.record.array("frequency").size();
  const double step = (energy.back() - energy.front()) / static_cast<double>(bins);
  std::vector<double> sums(bins);
  std::vector<std::int64_t> pairs(bins);
  for (std::size_t b = 0; b < energy.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const double mean = (energy[a] + energy[b]) / 2;
      if (mean < run.shells.window.min || mean > run.shells.window.max) continue;
      const auto bin = std::min(static_cast<std::size_t>((energy[b] - energy[a]) / step), bins - 1);
      sums[bin] += std::norm(elements[b][a]);
      ++pairs[bin];
    }
  }
  EXPECT_EQ(run.record.array<std::int64_t>("frequency_pairs"), pairs);
  EXPECT_NEAR(run.record.array("frequency")[3], 3.5 * step, 1e-12);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    EXPECT_THAT(run.record.array(prefix + "offdiagonal_variance")[bin],
                testing::NanSensitiveDoubleNear(
                    pairs[bin] > 0 ? sums[bin] / static_cast<double>(pairs[bin]) : NAN, 1e-13));
  }
}

class Observables : public test::BackendTest {
 protected:
  void expect_dense(const std::string& toml, const std::vector<std::string>& observables) {
    SCOPED_TRACE(toml);
    const AnalyzedRun run(toml, backend(), observables);
    Vectors psi;
    for (std::int64_t state = 0; state < run.choice.dimension; ++state) {
      psi.push_back(run.expand_eigenvector(state));
    }
    ASSERT_EQ(run.spec.observables->size(), observables.size());
    for (std::size_t i = 0; i < observables.size(); ++i) {
      SCOPED_TRACE(observables[i]);
      const Vectors elements = compute_dense_elements(run, (*run.spec.observables)[i], psi);
      const std::string prefix = "observables/" + (*run.spec.observables)[i].name + "/";
      expect_diagonal(run, elements, prefix);
      expect_offdiagonal(run, elements, prefix);
    }
  }
};

TEST_P(Observables, OfSpinsEqualADenseCalculation) {
  // They break the symmetries, and have imaginary elements between real eigenvectors.
  const std::vector<std::string> observables = {"a=Z0 Z1", "b=X0 Y1 @ 2", "c=Y0 + hc",
                                                "d=Sp0 Sm1 + hc @ 0"};
  expect_dense("model='ising'\nL=9", observables);
  expect_dense("L=8\nk=3\nstates='window'\nwindow-center=0.3\nwindow-width=0.3", observables);
  expect_dense("model='xxz'\nL=10\nparams={Delta=1,J2=0.4,Delta2=0.4}\nk='none'", observables);
  expect_dense("model='ising'\nL=8\nk=1\nterm=[{ops='Z0 Z1',every=2}]", observables);
  expect_dense("model='pxp'\nL=11\nk=1", {"z=Z0", "x=X0 @ 1"});
  expect_dense("spin=1\nL=4\nwindow-width=2", {"q=Sz0 Sz0", "y=Sy0"});
}

TEST_P(Observables, OfParticlesEqualADenseCalculation) {
  expect_dense("model='fermion-tv'\nL=10\nN=4\nk=1", {"n=n0 n2 @ 1", "hop=cdag0 c3 + hc"});
  expect_dense("model='bose-hubbard'\nL=6", {"n=n0 n0", "hop=bdag0 b2 + hc @ 4"});
}

TEST_P(Observables, CrossEveryBatchBoundary) {
  expect_dense("L=8\nboundary='open'\nwindow-width=0.5", {"z=Z0"});
  expect_dense("model='xxz'\nL=11\nsz=1.5\nparams={W=1}", {"z=Z0 @ 0", "j=X0 Y1"});
  expect_dense("L=2\nk=1", {"z=Z0 Z1", "x=X0"});  // one state, and so no pair
}

TEST_P(Observables, AreAveragedOverSitesAndRepeatToTheBit) {
  const std::string toml = "model='fermion-tv'\nL=12\nN=4\nk=1";
  const AnalyzedRun run(toml, backend(), {"n=n0", "hop=cdag0 c1 + hc"});
  EXPECT_THAT(run.record.array("observables/n/diagonal"),
              testing::Each(testing::DoubleNear(1.0 / 3, 1e-13)));
  const Record again = run.run_stages(backend());
  EXPECT_EQ(again.array("ipr"), run.record.array("ipr"));
  EXPECT_EQ(again.array("observables/hop/diagonal"), run.record.array("observables/hop/diagonal"));
  EXPECT_THAT(again.array("observables/hop/offdiagonal_variance"),
              testing::Pointwise(testing::NanSensitiveDoubleEq(),
                                 run.record.array("observables/hop/offdiagonal_variance")));
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Observables);

TEST(ValidateObservables, RefusesOneThatIsNotHermitian) {
  const auto capture_error = [](const std::string& line) {
    return test::capture_input_error(
        [&] { compute_run(parse_job("L=6", {{"observable", {line}}}).points.front().spec); });
  };
  EXPECT_THAT(capture_error("hop=Sp0 Sm1"), testing::HasSubstr("\"hop\" is not Hermitian"));
  EXPECT_EQ(capture_error("hop=Sp0 Sm1 + hc"), "");
}

}  // namespace
}  // namespace ethmeasure
