#include "config/read_job.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/sizes.hpp"
#include "support/input_error.hpp"

namespace ethmeasure {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunSpec parse_single_spec(std::string_view toml, const Flags& flags = {}) {
  const Job job = parse_job(toml, flags);
  EXPECT_EQ(job.points.size(), 1U);
  return job.points.front().spec;
}

TEST(ReadJob, MakesEveryCombination) {
  const Job job = parse_job("model = 'ising'\nL = [4, '6:7']\n[params]\nBx = [0.5, 1]");
  std::vector<std::pair<int, double>> points;
  for (const SweepPoint& point : job.points) {
    points.emplace_back(point.spec.chain.sites, point.spec.params.at("Bx"));
    EXPECT_EQ(point.spec.params.at("Bz"), 0.9045);
  }
  EXPECT_EQ(points, (decltype(points){{4, 0.5}, {4, 1}, {6, 0.5}, {6, 1}, {7, 0.5}, {7, 1}}));
}

TEST(ReadJob, RunsAPointWithNothingRandomOnce) {
  const Job job =
      parse_job("model = 'xxz'\nL = 6\nsample = '5:7'\nseed = [2, 1]\nparams.W = [0, 1]");
  ASSERT_EQ(job.points.size(), 2U);
  EXPECT_EQ(job.count_draws(job.points[0]), 1);
  EXPECT_EQ(job.make_run_spec(job.points[0], 0).sample, 0);
  ASSERT_EQ(job.count_draws(job.points[1]), 6);
  EXPECT_EQ(job.make_run_spec(job.points[1], 4).seed, 2);
  EXPECT_EQ(job.make_run_spec(job.points[1], 4).sample, 6);
}

TEST(ReadJob, DropsRepeatedRuns) {
  const Job job =
      parse_job("L = [4, 4.0]\nm-max = [4, 9]\nbulk = [0.5, '1/2']\nsample = ['0:2', 1]");
  EXPECT_EQ(job.points.size(), 1U);
  EXPECT_THAT(job.samples, ElementsAre(0, 1, 2));
}

TEST(ReadJob, LetsFlagsOverrideTheFile) {
  const RunSpec spec =
      parse_single_spec("model = 'fermion-tv'\nL = [6, 8]\nN = 2\n[params]\nV = 2\nt = 3",
                        {{"L", {"9"}}, {"filling", {"1/3"}}, {"param", {"V = -1"}}});
  EXPECT_EQ(spec.chain,
            (ChainSpec{.particles = Particles::kFermion, .sites = 9, .particle_count = 3}));
  EXPECT_EQ(spec.params.at("V"), -1);
  EXPECT_EQ(spec.params.at("t"), 3);
}

TEST(ReadJob, TakesDefaultsFromTheModel) {
  EXPECT_EQ(parse_single_spec("model = 'bose-hubbard'\nL = 5").chain.particle_count, 5);
  EXPECT_EQ(parse_single_spec("model = 'fermion-tv'\nL = 7").chain.particle_count, 3);
  EXPECT_EQ(parse_single_spec("model = 'pxp'\nL = 7").chain.constraint, Constraint::kNoAdjacentUp);
}

TEST(ReadJob, ReadsSectors) {
  const QuantumNumbers sector =
      parse_single_spec(
          "L = 6\nk = 'L/2'\nsz = '-1/2'\nflip = 'ALL'\nz_parity = 'none'\ncombined = -2")
          .sector;
  EXPECT_EQ(sector[Symmetry::kMomentum].mode, QuantumNumber::Mode::kZoneEdge);
  EXPECT_EQ(sector[Symmetry::kSz], QuantumNumber::fixed(-0.5));
  EXPECT_EQ(sector[Symmetry::kReflection], QuantumNumber{});
  EXPECT_EQ(sector[Symmetry::kFlip], QuantumNumber::all());
  EXPECT_EQ(sector[Symmetry::kZParity], QuantumNumber::none());
  EXPECT_EQ(sector[Symmetry::kCombined], QuantumNumber::fixed(-2));
}

TEST(ReadJob, ReadsTheJobSettings) {
  const Job job = parse_job("L = 4\ngpu = true\nthreads = 3\nmax-memory = '2G'",
                            {{"output", {"my runs/é, 1:2.h5"}}, {"shard", {"3/16"}}});
  EXPECT_TRUE(job.gpu);
  EXPECT_EQ(job.threads, 3);
  EXPECT_EQ(job.max_memory, 2 * kGiB);
  EXPECT_EQ(job.output, "my runs/é, 1:2.h5");
  EXPECT_EQ(job.shard, (Shard{3, 16}));
}

TEST(ReadJob, ReadsEveryKeyOfATerm) {
  const RunSpec spec = parse_single_spec(R"(model = "xxz"
    L = 8
    [[term]]
    ops = "Sp0 Sm1"
    coeff = { im = 2 }
    hc = true
    param = "J"
    disorder = "Quasi_Periodic"
    frequency = 0.3
    draw = "bond"
    at = "0:1"
    every = 4)");
  const Term& term = spec.terms->at(0);
  EXPECT_EQ(format_ops(term.ops), "Sp0 Sm1");
  EXPECT_EQ(term.coeff, Complex(0, 2));
  EXPECT_TRUE(term.hc);
  EXPECT_EQ(term.param, "J");
  EXPECT_EQ(term.disorder, Disorder::kQuasiPeriodic);
  EXPECT_EQ(term.frequency, 0.3);
  EXPECT_EQ(term.draw, "bond");
  EXPECT_THAT(*term.at, ElementsAre(0, 1));
  EXPECT_EQ(term.every, 4);
  EXPECT_EQ(term.origin, "settings:3");
}

TEST(ReadJob, ReadsObservablesFromFlags) {
  const RunSpec spec =
      parse_single_spec("L = 6\n[[observable]]\nname = 'a'\nops = 'X0'",
                        {{"observable", {"Z0 Z1", "a = Sp0 Sm1 + h.c. @ 0,2", "a=Y0"}}});
  const std::vector<Observable>& observables = *spec.observables;
  ASSERT_EQ(observables.size(), 2U);
  EXPECT_EQ(observables[0].name, "Z0Z1");
  ASSERT_EQ(observables[1].terms.size(), 2U);
  EXPECT_TRUE(observables[1].terms[0].hc);
  EXPECT_THAT(*observables[1].terms[0].at, ElementsAre(0, 2));
  EXPECT_EQ(format_ops(observables[1].terms[1].ops), "Y0");
}

TEST(ReadJob, NamesTheOutputAfterTheRunsAlone) {
  const std::string clean = "model = 'ising'\nL = [6, 8]\nshell-factor = 1.0\n";
  const std::string name = parse_job(clean).output;
  EXPECT_THAT(name, testing::MatchesRegex("ising-L6-8-[0-9a-f]{8}\\.h5"));
  EXPECT_EQ(parse_job("\xEF\xBB\xBFModel = 'Ising'\r\nL = [8, 6]\r\nshell_factor = 1\r\n"
                      "gpu = true\r\nshard = '1/2'\r\n[params]\r\nJx = 1\r\n")
                .output,
            name);

  std::set<std::string> names = {name};
  const std::vector<std::string> others = {"k = 1",
                                           "params.Bx = 0.8",
                                           "[[term]]\nops = 'Z0'",
                                           "[[term]]\nops = 'X0'",
                                           "[[observable]]\nname = 'z'\nops = 'Z0'",
                                           "[[term]]\nops = 'Z0'\ndisorder = 'normal'",
                                           "sample = 1\n[[term]]\nops = 'Z0'\ndisorder = 'normal'",
                                           "seed = 1\n[[term]]\nops = 'Z0'\ndisorder = 'normal'"};
  for (const std::string& other : others) names.insert(parse_job(clean + other).output);
  EXPECT_EQ(names.size(), others.size() + 1);
}

TEST(ReadJob, NamesTheLineAndTheCauseOfBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"shel-factor = 1", "did you mean 'shell-factor'"},
      {"Bx = 1", "couplings go under [params]"},
      {"params.bx = 1", "did you mean 'Bx'"},
      {"params.k = 1", "move it above"},
      {"params.Bx = nan", "not a finite number"},
      {"params.Bx = -inf", "not a finite number"},
      {"params.Bx = 0,5", "decimal point"},
      {"params.Bx = '0,5'", "decimal point"},
      {"params.Bx = [0,5, 1,5]", "decimal commas"},
      {"params.Bx = \u22120.5", "typographic minus"},
      {"params.Bx = '\u22120.5'", "typographic minus"},
      {"term = [{ops = 'Z0\u00a0Z1'}]", "no-break space"},
      {"\u03bb = 1", "in quotes"},
      {"[.", "not valid TOML"},
      {"params.Bx = [}", "not valid TOML"},
      {"params.Bx = []", "empty list"},
      {"sample = 0:99", "range in quotes"},
      {"sample = 10:20:05", "in quotes"},
      {"l = 8", "given twice"},
      {"N = 3", "has spins"},
      {"particles = 'boson'", "contradicts the model ising"},
      {"spin = 0.7", "not a spin"},
      {"boundary = 'opne'", "did you mean open"},
      {"reflection = 0", "not a sector"},
      {"combined = 0", "not a sector"},
      {"k = 0.5", "not a sector"},
      {"sz = 'L/2'", "not a finite number"},
      {"max-memory = 'plenty'", "for example 16G"},
      {"threads = 'many'", "for example 8"},
      {"bulk = 50", "out of range"},
      {"shell-factor = 0", "out of range"},
      {"window-center = -0.1", "out of range"},
      {"m-max = -1", "out of range"},
      {"states = 'none'", "choices are window, all"},
      {"shard = '4/4'", "numbered 0 to n - 1"},
      {"threads = [1, 2]", "cannot be a list"},
      {"[term]", "two brackets"},
      {"[[terms]]", "unknown header"},
      {"[[term]]", "ops is missing"},
      {"term = [{ops = 'Zo'}]", "unknown operator"},
      {"term = [{ops = 'S+0 S-1'}]", "Sp for S+"},
      {"term = [{ops = '0.5 X0'}]", "a factor as coeff"},
      {"term = [{ops = 'Sp0 Sm1 + h.c.'}]", "hc = true"},
      {"term = [{ops = 'Z0', coef = 1}]", "did you mean 'coeff'"},
      {"term = [{ops = 'Z0', coeff = 1, Coeff.re = 2}]", "given twice"},
      {"term = [{ops = 'Z0', param = 'h'}]", "'h' has no value"},
      {"term = [{ops = 'Z0', draw = 'h'}]", "no effect"},
      {"term = [{ops = 'Z0', frequency = 0.3}]", "no effect"},
      {"term = [{ops = 'Z0', at = [1, 1]}]", "site 1 twice"},
      {"observable = [{ops = 'Z0'}]", "no name"},
      {"observable = [{ops = 'Z0', name = 'a/b'}]", "cannot be a name"}};
  for (const auto& each : cases) {
    EXPECT_THAT(
        test::capture_input_error([&] { parse_job("model = 'ising'\nL = 6\n" + each.first); }),
        testing::AllOf(testing::StartsWith("settings:3: "), HasSubstr(each.second)))
        << each.first;
  }
}

TEST(ReadJob, RefusesSettingsThatDoNotFitTogether) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "L, the number of sites, is required"},
      {"model = 'custom'\nL = 4", "needs the setting particles"},
      {"model = 'custom'\nL = 4\nparticles = 'spin'", "needs terms"},
      {"L = 4\nparticles = 'spin'\n[[term]]\nops = 'X0'", "model = \"custom\""},
      {"model = 'pxp'\nL = 4\nconstraint = 'none'", "contradicts the model pxp"},
      {"model = 'fermion-tv'\nL = '6:7'\nfilling = 0.5", "N = 3.5 at L = 7"},
      {"model = 'fermion-tv'\nL = 6\nfilling = 0.5\nN = 3", "together with N"},
      {"model = 'fermion-tv'\nL = 6\nN = 7", "from 0 to 6"},
      {"model = 'fermion-tv'\nL = 6\nspin = 1", "does not apply"},
      {"model = 'xxz'\nL = 6\n[params]\nJ = '1:2000'\nW = '1:2000'", "the limit is 1000000"},
      {"L = 6\nseed = '1:4000'\nsample = '1:4000'", "the limit is 10000000"},
      // The count is exact, and precedes the expansion, which would fail at L = 0.
      {"model = 'xxz'\nL = [6, 0]\nsample = '0:10'\n[params]\nW = '0:999'\nDelta = '1:500'",
       "has 10990000 runs"},
      {std::string("\xFF\xFEL\0=\0", 6), "UTF-16"},
      {"L = 4\rk = 0\r", "CR alone"},
      {"L = 4 # \xE9t\xE9", "save it as UTF-8"}};
  for (const auto& each : cases) {
    EXPECT_THAT(test::capture_input_error([&] { parse_job(each.first); }), HasSubstr(each.second))
        << each.first;
  }
}

}  // namespace
}  // namespace ethmeasure
