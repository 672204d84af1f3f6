#include <limits>

#include "ethmeasure/job/compute_run.hpp"
#include "support/input_error.hpp"
#include "support/models.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

struct InvalidSpec {
  std::string arguments;
  void (*modify)(RunSpec& spec);  // makes the Ising ring of 6 sites equivalent to `arguments`
};

TEST(ComputeRun, ThrowsTheErrorOfTheCommandLine) {
  const std::string ising = "--model ising --L 6 ";
  const std::vector<InvalidSpec> cases = {
      {ising + "--param bx=1", [](RunSpec& spec) { spec.params["bx"] = 1; }},
      {ising + "--param Bx=nan",
       [](RunSpec& spec) { spec.params["Bx"] = std::numeric_limits<double>::quiet_NaN(); }},
      {"--model isnig --L 6", [](RunSpec& spec) { spec.model = "isnig"; }},
      {"--model ising --L 1", [](RunSpec& spec) { spec.chain.sites = 1; }},
      {"--model ising --L 65", [](RunSpec& spec) { spec.chain.sites = 65; }},
      {ising + "--particles boson",
       [](RunSpec& spec) { spec.chain.particles = Particles::kBoson; }},
      {ising + "--spin 0", [](RunSpec& spec) { spec.chain.twice_spin = 0; }},
      {ising + "--m-max -1", [](RunSpec& spec) { spec.m_max = -1; }},
      {ising + "--bulk 50", [](RunSpec& spec) { spec.bulk = 50; }},
      {ising + "--shell-factor 0", [](RunSpec& spec) { spec.shells.shell_factor = 0; }},
      {ising + "--window-center 2", [](RunSpec& spec) { spec.shells.window_center = 2; }},
      {ising + "--sample -1", [](RunSpec& spec) { spec.sample = -1; }},
      {ising + "--reflection 2",
       [](RunSpec& spec) { spec.sector[Symmetry::kReflection] = QuantumNumber::fixed(2); }},
      {ising + "--k 0.5",
       [](RunSpec& spec) { spec.sector[Symmetry::kMomentum] = QuantumNumber::fixed(0.5); }},
      {ising + "--sz 0",
       [](RunSpec& spec) { spec.sector[Symmetry::kSz] = QuantumNumber::fixed(0); }}};
  const Program program;
  for (const auto& [arguments, modify] : cases) {
    SCOPED_TRACE(arguments);
    RunSpec spec = make_model_spec("ising", 6);
    modify(spec);
    const std::string message = capture_input_error([&] { compute_run(spec); });
    EXPECT_NE(message, "");
    expect_outcome(program.run(arguments), 2, message + "\n");
  }
}

TEST(ComputeRun, RefusesSpecsThatNoCommandLineProduces) {
  const std::vector<void (*)(RunSpec&)> modifications = {
      [](RunSpec& spec) { spec.terms = nullptr; },
      [](RunSpec& spec) { spec = replace_terms(spec, {Term{}}); },
      [](RunSpec& spec) { spec.observables = std::make_shared<std::vector<Observable>>(1); },
      [](RunSpec& spec) { spec.options["no-such-setting"] = true; },
      [](RunSpec& spec) { spec.shells.states = StateSelection::kNone; }};
  for (std::size_t index = 0; index < modifications.size(); ++index) {
    RunSpec spec = make_model_spec("ising", 6);
    modifications[index](spec);
    EXPECT_THROW(compute_run(spec), InputError) << index;
  }
}

}  // namespace
}  // namespace ethmeasure::test
