// Hamiltonians and observables whose terms differ by many orders of magnitude.
#include <fmt/format.h>

#include <algorithm>

#include "summary/summary.hpp"
#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kHardCoreBosons =
    "--model bose-hubbard --L 8 --N 4 --m-max 0 --entropy --observable 'hopping=bdag0 b1 + hc' "
    "--param U=";

class Scales : public ProgramTest {
 protected:
  // Runs the job in `toml` into out.h5, and returns its summary.
  Summary summarize_job(const std::string& toml) {
    write_file(program.get_path("job.toml"), toml);
    expect_outcome(program.run("job.toml --output out.h5" + get_device_flag()), 0);
    return summarize({program.get_path("out.h5")}, {});
  }
};

TEST_P(Scales, LargeUGivesTheHardCoreGroundState) {
  for (const char* interaction : {"1e8", "1e9", "1e10", "1e11", "1e12"}) {
    SCOPED_TRACE(interaction);
    const Record record = compute_result(kHardCoreBosons + interaction);
    EXPECT_NEAR(record.array("energy")[0], -5.22625, 1e-5);
    EXPECT_NEAR(record.array("observables/hopping/diagonal")[0], 0.65328, 1e-5);
    EXPECT_NEAR(record.array("entropy")[0], 1.04374, 1e-5);
  }
}

TEST_P(Scales, UnresolvableUIsRefusedWithBothScales) {
  const Outcome outcome = program.run(kHardCoreBosons + "1e17 --output out.h5" + get_device_flag());
  expect_outcome(outcome, 2, "double precision cannot resolve");
  EXPECT_THAT(outcome.log, testing::ContainsRegex(
                               "terms of size [0-9.]+ split .* terms of size [0-9.]+e\\+1[78]"));
  EXPECT_FALSE(exists(program.get_path("out.h5")));
}

TEST_P(Scales, IntermediateUIsCorrectOrRefused) {
  for (const std::string interaction : {"1e13", "1e14", "1e15", "1e16"}) {
    SCOPED_TRACE(interaction);
    const std::string output = interaction + ".h5";
    const Outcome outcome =
        program.run(kHardCoreBosons + interaction + " --output " + output + get_device_flag());
    if (outcome.status != 0) {
      expect_outcome(outcome, 2, "double precision cannot resolve");
      continue;
    }
    const Record record = program.read_runs(output).begin()->second;
    EXPECT_NEAR(record.array("energy")[0], -5.22625, 1e-4);
    EXPECT_NEAR(record.array("observables/hopping/diagonal")[0], 0.65328, 1e-4);
    EXPECT_NEAR(record.array("entropy")[0], 1.04374, 1e-4);
  }
}

TEST_P(Scales, AChaoticBosonChainStaysChaoticAtLargeU) {
  const std::string arguments =
      "--model bose-hubbard --L 11 --N 4 --boundary open --m-max 0 --param t2=0.5 --param V=1 "
      "--param U=";
  for (const char* interaction : {"1e6", "1e8"}) {
    const Record record = compute_result(arguments + interaction);
    EXPECT_NEAR(record.attribute<double>("mean_gap_ratio"), 0.551, 1e-3) << interaction;
    EXPECT_LT(record.attribute<double>("residual"), 1e-4) << interaction;
  }
}

TEST_P(Scales, TinyHoppingGivesTheIsingLevels) {
#if __has_feature(address_sanitizer)
  constexpr int kSites = 12;  // 14 would take minutes
#else
  constexpr int kSites = 14;
#endif
  const std::string arguments =
      "--model xxz --boundary open --sz 1 --param Delta=1 --m-max 0 --L " + std::to_string(kSites);
  const Record record = compute_result(arguments + " --param J=3e-9");
  EXPECT_LT(record.attribute<double>("residual"), 1e-12);
  double max_shift = 0;  // from the energies (L - 1 - 2 * domain walls) / 4
  for (const double energy : record.array("energy")) {
    max_shift = std::max(max_shift, std::abs(std::remainder(energy - 0.25, 0.5)));
  }
  EXPECT_GT(max_shift, 1e-9);
  EXPECT_LT(max_shift, (kSites - 1) * 1.5e-9);
}

TEST_P(Scales, TermsThatCancelInASectorGiveZeroEnergy) {
  // Sz is written as [Sp, Sm] / 2.
  write_file(program.get_path("job.toml"), R"(
    model = "custom"
    particles = "spin"
    spin = 1
    L = 4
    m-max = 0
    term = [
      { ops = "Sp0 Sm0 Sm1 Sp2", coeff = { re = 0, im = 0.5 }, hc = true },
      { ops = "Sm0 Sp0 Sm1 Sp2", coeff = { re = 0, im = -0.5 }, hc = true },
      { ops = "Sp0 Sm1 Sp2 Sm2", coeff = { re = 0, im = 0.5 }, hc = true },
      { ops = "Sp0 Sm1 Sm2 Sp2", coeff = { re = 0, im = -0.5 }, hc = true },
    ])");
  EXPECT_THAT(compute_result("job.toml --sz 3").array("energy"), testing::ElementsAre(0));
  double min_energy = 0;
  for (const auto& [name, record] :
       compute_results("job.toml --sz all --k all --reflection all --flip all --combined all")) {
    min_energy = std::min(min_energy, record.array("energy")[0]);
  }
  EXPECT_NEAR(min_energy, -11.313708499, 1e-9);
}

TEST_P(Scales, AnObservableInSmallUnitsHasTheSameRates) {
  const Summary summary = summarize_job(R"(
    model = "ising"
    L = "8:11"
    m-max = 0
    observable = [{ name = "zz_joule", ops = "Z0 Z1", coeff = 1e-24 },
                  { name = "zz", ops = "Z0 Z1" }])");
  const std::vector<SeriesFit>& fits = summary.series.at(0).fits;
  ASSERT_EQ(fits.size(), 4);
  for (const std::size_t index : {0, 1}) {
    EXPECT_EQ(fits[index + 2].quantity, (Quantity{fits[index].quantity.name, 0, "zz_joule"}));
    EXPECT_EQ(fits[index + 2].sizes, fits[index].sizes);
    EXPECT_NEAR(fits[index + 2].decay.rate, fits[index].decay.rate, 1e-9);
  }
  const Outcome outcome = program.run("summary out.h5");
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("zz_joule"), Not(HasSubstr("to rounding"))));
}

TEST_P(Scales, RoundingErrorInLargeUnitsIsNotFitted) {
  // The flip sector forces <Z> = 0.
  const Summary summary = summarize_job(R"(
    model = "xxz"
    L = [10, 12, 14]
    m-max = 0
    params.J2 = 0.5
    observable = [{ name = "z_hertz", ops = "Z0", at = [0], coeff = 5e9 },
                  { name = "z", ops = "Z0", at = [0] }])");
  const std::vector<SeriesFit>& fits = summary.series.at(0).fits;
  ASSERT_EQ(fits.size(), 4);
  for (const SeriesFit& fit : fits) {
    EXPECT_THAT(fit.sizes, testing::IsEmpty()) << fit.quantity.observable;
    EXPECT_TRUE(summary.groups.back().vanishes(fit.quantity)) << fit.quantity.observable;
  }
  EXPECT_THAT(program.run("summary out.h5").out,
              testing::ContainsRegex("z_hertz +0 \\(to rounding\\)"));
}

TEST_P(Scales, AConstantSiteAverageIsReportedWithTheSingleSiteForm) {
  const std::string arguments =
      "--model xxz --L 12 --param Delta=1 --param W=10 --m-max 0" + get_device_flag();
  const auto has_advice =
      testing::AllOf(HasSubstr("constant in this sector"), HasSubstr("`Z0 @ 0`"));
  EXPECT_THAT(program.run(arguments + " --observable z=Z0 --output average.h5").log, has_advice);
  EXPECT_THAT(program.run("summary average.h5").out, has_advice);

  EXPECT_THAT(program.run(arguments + " --observable 'z=Z0 @ 0' --output site.h5").log,
              Not(HasSubstr("constant")));
  const Group group = summarize({program.get_path("site.h5")}, {}).groups.at(0);
  EXPECT_THAT(group.notes, testing::IsEmpty());
  EXPECT_NEAR(group.find_average({"largest_deviation", 0, "z"})->get_mean(), 1.2, 0.1);
}

// The edge mode of the open ferromagnetic Ising chain splits its doublets by about 2 Bz^L.
TEST_P(Scales, NearlyDegenerateDoubletsAgreeAcrossThreadsBackEndsAndShards) {
  for (const double field : {0.038, 0.06, 0.09, 0.12}) {
    SCOPED_TRACE(field);
    const std::string job = fmt::format(
        "--model ising --L 9 --boundary open --z-parity none --entropy --observable 'x=X0 @ 0' "
        "--param Jx=-1 --param Bx=0 --param Bz={}",
        field);
    const Runs expected = program.compute_results(job + " --threads 1");
    const Record& record = expected.begin()->second;
    const std::vector<double>& energies = record.array("energy");
    const double relative_gap = (energies[1] - energies[0]) / (energies.back() - energies[0]);
    ASSERT_GT(relative_gap, 1e-14);
    ASSERT_LT(relative_gap, 1e-9);
    // A solver alone mixes a doublet by about 1e-16 / relative_gap. X0 is odd under z-parity.
    const double tolerance = 1e-8 + 1e-18 / relative_gap;
    EXPECT_NEAR(record.array("observables/x/diagonal")[0], 0, tolerance);
    expect_same_runs(compute_results(job + " --threads 3"), expected, tolerance);

    const std::string shard = job + " --output sharded.h5 --shard ";
    EXPECT_THAT(program.run(shard + "0/2 --dry-run").out, HasSubstr("shared with other shards"));
    expect_outcome(program.run(shard + "0/2 --threads 1"), 0);
    expect_outcome(program.run(shard + "1/2 --threads 2" + get_device_flag()), 0);
    expect_outcome(program.run("merge sharded.h5"), 0);
    expect_same_runs(program.read_runs("sharded.h5"), expected, tolerance);
    remove(program.get_path("sharded.h5"));
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(Scales);

}  // namespace
}  // namespace ethmeasure::test
