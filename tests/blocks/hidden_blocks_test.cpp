// Which sectors are split, and which stay whole.
#include <fmt/format.h>

#include "support/program_fixture.hpp"

namespace ethmeasure::test {
namespace {

using testing::HasSubstr;

class HiddenBlocks : public ProgramTest {
 protected:
  Record expect_largest_block(const std::string& name, std::int64_t dimension, double gap_ratio) {
    SCOPED_TRACE(name);
    const Record record = compute_result(std::filesystem::absolute("tests/blocks/jobs/" + name));
    EXPECT_EQ(record.attributes.at("block"), Attribute(std::int64_t{0}));
    EXPECT_GT(record.attribute<std::int64_t>("block_count"), 1);
    EXPECT_EQ(record.attribute<std::int64_t>("dimension"), dimension);
    EXPECT_EQ(std::ssize(record.array("energy")), dimension);
    EXPECT_NEAR(record.attribute<double>("mean_gap_ratio"), gap_ratio, 1e-3);
    EXPECT_FALSE(record.attributes.contains("weak_symmetry"));
    return record;
  }

  void expect_whole_sectors(const std::string& job, const std::string& outcome) {
    const Runs runs = compute_results(job + " --m-max 0");
    EXPECT_FALSE(runs.empty());
    for (const auto& [name, record] : runs) {
      EXPECT_EQ(record.attributes.at("block"), Attribute("none")) << name;
      EXPECT_EQ(record.attribute<std::int64_t>("block_count"), 1) << name;
      EXPECT_THAT(record.attribute<std::string>("block_test"), HasSubstr(outcome)) << name;
      EXPECT_FALSE(record.attributes.contains("weak_symmetry")) << name;
    }
  }
};

TEST_P(HiddenBlocks, MagnetizationAlongX) { expect_largest_block("xxz-along-x.toml", 232, 0.539); }
TEST_P(HiddenBlocks, TiltedField) { expect_largest_block("tilted-field.toml", 133, 0.560); }
TEST_P(HiddenBlocks, SecondTranslation) { expect_largest_block("ising-torus.toml", 1176, 0.522); }
TEST_P(HiddenBlocks, SpinOfInterleavedModes) {
  expect_largest_block("hubbard-interleaved.toml", 336, 0.533);
}

TEST_P(HiddenBlocks, DipoleFragments) {
  const Record record = expect_largest_block("dipole.toml", 155, 0.499);
  EXPECT_THAT(record.attribute<std::string>("block_test"), HasSubstr("connected components"));
}

// The whole sector has 48,620 states, and its matrix would take 18 GiB.
TEST_P(HiddenBlocks, OnlyTheChosenComponentMustFitInMemory) {
  const std::string path = std::filesystem::absolute("tests/blocks/jobs/dipole.toml");
  const Record record = compute_result(path + " --L 18 --max-memory 4G");
  EXPECT_GT(record.attribute<std::int64_t>("block_count"), 1000);
}

TEST(SmallBlocks, NeedTheMemoryForTheWholeMatrix) {
  const Program program;
  const std::string job = std::filesystem::absolute("tests/blocks/jobs/small-blocks.toml");
  expect_outcome(program.run(job + " --max-memory 40M"), 3,
                 "its whole matrix (d = 1024) needs at least");
  expect_outcome(program.run(job + " --max-memory 65M --threads 2 --window-width 0.1,0.2"), 3,
                 "(d = 1024, in 2 concurrent runs) needs at least");
  expect_outcome(program.run(job + " --max-memory 65M"), 0, "no block would have 10 states");
}

TEST_P(HiddenBlocks, LocalizedIntegrableAndFreeChainsStayWhole) {
  for (const char* job :
       {"--model xxz --L 10 --boundary open,periodic --param Delta=0,1 --param W=5,6,50,1000,1e6",
        "--model xxz --L 12,14 --k 0,1 --param Delta=0,0.5,1,2",
        "--model ising --L 10 --boundary open,periodic --param Bx=0 --param Bz=0.001,0.5,1,100",
        "--model fermion-tv --L 12 --k 0,1 --param V=0,1 --param V2=0 --param t2=0,0.3",
        "--model bose-hubbard --L 6 --param U=1,1e8", "--model pxp --L 16", "--L 8 --sample 0:3"}) {
    expect_whole_sectors(job, "no hidden symmetry found");
  }
}

TEST_P(HiddenBlocks, ClassicalModelsAreNotSplitAndTheLogSaysWhy) {
  const std::string job = "--model ising --L 10 --param Bz=0";
  expect_whole_sectors(job, "no block would have 10 states");
  expect_whole_sectors("--model xxz --L 8 --param J=0 --param W=1",
                       "no block would have 10 states");
  expect_outcome(program.run(job + get_device_flag()), 0, "as in a classical model");
}

// Returns an open chain that conserves the magnetization along x, with a further such term.
std::string make_chain_along_x(const std::string& term) {
  return "model='custom'\nparticles='spin'\nm-max=0\nL=10\nboundary='open'\nterm=[{ops='Sx0 Sx1'},"
         "{ops='Sy0 Sy1',coeff=0.5},{ops='Sz0 Sz1',coeff=0.5},{ops='Sx0 Sx2',coeff=0.4},"
         "{ops='Sx0',coeff=0.3,at=[0]}," +
         term + "]";
}

TEST_P(HiddenBlocks, ALargeTermDoesNotChangeTheBlocks) {
  for (const char* term : {"{ops='Sx0',coeff=1}", "{ops='Sx0',coeff=1e4}", "{ops='Sx0',coeff=1e7}",
                           "{ops='Sx0 Sx1',coeff=300}"}) {
    write_file(program.get_path("job.toml"), make_chain_along_x(term));
    const Record record = compute_result("job.toml");
    EXPECT_EQ(record.attribute<std::int64_t>("dimension"), 210) << term;
    EXPECT_EQ(record.attribute<std::int64_t>("block_count"), 6) << term;
  }
}

TEST_P(HiddenBlocks, AnInconclusiveTestSplitsNothingAndWarns) {
  write_file(program.get_path("job.toml"), make_chain_along_x("{ops='Sx0 Sx1',coeff=1e7}"));
  expect_whole_sectors("job.toml", "inconclusive");
  expect_whole_sectors("--model xxz --L 14 --k 0,1 --param Delta=1e8", "inconclusive");
  expect_outcome(program.run("job.toml" + get_device_flag()), 0, "it may mix sectors");
}

TEST_P(HiddenBlocks, SubsystemsThatDoNotInteractGiveAWarning) {
  write_file(program.get_path("job.toml"),
             "model='custom'\nparticles='spin'\nL=8\nboundary='open'\nterm=[{ops='X0 X2'},"
             "{ops='Z0',coeff=0.9},{ops='X0',coeff=0.8,disorder='uniform'}]");
  expect_whole_sectors("job.toml --sample 0:2", "2 subsystems that do not interact");
}

TEST_P(HiddenBlocks, WeakSymmetryWarningsDoNotDependOnOtherSamples) {
  write_file(program.get_path("job.toml"),
             make_chain_along_x("{ops='Sx0',coeff=0.3,disorder='uniform'},{ops='Sz0',coeff=1e-5}"));
  const Runs together = compute_results("job.toml --L 8 --sample 0:11");
  Runs separately;
  for (int sample = 0; sample < 12; ++sample) {
    separately.merge(compute_results(fmt::format("job.toml --L 8 --sample {}", sample)));
  }
  int warning_count = 0;
  for (const auto& [name, record] : together) {
    const bool has_warning = record.attributes.contains("weak_symmetry");
    EXPECT_EQ(has_warning, separately.at(name).attributes.contains("weak_symmetry")) << name;
    warning_count += has_warning ? 1 : 0;
  }
  EXPECT_GT(warning_count, 0);
}

TEST_P(HiddenBlocks, AnExplicitNoneStaysUnresolved) {
  expect_whole_sectors("--model ising --L 8 --k none", "a symmetry is left unresolved");
  expect_whole_sectors("--model xxz --L 10 --sz none", "a symmetry is left unresolved");
}

TEST_P(HiddenBlocks, AWeaklyBrokenSymmetryGivesAWarningWithItsSize) {
  // The perturbation is `offset` Sz Sz on each bond, and the six couplings have weights 1 and 2/3.
  for (const double offset : {1e-8, 3.3e-7, 3.3e-4}) {
    SCOPED_TRACE(offset);
    const std::string job = fmt::format(
        "--model xxz --L 18 --m-max 0 --param Delta=1 --param J2=2/3 --param Delta2={} --output "
        "{}.h5",
        2.0 / 3 + offset, offset);
    expect_outcome(program.run(job + get_device_flag()), 0, "broken only weakly, by about");
    const Record record = program.read_runs(fmt::format("{}.h5", offset)).begin()->second;
    EXPECT_EQ(record.attribute<std::int64_t>("dimension"), 765);
    EXPECT_NEAR(record.attribute<double>("mean_gap_ratio"), 0.440, 3e-3);
    const double expected = offset / std::sqrt(3 + 3 * 4.0 / 9);
    EXPECT_THAT(record.attribute<double>("weak_symmetry") / expected,
                testing::AllOf(testing::Gt(0.3), testing::Lt(3)));
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(HiddenBlocks);

}  // namespace
}  // namespace ethmeasure::test
