#include "analysis/eth_measure/particles/particle_measure.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <utility>

#include "analysis/eth_measure/shell_table.hpp"
#include "backend/dense.hpp"
#include "core/sizes.hpp"

#include "analysis/eth_measure/particle_oracle.hpp"
#include "support/backends.hpp"
#include "support/metered_algebra.hpp"
#include "support/simd_widths.hpp"

namespace ethmeasure::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

SectorSpec make_bosons(int sites, int count) {
  return {make_hilbert_space(
      {.particles = Particles::kBoson, .sites = sites, .particle_count = count})};
}
SectorSpec make_fermions(int sites, int count) {
  return {make_hilbert_space(
      {.particles = Particles::kFermion, .sites = sites, .particle_count = count})};
}

SectorSpec resolve_momentum(SectorSpec spec, int k, int unit_cell = 1) {
  const Lattice& lattice = spec.hilbert_space.lattice;
  spec.symmetries.push_back(
      {{lattice.make_translation(unit_cell)}, Phase(-k * unit_cell, lattice.site_count)});
  return spec;
}

SectorSpec resolve_mirror(SectorSpec spec, bool odd, bool particle_hole = false) {
  const SymmetryOperation mirror{spec.hilbert_space.lattice.make_mirror(0), particle_hole};
  spec.symmetries.push_back({mirror, Phase(odd ? 1 : 0, 2)});
  return spec;
}

// The eigenstates of a random matrix in a sector, which is the most general model that has it.
class RandomModel {
 public:
  RandomModel(const SectorSpec& spec, bool complex, Backend& backend,
              const ShellSettings& settings = {.shell_factor = 0.6})
      : backend_(backend), basis_(std::make_shared<Sector>(spec)) {
    const std::int64_t d = basis_->get_dimension();
    std::mt19937 random(d);
    std::vector<Complex> matrix = make_random_values(d * d, complex, random);
    for (std::int64_t index = 0; index < d; ++index) matrix[index * d + index].imag(0);
    vectors_ = {upload_as({complex}, matrix, backend.get_algebra()), d, complex};
    const std::vector<double> energies =
        backend.get_eigensolver().solve_dense(vectors_.data.get(), d, 1, complex, true);
    shells_ = find_shells({describe_spectrum(energies, 0), energies},
                          spec.hilbert_space.lattice.site_count, settings);
    set_m_max(spec.hilbert_space.get_max_bodies());
  }

  [[nodiscard]] std::int64_t get_unit_count() const {
    return std::ssize(measure_->get_unit_costs());
  }
  [[nodiscard]] const Shells& get_shells() const { return shells_; }
  [[nodiscard]] std::vector<Complex> download_all_vectors() const {
    return download_vectors(vectors_, {0, vectors_.length}, backend_.get_algebra());
  }
  void set_m_max(int m_max) { measure_ = plan_particle_measure(*basis_, m_max); }

  [[nodiscard]] Workspace estimate_workspace(Precision precision = Precision::kDouble) const {
    return measure_->estimate_workspace({vectors_.complex, precision},
                                        get_shell_span(shells_).size(), get_max_shell_size(shells_),
                                        backend_.get_device_bytes().has_value());
  }

  // Also checks the memory and the progress.
  [[nodiscard]] std::vector<double> evaluate(IndexRange units, double bytes = 1e12,
                                             Precision precision = Precision::kDouble) const {
    MeteredAlgebra algebra(backend_.get_algebra());
    KernelSet kernels = backend_.get_kernels();
    kernels.algebra = &algebra;
    double done = 0;
    const auto progress = [&](double fraction) {
      EXPECT_LE(std::exchange(done, fraction), fraction + 1e-12);
    };
    const auto w = measure_->evaluate(
        units, {vectors_, shells_, kernels, precision, static_cast<std::int64_t>(bytes), progress});
    EXPECT_LE(algebra.get_peak_bytes(),
              std::min(bytes, estimate_workspace(precision).preferred_bytes));
    EXPECT_LE(done, 1);
    return w;
  }
  [[nodiscard]] std::vector<double> evaluate() const { return evaluate({0, get_unit_count()}); }

  [[nodiscard]] std::vector<double> evaluate_definition() const {
    return project_onto_monomials(*basis_, download_all_vectors(), shells_);
  }

 private:
  Backend& backend_;
  std::shared_ptr<const Sector> basis_;
  Eigenvectors vectors_;
  Shells shells_;
  std::unique_ptr<Measure> measure_;
};

class ParticleMeasureTest : public BackendTest {
 protected:
  void expect_definition(const SectorSpec& spec, const ShellSettings& settings = {1.0}) {
    if (Sector(spec).get_dimension() == 0) return;
    for (const bool complex : {false, true}) {
      SCOPED_TRACE(testing::Message() << "L = " << spec.hilbert_space.lattice.site_count
                                      << ", N = " << spec.hilbert_space.get_particle_count()
                                      << ", complex " << complex);
      const RandomModel model(spec, complex, backend(), settings);
      EXPECT_THAT(model.evaluate(), Pointwise(DoubleNear(1e-12), model.evaluate_definition()));
    }
  }
};
ETHMEASURE_TEST_ON_BOTH_BACKENDS(ParticleMeasureTest);

TEST_P(ParticleMeasureTest, MatchesTheDefinitionInEverySectorOfSmallChains) {
  std::vector<SectorSpec> spaces = {make_bosons(2, 1), make_bosons(2, 9), make_bosons(3, 6),
                                    make_bosons(4, 4), make_bosons(6, 3), make_fermions(8, 4)};
  for (int sites = 2; sites <= 7; ++sites) {
    for (int count = 1; count < sites; ++count) spaces.push_back(make_fermions(sites, count));
  }
  for (const SectorSpec& space : spaces) {
    const int sites = space.hilbert_space.lattice.site_count;
    expect_definition(space);
    expect_definition(resolve_mirror(space, true));
    for (int cell = 1; cell < sites; ++cell) {
      for (int k = 0; sites % cell == 0 && k * cell < sites; ++k) {
        SCOPED_TRACE(testing::Message() << "unit cell " << cell << ", k = " << k);
        expect_definition(resolve_momentum(space, k, cell));
        if (2 * k * cell % sites == 0)
          expect_definition(resolve_mirror(resolve_momentum(space, k, cell), k % 2));
      }
    }
  }
}

TEST_P(ParticleMeasureTest, DistinguishesParticleHoleTimesReflectionFromReflection) {
  expect_definition(resolve_mirror(resolve_momentum(make_fermions(8, 4), 2), false, true), {4.0});
}

TEST_P(ParticleMeasureTest, MatchesTheDefinitionAtEachSimdWidth) {
  for_each_simd_width(GetParam(),
                      [&] { expect_definition(resolve_momentum(make_bosons(5, 4), 0)); });
}

TEST_P(ParticleMeasureTest, MatchesTheDefinitionWithRankOneBlocks) {
  for (const double factor : {0.3, 1.0, 9.0}) {
    expect_definition(resolve_momentum(make_bosons(4, 7), 0), {factor});
    expect_definition(
        resolve_momentum(make_fermions(9, 4), 3),
        {.shell_factor = factor, .window_width = 0.4, .states = StateSelection::kWindow});
  }
}

TEST_P(ParticleMeasureTest, MatchesTheDefinitionInLongDiluteChains) {
  expect_definition(resolve_momentum(make_fermions(33, 2), 5), {8.0});
}

// Without the translation, the same states use a different method and different tables.
TEST_P(ParticleMeasureTest, IsUnchangedWithoutMomentumBlocks) {
  for (const auto& space : {make_fermions(64, 2), make_fermions(64, 62), make_bosons(40, 2),
                            make_bosons(7, 6), make_fermions(13, 5)}) {
    const auto blocked = std::make_shared<Sector>(resolve_momentum(space, 1));
    const auto unblocked = std::make_shared<Sector>(space);
    const std::int64_t d = blocked->get_dimension();
    const RandomModel model(blocked->get_spec(), true, backend(),
                            {0.05 * space.hilbert_space.lattice.site_count});
    std::vector<Complex> expanded;
    const std::vector<Complex> vectors = model.download_all_vectors();
    for (std::int64_t index = 0; index < d * unblocked->get_dimension(); ++index) {
      const auto [level, state] = std::div(index, unblocked->get_dimension());
      expanded.push_back(blocked->get_amplitude(state) *
                         vectors[level * d + std::max(blocked->get_basis_index(state), 0)]);
    }
    const Eigenvectors full{upload_as({true}, expanded, backend().get_algebra()),
                            unblocked->get_dimension(), true};
    const auto measure = plan_particle_measure(*unblocked, space.hilbert_space.get_max_bodies());
    const auto w = measure->evaluate({0, std::ssize(measure->get_unit_costs())},
                                     {full, model.get_shells(), backend().get_kernels(), {}, kGiB});
    EXPECT_THAT(model.evaluate(), Pointwise(DoubleNear(1e-12), w))
        << space.hilbert_space.lattice.site_count;
  }
}

TEST_P(ParticleMeasureTest, IsIndependentOfWorkspaceAndUnitRanges) {
  for (const auto& spec : {resolve_momentum(make_fermions(12, 5), 0),
                           resolve_momentum(make_bosons(6, 6), 1), make_fermions(9, 4)}) {
    for (const bool complex : {false, true}) {
      const RandomModel model(spec, complex, backend());
      const std::vector<double> full = model.evaluate();
      EXPECT_EQ(model.evaluate(), full);
      const auto [min_bytes, preferred_bytes, host_bytes] = model.estimate_workspace();
      for (const double bytes : {min_bytes, std::sqrt(min_bytes * preferred_bytes)}) {
        EXPECT_THAT(model.evaluate({0, model.get_unit_count()}, bytes),
                    Pointwise(DoubleNear(1e-13), full));
      }
      EXPECT_THROW((void)model.evaluate({0, model.get_unit_count()}, min_bytes - 1), ResourceError);

      std::vector<double> sum(full.size());
      for (std::int64_t first = 0, count = 0; first < model.get_unit_count(); first += count++) {
        const auto contribution =
            model.evaluate({first, std::min(first + count, model.get_unit_count())});
        std::ranges::transform(sum, contribution, sum.begin(), std::plus<>());
      }
      EXPECT_THAT(sum, Pointwise(DoubleNear(1e-13), full));
    }
  }
}

TEST_P(ParticleMeasureTest, LeadingColumnsAreIndependentOfMMax) {
  RandomModel model(resolve_momentum(make_fermions(11, 7), 2), true, backend());
  const std::vector<double> all_m = model.evaluate();
  for (int m_max = 1; m_max < 4; ++m_max) {
    model.set_m_max(m_max);
    const std::vector<double> w = model.evaluate();
    ASSERT_EQ(w.size() * 4, all_m.size() * m_max);
    for (std::size_t index = 0; index < w.size(); ++index)
      EXPECT_EQ(w[index], all_m[index / m_max * 4 + index % m_max]);
  }
}

TEST_P(ParticleMeasureTest, SinglePrecisionAgreesWithDouble) {
  for (const auto& spec :
       {resolve_momentum(make_fermions(12, 6), 0), make_bosons(4, 7), make_bosons(2, 20)}) {
    for (const bool complex : {false, true}) {
      const RandomModel model(spec, complex, backend());
      const std::vector<double> exact = model.evaluate();
      const auto single = model.evaluate({0, model.get_unit_count()}, 1e12, Precision::kSingle);
      EXPECT_EQ(single == exact,
                spec.hilbert_space.get_particle_count() == 20);  // N = 20 requires double precision
      double cumulative = 0;
      double error = 0;
      for (std::size_t index = 0; index < exact.size(); ++index) {
        if (index % spec.hilbert_space.get_max_bodies() == 0) cumulative = error = 0;
        ASSERT_LE(std::abs(error += single[index] - exact[index]),
                  1e-4 * (cumulative += exact[index]));
      }
    }
  }
}

TEST(ParticleMeasurePlan, RejectsLossOfMoreThanSixDigits) {
  const Sector basis(make_bosons(2, 100));
  EXPECT_THAT([&] { plan_particle_measure(basis, 100); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("m-max to 10 or less")));
  EXPECT_NO_THROW(plan_particle_measure(basis, 10));
}

}  // namespace
}  // namespace ethmeasure::test
