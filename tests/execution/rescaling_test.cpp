// No result may depend on the units of the Hamiltonian or of an observable.
#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "ethmeasure/job/compute_run.hpp"
#include "storage/results_file.hpp"
#include "summary/summary.hpp"
#include "support/backends.hpp"
#include "support/models.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure::test {
namespace {

struct Units {
  double energy = 1;
  double observable = 1;
};

constexpr std::array<Units, 4> kUnits = {
    {{1e20, 1e-20}, {1e-20, 1e20}, {1e20, 1e20}, {1e-20, 1e-20}}};
constexpr double kTolerance = 1e-7;

// Returns `spec` as a custom model with two observables, all multiplied by `units`.
RunSpec rescale_spec(RunSpec spec, Units units) {
  std::vector<Term> terms = expand_hamiltonian_terms(spec);
  for (Term& term : terms) term.coeff *= units.energy;
  const std::array diagonal_ops = {"Sz0", "n0", "n0"};  // by Particles
  const std::array hopping_ops = {"Sp0 Sm1", "bdag0 b1", "cdag0 c1"};
  const auto particles = static_cast<std::size_t>(spec.chain.particles);
  spec.observables = std::make_shared<std::vector<Observable>>(std::vector<Observable>{
      {"site", {make_local_term(diagonal_ops[particles], units.observable, 0)}},
      {"hopping",
       {make_term(hopping_ops[particles], Complex(0.6, 0.8) * units.observable, true)}}});
  spec.model = "custom";
  spec.params.clear();
  spec.entropy = true;
  spec.shells = {.shell_factor = 1, .window_width = 0.5};
  return replace_terms(spec, terms);
}

// Returns the factor by which an attribute or dataset changes.
double get_factor(const std::string& name, Units units) {
  for (const char* energy_name :
       {"energy", "frequency", "shell_half_width", "window_min", "window_max", "rounding_error"}) {
    if (name == energy_name) return units.energy;
  }
  if (name.ends_with("/offdiagonal_variance")) return units.observable * units.observable;
  return name.starts_with("observables/") ? units.observable : 1;
}

void expect_rescaled(const Record& actual, const Record& expected, Units units) {
  for (const auto& [name, value] : expected.attributes) {
    if (name.starts_with("seconds_") || name.ends_with("_id") || name == "residual") continue;
    if (const auto* number = std::get_if<double>(&value)) {
      EXPECT_THAT(actual.attribute<double>(name) / get_factor(name, units),
                  testing::NanSensitiveDoubleNear(*number, kTolerance))
          << name;
    } else {
      EXPECT_EQ(actual.attributes.at(name), value) << name;
    }
  }
  for (const auto& [name, dataset] : expected.datasets) {
    if (const auto* values = std::get_if<std::vector<double>>(&dataset.values)) {
      std::vector<double> unscaled = actual.array(name);
      for (double& value : unscaled) value /= get_factor(name, units);
      EXPECT_THAT(unscaled,
                  testing::Pointwise(testing::NanSensitiveDoubleNear(kTolerance), *values))
          << name;
    } else if (name != "config") {
      EXPECT_EQ(actual.array<std::int64_t>(name), expected.array<std::int64_t>(name)) << name;
    }
  }
}

std::vector<RunSpec> make_models() {
  std::vector<RunSpec> specs = {
      make_model_spec("random-spin", 6), make_model_spec("random-boson", 5, {}, 3),
      make_model_spec("random-fermion", 8, {}, 4), make_model_spec("pxp", 10),
      fix_quantum_number(make_model_spec("xxz", 10, {{"Delta", 1}}), Symmetry::kTotalSpin, 1)};
  const std::vector<ChainSpec> chains = {{.sites = 6},
                                         {.sites = 4, .twice_spin = 2},
                                         {.sites = 6, .boundary = Boundary::kOpen},
                                         {Particles::kBoson, 4, 1, 4},
                                         {Particles::kFermion, 8, 1, 4}};
  unsigned seed = 0;
  for (const ChainSpec& chain : chains) {
    for (int trial = 0; trial < 6; ++trial) {
      RunSpec spec = make_random_model(chain, ++seed);
      if (trial % 3 == 1) spec = fill_quantum_numbers(spec, QuantumNumber::none());
      if (trial % 3 == 2) spec.sector[Symmetry::kMomentum] = QuantumNumber::all();
      specs.push_back(spec);
    }
  }
  return specs;
}

class Rescaling : public BackendTest {
 protected:
  static Summary summarize_sizes(const std::string& model, Units units) {
    std::map<std::string, Record> runs;
    for (const int site_count : {8, 10, 12}) {
      RunSpec spec = rescale_spec(
          make_model_spec(model, site_count, {}, model == "fermion-tv" ? 4 : 0), units);
      spec.m_max = 2;
      runs[std::to_string(site_count)] = compute_run(spec, GetParam());
    }
    const ScratchDirectory directory;
    add_runs(directory / "out.h5", runs);
    return summarize({directory / "out.h5"}, {});
  }
};

TEST_P(Rescaling, ChangesOnlyTheUnitsOfARun) {
  int model_index = 0;
  int degenerate_count = 0;
  int total_spin_count = 0;
  for (const RunSpec& spec : make_models()) {
    SCOPED_TRACE(testing::Message() << "model " << model_index++);
    const std::vector<Record> expected = compute_runs(rescale_spec(spec, {}), GetParam());
    if (expected[0].attribute<std::int64_t>("degenerate_levels") > 0) ++degenerate_count;
    if (expected[0].attribute<std::string>("sector").contains("total-spin")) ++total_spin_count;
    for (const Units units : kUnits) {
      SCOPED_TRACE(testing::Message() << "units " << units.energy << ", " << units.observable);
      const std::vector<Record> actual = compute_runs(rescale_spec(spec, units), GetParam());
      ASSERT_EQ(actual.size(), expected.size());
      for (std::size_t index = 0; index < actual.size(); ++index)
        expect_rescaled(actual[index], expected[index], units);
      if (HasFailure()) return;
    }
  }
  EXPECT_GT(degenerate_count, 5);
  EXPECT_GT(total_spin_count, 1);
}

TEST_P(Rescaling, ChangesNeitherWhatVanishesNorTheFittedRates) {
  int vanishing_count = 0;
  int fitted_count = 0;
  for (const char* model : {"ising", "xxz", "fermion-tv"}) {
    const Summary expected = summarize_sizes(model, {});
    const std::vector<SeriesFit>& expected_fits = expected.series.at(0).fits;
    for (const Units units : kUnits) {
      const Summary actual = summarize_sizes(model, units);
      const std::vector<SeriesFit>& fits = actual.series.at(0).fits;
      ASSERT_EQ(fits.size(), expected_fits.size());
      for (std::size_t index = 0; index < fits.size(); ++index) {
        const Quantity& quantity = fits[index].quantity;
        SCOPED_TRACE(testing::Message()
                     << model << ' ' << quantity.name << ' ' << quantity.observable);
        EXPECT_EQ(fits[index].sizes, expected_fits[index].sizes);
        EXPECT_THAT(fits[index].decay.rate,
                    testing::NanSensitiveDoubleNear(expected_fits[index].decay.rate, kTolerance));
        const bool vanishes = actual.groups.back().vanishes(quantity);
        EXPECT_EQ(vanishes, expected.groups.back().vanishes(quantity));
        if (!quantity.observable.empty()) ++(vanishes ? vanishing_count : fitted_count);
      }
    }
  }
  EXPECT_GT(vanishing_count, 0);
  EXPECT_GT(fitted_count, 0);
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Rescaling);

}  // namespace
}  // namespace ethmeasure::test
