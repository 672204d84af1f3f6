#include "symmetry/sector_choice.hpp"

#include <gmock/gmock.h>

#include <set>

#include "ethmeasure/core/error.hpp"
#include "support/dense_oracle.hpp"
#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

using enum Symmetry;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

SectorChoice find_first_sector(const RunSpec& spec) { return find_sectors(spec).at(0); }

void expect_refusal(const RunSpec& spec, const std::string& message) {
  EXPECT_THAT([&] { find_sectors(spec); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
}

std::vector<ChainSpec> make_small_chains() {
  std::vector<ChainSpec> chains;
  for (const Boundary boundary : {Boundary::kPeriodic, Boundary::kOpen}) {
    for (const int sites : {2, 3, 4, 5, 6})
      chains.push_back({.sites = sites, .boundary = boundary});
    chains.push_back({.sites = 8, .boundary = boundary, .constraint = Constraint::kNoAdjacentUp});
    chains.push_back({.sites = 4, .twice_spin = 2, .boundary = boundary});
    chains.push_back({.sites = 3, .twice_spin = 3, .boundary = boundary});
    for (const auto& [sites, count] : {std::pair{4, 2}, {6, 3}, {8, 4}, {7, 4}, {3, 3}, {4, 0}}) {
      chains.push_back({Particles::kFermion, sites, 1, count, boundary});
    }
    for (const auto& [sites, count] : {std::pair{2, 5}, {4, 4}, {6, 1}}) {
      chains.push_back({Particles::kBoson, sites, 1, count, boundary});
    }
  }
  return chains;
}

TEST(SectorChoice, SectorsOfRandomModelsCoverTheSpectrumAndCanBeRequestedAgain) {
  std::set<Symmetry> seen;
  unsigned seed = 0;
  for (const ChainSpec& chain : make_small_chains()) {
    for (int trial = 0; trial < 12; ++trial) {
      SCOPED_TRACE(testing::Message() << "L = " << chain.sites << ", seed " << ++seed);
      RunSpec spec = fill_quantum_numbers(make_random_model(chain, seed), QuantumNumber::all());
      if (trial % 3 == 2) spec.sector.numbers[seed % kSymmetries.size()] = QuantumNumber::none();
      ASSERT_THAT(compute_joint_spectrum(spec),
                  Pointwise(DoubleNear(1e-10), compute_dense_spectrum(spec)));
      const std::vector<SectorChoice> choices = find_sectors(spec);
      const SectorChoice& choice = choices[seed % choices.size()];
      spec.sector = choice.numbers;
      const SectorChoice again = find_first_sector(spec);
      ASSERT_TRUE(again.spec == choice.spec && again.numbers == choice.numbers);
      for (const Symmetry symmetry : kSymmetries) {
        if (choice.numbers[symmetry] != QuantumNumber::none()) seen.insert(symmetry);
      }
    }
  }
  EXPECT_EQ(seen.size(), kSymmetries.size());
}

TEST(SectorChoice, HasTheKnownDimensions) {
  EXPECT_EQ(find_first_sector(make_model_spec("random-spin", 11)).dimension, 188);
  EXPECT_EQ(find_first_sector(make_model_spec("ising", 16)).dimension, 2250);
  EXPECT_EQ(find_first_sector(make_model_spec("pxp", 24)).dimension, 2359);
  RunSpec dilute = make_model_spec("fermion-tv", 33, {}, 2);
  dilute.sector[kReflection] = QuantumNumber::none();
  EXPECT_EQ(find_first_sector(dilute).dimension, 16);
}

TEST(SectorChoice, ExplicitNumbersComeFirst) {
  EXPECT_EQ(find_first_sector(fix_quantum_number(make_model_spec("ising", 14), kReflection, -1))
                .description,
            "k = 0, reflection = -1");
  const SectorChoice odd =
      find_first_sector(fix_quantum_number(make_model_spec("xxz", 7), kFlip, 1));
  EXPECT_EQ(odd.description, "k = 0, reflection = +1, flip = +1");
  EXPECT_THAT(odd.unresolved, ElementsAre("sz"));
}

TEST(SectorChoice, DescribesZParityOnlyWhereSzDoesNotDecideIt) {
  const SectorChoice choice = find_first_sector(make_model_spec("xxz", 10));
  EXPECT_EQ(choice.description, "k = 0, sz = 0, reflection = +1, flip = +1");
  EXPECT_EQ(choice.numbers[kZParity], QuantumNumber::fixed(-1));
  EXPECT_THAT(find_first_sector(make_model_spec("ising", 6, {{"Bx", 0}})).description,
              HasSubstr("z-parity = +1"));
}

TEST(SectorChoice, NamesWhatIsLeftUnresolved) {
  RunSpec spec = make_model_spec("xxz", 10, {{"Delta", 1}});
  EXPECT_THAT(find_first_sector(spec).unresolved, IsEmpty());
  spec.sector[kReflection] = spec.sector[kTotalSpin] = QuantumNumber::none();
  EXPECT_THAT(find_first_sector(spec).unresolved,
              testing::UnorderedElementsAre("reflection", "total-spin"));
  EXPECT_EQ(find_first_sector(spec).numbers[kCombined], QuantumNumber::none());
}

TEST(SectorChoice, NamesOnlyWhatSplitsATotalSpin) {
  for (const int sites : {2, 4, 5, 6, 8, 10}) {
    for (const double spin : {sites % 2 / 2.0, 1 + sites % 2 / 2.0}) {
      for (const Symmetry unresolved_symmetry : {kReflection, kFlip, kZParity, kSz}) {
        SCOPED_TRACE(testing::Message()
                     << sites << " " << spin << " " << get_setting_name(unresolved_symmetry));
        RunSpec spec = fill_quantum_numbers(make_model_spec("xxz", sites, {{"Delta", 1}}),
                                            QuantumNumber::none());
        spec.sector[kTotalSpin] = QuantumNumber::fixed(spin);
        if (unresolved_symmetry == kFlip && sites % 2 == 0)
          spec.sector[kSz] = QuantumNumber::fixed(0);
        const std::vector<std::string> named = find_first_sector(spec).unresolved;
        spec.sector[unresolved_symmetry] = QuantumNumber::all();
        EXPECT_EQ(std::ranges::contains(named, get_setting_name(unresolved_symmetry)),
                  find_sectors(spec).size() > 1);
      }
    }
  }
}

TEST(SectorChoice, SplitsFermionsByParticleHoleTimesReflection) {
  RunSpec spec =
      fix_quantum_number(make_model_spec("fermion-tv", 12, {{"t2", 0}}, 6), kMomentum, 3);
  spec.sector[kCombined] = QuantumNumber::all();
  std::multiset<std::int64_t> sizes;
  for (const SectorChoice& choice : find_sectors(spec)) sizes.insert(choice.dimension);
  EXPECT_THAT(sizes, ElementsAre(24, 56));
}

TEST(SectorChoice, FindsHiddenSymmetries) {
  const auto describe_sector = [](const RunSpec& base, const std::vector<Term>& terms) {
    return find_first_sector(replace_terms(base, terms)).description;
  };
  const RunSpec xxz = make_model_spec("xxz", 12);
  const RunSpec empty_model = make_model_spec("custom", 8);
  EXPECT_THAT(describe_sector(xxz, {make_periodic_term("Sz0 Sz1", 0.3, 1, 3)}),
              testing::AllOf(HasSubstr("reflection = +1"), HasSubstr("unit cell of 3")));
  EXPECT_THAT(describe_sector(xxz, {make_term("Sz0", 0.3)}), HasSubstr("flip = +1"));
  EXPECT_THAT(describe_sector(xxz, {make_periodic_term("Sz0", 0.3, 0, 2),
                                    make_periodic_term("Sz0", -0.3, 1, 2)}),
              HasSubstr("translation by 1 x flip"));
  EXPECT_THAT(describe_sector(empty_model,
                              {make_term("X0 Z1"), make_term("X0 X1", 0.4), make_term("Y0", 0.7)}),
              HasSubstr("flip x z-parity"));
  EXPECT_THAT(describe_sector(make_model_spec("custom", 12),
                              {make_periodic_term("X0 X1", 0.6, 0, 2), make_term("X0 X2"),
                               make_term("X0"), make_term("Z0")}),
              HasSubstr("sites to (1 0 3 2"));
}

TEST(SectorChoice, SwapsTheLegsOfAnOpenLadderInEitherNumbering) {
  RunSpec empty_model = fill_quantum_numbers(make_model_spec("custom", 8), QuantumNumber::all());
  empty_model.chain.boundary = Boundary::kOpen;
  Term legs = make_term("X0 X1");
  legs.at = std::vector{0, 1, 2, 4, 5, 6};
  const RunSpec by_legs =
      replace_terms(empty_model, {legs, make_term("X0 X4", 0.6), make_term("X0"), make_term("Z0")});
  const RunSpec by_rungs =
      replace_terms(empty_model, {make_term("X0 X2"), make_periodic_term("X0 X1", 0.6, 0, 2),
                                  make_term("X0"), make_term("Z0")});
  for (const RunSpec& spec : {by_legs, by_rungs}) {
    std::multiset<std::int64_t> sizes;
    for (const SectorChoice& choice : find_sectors(spec)) sizes.insert(choice.dimension);
    EXPECT_THAT(sizes, ElementsAre(60, 60, 60, 76));
    EXPECT_THAT(compute_joint_spectrum(spec),
                Pointwise(DoubleNear(1e-10), compute_dense_spectrum(by_rungs)));
  }
}

TEST(SectorChoice, CombinedPlusOneIsTheProductOfAllY) {
  for (const int sites : {3, 4, 5, 6}) {  // the ground state has Y = +1 on every site
    RunSpec spec = replace_terms(make_model_spec("custom", sites),
                                 {make_term("Y0", -1), make_term("X0 Z1", 0.01)});
    EXPECT_NEAR(compute_joint_spectrum(fix_quantum_number(spec, kCombined, 1))[0], -sites, 0.01);
  }
}

TEST(SectorChoice, SeesATermThatActsOnFewStates) {
  const RunSpec spec = replace_terms(make_model_spec("fermion-tv", 64, {}, 3),
                                     {make_periodic_term("n0 n1 n3", 1, 5, 64)});
  EXPECT_EQ(find_first_sector(spec).description, "no quantum numbers");
}

TEST(SectorChoice, RefusesWithTheCause) {
  const RunSpec ising = make_model_spec("ising", 8);
  expect_refusal(fix_quantum_number(ising, kSz, 0), "does not conserve sz");
  expect_refusal(fix_quantum_number(ising, kFlip, 1), "lacks the flip");
  expect_refusal(fix_quantum_number(ising, kMomentum, 8),
                 "from 0 to 7 (the ring has 8 unit cells)");
  expect_refusal(fix_quantum_number(fix_quantum_number(ising, kMomentum, 1), kReflection, 1),
                 "k = 0 or L/2");
  expect_refusal(fix_quantum_number(ising, kCombined, 1), "no such combined");
  expect_refusal(fix_quantum_number(make_model_spec("xxz", 8, {{"W", 1}}), kReflection, 1),
                 "lacks");
  expect_refusal(fix_quantum_number(make_model_spec("xxz", 8), kSz, 0.5), "-4 to 4");
  expect_refusal(fix_quantum_number(make_model_spec("xxz", 8), kTotalSpin, 0), "total spin");
  const RunSpec free = make_model_spec("fermion-tv", 4, {{"t2", 0}, {"V", 0}, {"V2", 0}}, 2);
  expect_refusal(fix_quantum_number(fix_quantum_number(free, kMomentum, 0), kReflection, 1),
                 "is empty");
  expect_refusal(replace_terms(make_model_spec("custom", 6), {make_term("Sp0 Sm1")}), "hc = true");
}

TEST(SectorChoice, CallsTheGuardBeforeConstructingALargeSector) {
  const RunSpec spec = make_model_spec("ising", 40);
  const SizeGuard guard = [](double states, double dimension, bool real) {
    EXPECT_EQ(states, 0x1p40);
    EXPECT_EQ(dimension, 0x1p40 / 80);
    EXPECT_TRUE(real);
    throw ResourceError("too large");
  };
  EXPECT_THROW(find_model_sectors(spec, guard), ResourceError);
}

}  // namespace
}  // namespace ethmeasure::test
