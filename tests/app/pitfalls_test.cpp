// Inputs on which other programs, or their users, have produced wrong results.
#include <algorithm>

#include "support/program.hpp"

namespace ethmeasure::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr const char* kAllSectors =
    " --k all --reflection all --flip all --z-parity all --particle-hole all --combined all"
    " --total-spin all";
constexpr const char* kFreeFermions = "--model fermion-tv --param V=0 --param t2=0 --param V2=0";

class Pitfalls : public testing::Test, public Program {
 protected:
  Record compute_result(const std::string& arguments) {
    return compute_results(arguments).begin()->second;
  }

  std::vector<double> compute_spectrum(const std::string& arguments) {
    std::vector<double> energies;
    for (const auto& [name, record] : compute_results(arguments + kAllSectors)) {
      std::ranges::copy(record.array("energy"), std::back_inserter(energies));
    }
    std::ranges::sort(energies);
    return energies;
  }

  std::string write_custom_model(const std::string& text) {
    write_file(get_path("custom.toml"), "model = 'custom'\n" + text);
    return "custom.toml";
  }

  void expect_refused(const std::string& arguments, int status, const std::string& cause) {
    expect_outcome(run(arguments + " --output refused.h5"), status, cause);
    EXPECT_FALSE(exists(get_path("refused.h5")) || exists(get_path("refused.h5.parts")));
  }
};

auto match_energies(const std::vector<double>& energies) {
  return Pointwise(DoubleNear(1e-11), energies);
}

TEST_F(Pitfalls, MixedReflectionSectorsLookIntegrable) {
  const std::string ising = "--model ising --L 14 --bulk 1 --m-max 0 --output ising.h5";
  expect_outcome(run(ising + " --reflection auto,-1,none"), 0, "unresolved: reflection");
  std::map<std::int64_t, double> ratios;
  for (const auto& [name, record] : read_runs("ising.h5")) {
    ratios[record.attribute<std::int64_t>("dimension")] =
        record.attribute<double>("mean_gap_ratio");
  }
  EXPECT_NEAR(ratios[687], 0.533940, 1e-6);
  EXPECT_NEAR(ratios[495], 0.534839, 1e-6);
  EXPECT_NEAR(ratios[1182], 0.424586, 1e-6);
}

TEST_F(Pitfalls, TotalSpinIsResolvedOrNamed) {
  const std::string chain =
      "--model xxz --L 12 --param Delta=1 --param J2=0.4 --param Delta2=0.4 --dry-run";
  EXPECT_THAT(run(chain).out, HasSubstr("total-spin = 0"));
  expect_outcome(run(chain + " --total-spin none"), 0, "unresolved: total-spin");
}

TEST_F(Pitfalls, ParticleHoleTimesReflectionSplitsASector) {
  std::vector<std::int64_t> dimensions;
  for (const auto& [name, record] :
       compute_results("--model fermion-tv --param t2=0 --L 12 --k 3 --combined all --m-max 1")) {
    dimensions.push_back(record.attribute<std::int64_t>("dimension"));
  }
  EXPECT_THAT(dimensions, testing::UnorderedElementsAre(56, 24));
}

TEST_F(Pitfalls, HeisenbergGroundStates) {
  const std::string chain = "--model xxz --param Delta=1 --sz 0 --m-max 1";
  EXPECT_NEAR(compute_spectrum(chain + " --L 2")[0], -1.5, 1e-11);
  EXPECT_NEAR(compute_spectrum(chain + " --L 2 --boundary open")[0], -0.75, 1e-11);
  EXPECT_THAT(compute_spectrum("--model xxz --param Delta=1 --param J2=1 --L 2 --sz all"),
              match_energies({-0.5, 1.5, 1.5, 1.5}));  // Sx Sx + Sy Sy on one site is 1/2
  EXPECT_NEAR(compute_spectrum(chain + " --L 4")[0], -2, 1e-11);
  EXPECT_NEAR(compute_spectrum(chain + " --L 8")[0], -3.651093408937, 1e-11);
  EXPECT_NEAR(compute_spectrum(chain + " --L 10")[0], -4.515446354492, 1e-11);
}

TEST_F(Pitfalls, FermionsHaveSigns) {
  const std::string free = kFreeFermions;
  EXPECT_THAT(compute_spectrum(free + " --L 3 --N 2 --param t=-0.5"),
              match_energies({-1, 0.5, 0.5}));
  EXPECT_THAT(compute_spectrum("--model xxz --L 3 --param Delta=0 --sz 0.5"),
              match_energies({-0.5, -0.5, 1}));
  EXPECT_THAT(compute_spectrum(free + " --L 4 --N 2"), match_energies({-2, -2, 0, 0, 2, 2}));
  EXPECT_THAT(compute_result(free + " --L 4 --N 2 --k 1 --combined none").array("energy"),
              match_energies({-2, 2}));
  expect_refused(free + " --L 4 --N 2 --k 0 --reflection 1", 2, "empty");
  EXPECT_THAT(compute_spectrum(write_custom_model(
                  "particles = 'fermion'\nL = 4\nN = 2\n[[term]]\nops = 'cdag0 c1'\n"
                  "coeff = -1\nhc = true\nat = [0, 2]")),
              match_energies({-2, 0, 0, 0, 0, 2}));
}

TEST_F(Pitfalls, DiluteFermionsOnMoreThan32Sites) {
  const Record record = compute_result("--model fermion-tv --L 33 --N 2 --reflection none");
  EXPECT_EQ(record.attribute<std::int64_t>("space_dimension"), 528);
  EXPECT_EQ(record.attribute<std::int64_t>("dimension"), 16);
}

TEST_F(Pitfalls, ARepeatedOperatorIsAProduct) {
  EXPECT_THAT(compute_spectrum(write_custom_model(
                  "particles = 'spin'\nL = 2\nsz = 'all'\n[[term]]\nops = 'X0 X0'")),
              match_energies({2, 2, 2, 2}));
}

TEST_F(Pitfalls, AHamiltonianThatVanishesInItsSectorHasOneLevel) {
  const std::string spins = "particles = 'spin'\nL = 12\n[[term]]\nops = 'Sz0'\ncoeff = ";
  for (const char* coeff : {"0", "1", "0.37"}) {
    for (const char* flags : {"", " --total-spin 2", " --total-spin none", " --k 1"}) {
      const Record record =
          compute_result(write_custom_model(spins + coeff) + " --m-max 0" + flags);
      EXPECT_THAT(record.array("energy"), testing::Each(0.0)) << coeff << flags;
      EXPECT_THAT(record.attribute<double>("mean_gap_ratio"), testing::IsNan());
    }
  }
}

TEST_F(Pitfalls, AHugeConstantChangesNothingOrIsRefused) {
  for (const auto& [model, ops] :
       {std::pair{"ising", "X0 X0"}, {"xxz", "Sz0"}, {"fermion-tv", "n0"}}) {
    const std::string arguments = std::string("--L 10 --window-width 1 --model ") + model;
    const auto add_constant = [&](const char* coeff) {
      write_file(get_path("shifted.toml"),
                 std::string("[[term]]\nops = '") + ops + "'\ncoeff = " + coeff);
      return "shifted.toml " + arguments;
    };
    EXPECT_THAT(compute_result(add_constant("1e6")).array("lambda2"),
                Pointwise(DoubleNear(1e-6), compute_result(arguments).array("lambda2")));
    for (const char* coeff : {"1e10", "1e12", "1e15", "1e30"}) {
      expect_refused(add_constant(coeff), 2, "constant in this sector");
    }
  }
  expect_outcome(run("--model bose-hubbard --L 5 --param U=1e10"), 0);  // huge, but no constant
}

TEST_F(Pitfalls, ATermThatFitsNowhereIsNamed) {
  const std::string file = write_custom_model(
      "particles = 'spin'\nboundary = 'open'\n[[term]]\nops = 'X0'\n[[term]]\nops = 'Z0 Z4'");
  expect_outcome(run(file + " --L 4"), 0, "custom.toml:6: the term \"Z0 Z4\" fits nowhere");
  EXPECT_THAT(run(file + " --L 5").log, testing::Not(HasSubstr("fits nowhere")));
}

TEST_F(Pitfalls, ImpossibleRequestsAreRefused) {
  expect_refused(write_custom_model("particles = 'spin'\n[params]\nL = 4"), 2, "move it above");
  expect_refused(
      write_custom_model("particles = 'spin'\nL = 4\n[[term]]\nops = 'Z0'\n[[term]]\nops = 'Sp0'"),
      2, "\"Sp0\" (custom.toml:6)");
  expect_refused(
      write_custom_model("particles = 'spin'\nL = 4\nboundary = 'open'\n[[term]]\nops = 'Sp0 Sm1'"),
      2, "hc = true");
  expect_refused("--model ising --L 8 --k 1 --reflection 1", 2, "L/2");
  expect_refused("--model ising --L 8 --sz 0", 2, "conserve");
  expect_refused("--L 8 --observable 'up=Sp0'", 2, "Hermitian");
  expect_refused("--L 40", 3, "iB of memory");
  expect_refused("--L 40 --dry-run", 3, "iB of memory");
  expect_refused("--L 16 --max-memory 200M", 3, "max-memory allows 200 MiB");
}

TEST_F(Pitfalls, TheLastPointOfASweepIsValidatedBeforeTheFirstRuns) {
  expect_refused("--model ising --L 6 --param Bx=0,1 --z-parity 1", 2, "Bx = 1");
  expect_refused("--L 6,40", 3, "L = 40");
}

}  // namespace
}  // namespace ethmeasure::test
