#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include "analysis/eth_measure/measure.hpp"
#include "analysis/eth_measure/shell_table.hpp"
#include "analysis/eth_measure/spin_kernels.hpp"
#include "core/sizes.hpp"
#include "spectrum/sector_hamiltonian.hpp"
#include "support/backends.hpp"
#include "support/metered_algebra.hpp"
#include "support/models.hpp"
#include "support/simd_widths.hpp"

namespace ethmeasure::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Simulates a GPU whose shared memory is too small for tiles.
class WithoutTiles final : public SpinKernels {
 public:
  explicit WithoutTiles(SpinKernels& inner) : inner_(inner) {}
  [[nodiscard]] bool is_gpu() const override { return inner_.is_gpu(); }
  [[nodiscard]] std::optional<TileShape> get_tile_shape(ScalarType) const override { return {}; }
  void walk_tiles(const TileBatch&) override { FAIL(); }
  void compute_coefficients(const CoefficientBatch& batch) override {
    inner_.compute_coefficients(batch);
  }

 private:
  SpinKernels& inner_;
};

struct Options {
  int m_max = kAllBodyCounts;
  Precision precision = Precision::kDouble;
  double extra_bytes = 1e12;  // bytes above min_bytes
  int shard_count = 1;
  bool tiles = true;
  std::int64_t units = std::numeric_limits<std::int64_t>::max();
  bool last_units = false;  // rather than the first
};

// Orthonormal states of a sector with their shells.
class States {
 public:
  // All eigenstates of a sector's matrix, including those with another total spin.
  States(const RunSpec& spec, const SectorChoice& choice, Backend& backend)
      : backend_(backend), basis_(choice.basis) {
    const SectorHamiltonian hamiltonian(compile_hamiltonian(spec), choice, *basis_);
    Eigenproblem problem = hamiltonian.get_eigenproblem();
    problem.request.sector_states = {0, choice.matrix_dimension};
    const Eigensystem system = backend.get_eigensolver().solve(std::array{problem})[0];
    vectors_ = system.vectors;
    shells_ = find_shells(system, spec.chain.sites, spec.shells);
  }

  // A few states on disjoint, interleaved basis vectors, for sectors too large to diagonalize here.
  States(const RunSpec& spec, bool complex, Backend& backend)
      : backend_(backend), basis_(find_sectors(spec).at(0).basis) {
    constexpr int kCount = 4;
    const std::int64_t length = basis_->get_dimension() * (complex ? 2 : 1);
    std::mt19937 random(length);
    std::vector<double> values(kCount * length);
    for (int state = 0; state < kCount; ++state) {
      const std::span vector(&values[state * length], length);
      for (std::int64_t index = 0; index < length; ++index) {
        if (index / 2 % kCount == state) vector[index] = static_cast<double>(random()) - 0x1p31;
      }
      const double norm =
          std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
      for (double& value : vector) value /= norm;
    }
    vectors_ = {backend.get_algebra().upload_copy(values), basis_->get_dimension(), complex};
    shells_ = {.measured = {1, 3}, .members = {{0, 3}, {1, 4}}};
  }

  [[nodiscard]] std::int64_t get_row_count() const { return shells_.measured.size(); }

  // Also checks the memory and the progress.
  [[nodiscard]] std::vector<double> compute_measure(const Options& options = {}) const {
    const int m_max = std::min(options.m_max, basis_->get_hilbert_space().lattice.site_count);
    const auto plan = plan_measure(*basis_, m_max);
    const Workspace workspace = plan->estimate_workspace(
        {vectors_.complex, options.precision}, get_shell_span(shells_).size(),
        get_max_shell_size(shells_), backend_.get_device_bytes().has_value());
    MeasureInput input{vectors_, shells_, backend_.get_kernels(), options.precision,
                       static_cast<std::int64_t>(workspace.min_bytes + options.extra_bytes)};
    MeteredAlgebra metered(backend_.get_algebra());
    WithoutTiles without_tiles(*input.kernels.spin);
    input.kernels.algebra = &metered;
    if (!options.tiles) input.kernels.spin = &without_tiles;
    std::vector<double> w(get_row_count() * m_max);
    const std::int64_t units = std::min(options.units, std::ssize(plan->get_unit_costs()));
    const std::int64_t first = options.last_units ? std::ssize(plan->get_unit_costs()) - units : 0;
    for (int shard = 0; shard < options.shard_count; ++shard) {
      input.progress = [last = 0.0](double fraction) mutable {
        EXPECT_TRUE(last <= fraction && fraction <= 1) << last << " then " << fraction;
        last = fraction;
      };
      const IndexRange range{first + units * shard / options.shard_count,
                             first + units * (shard + 1) / options.shard_count};
      std::ranges::transform(w, plan->evaluate(range, input), w.begin(), std::plus{});
    }
    EXPECT_LE(metered.get_peak_bytes(),
              std::min<double>(input.workspace_bytes, workspace.preferred_bytes));
    return w;
  }

  // Evaluates the definition with products of clock and shift matrices: for spins 1/2, Pauli
  // strings.
  [[nodiscard]] std::vector<double> evaluate_definition(std::int64_t row) const {
    const HilbertSpace& space = basis_->get_hilbert_space();
    const int site_count = space.lattice.site_count;
    const int radix = space.local_space.get_dimension();
    const ProductSpace all_states(HilbertSpace{space.lattice, space.local_space});
    const std::int64_t size = all_states.size();
    const std::vector<Complex> delta = compute_deviation(row, all_states);
    std::vector<ProductState> digits(size);
    for (std::int64_t s = 0; s < size; ++s) digits[s] = all_states.get_state(s);
    std::vector<Complex> clock(size * size);
    std::vector<std::int64_t> shifted(size * size);
    std::vector<int> bodies(size * size);
    for (std::int64_t index = 0; index < size * size; ++index) {
      ProductState sum{};
      int turns = 0;
      for (int site = 0; site < site_count; ++site) {
        const int a = digits[index / size][site];
        const int b = digits[index % size][site];
        sum[site] = static_cast<std::uint8_t>((a + b) % radix);
        turns += a * b;
        bodies[index] += a + b > 0 ? 1 : 0;
      }
      shifted[index] = all_states.find_index(sum);
      clock[index] = std::polar(1.0, 2 * std::numbers::pi * turns / radix);
    }
    std::vector<double> w(site_count);
    for (std::int64_t index = 1; index < size * size; ++index) {
      const Complex* phases = &clock[index % size * size];
      const std::int64_t* targets = &shifted[index / size * size];
      Complex trace = 0;
      for (std::int64_t s = 0; s < size; ++s) trace += phases[s] * delta[s * size + targets[s]];
      w[bodies[index] - 1] += std::norm(trace) / static_cast<double>(size);
    }
    return w;
  }

 private:
  [[nodiscard]] std::vector<Complex> compute_deviation(std::int64_t row,
                                                       const ProductSpace& all_states) const {
    const IndexRange shell = shells_.members[row];
    std::vector<Complex> delta(all_states.size() * all_states.size());
    for (std::int64_t state = shell.first; state < shell.last; ++state) {
      const auto vector = download_vectors(vectors_, {state, state + 1}, backend_.get_algebra());
      std::vector<Complex> psi(all_states.size());
      for (std::int64_t s = 0; s < basis_->get_product_space().size(); ++s) {
        if (basis_->get_basis_index(s) == Sector::kOutside) continue;
        psi[all_states.find_index(basis_->get_product_space().get_state(s))] =
            basis_->get_amplitude(s) * vector[basis_->get_basis_index(s)];
      }
      const double weight =
          (state == shells_.measured.first + row ? 1 : 0) - 1 / static_cast<double>(shell.size());
      for (std::size_t index = 0; index < delta.size(); ++index) {
        delta[index] += weight * psi[index / psi.size()] * std::conj(psi[index % psi.size()]);
      }
    }
    return delta;
  }

  Backend& backend_;
  std::shared_ptr<const Sector> basis_;
  Eigenvectors vectors_;
  Shells shells_;
};

std::vector<double> select_first_columns(const std::vector<double>& w, std::size_t width,
                                         std::size_t count) {
  std::vector<double> result;
  for (std::size_t index = 0; index < w.size(); ++index) {
    if (index % width < count) result.push_back(w[index]);
  }
  return result;
}

RunSpec make_random_spins(int sites, int twice_spin = 1) {
  RunSpec spec = make_model_spec("random-spin", sites);
  spec.chain.twice_spin = twice_spin;
  return spec;
}

class SpinMeasure : public BackendTest {
 protected:
  States solve_first_sector(const RunSpec& spec) {
    return {spec, find_sectors(spec).at(0), backend()};
  }

  // Checks eight random models and sectors per chain. Returns how many have w_2 above 1e-3.
  int expect_definition(const std::vector<ChainSpec>& chains, unsigned seed) {
    int nontrivial_count = 0;
    for (ChainSpec chain : chains) {
      for (int trial = 0; trial < 8; ++trial) {
        SCOPED_TRACE(testing::Message() << "L = " << chain.sites << ", seed " << ++seed);
        chain.boundary = trial % 4 == 3 ? Boundary::kOpen : Boundary::kPeriodic;
        RunSpec spec = fill_quantum_numbers(make_random_model(chain, seed), QuantumNumber::all());
        if (trial % 4 == 0) spec.sector.numbers[seed % 2] = QuantumNumber::none();
        spec.shells.shell_factor = 0.35 * chain.sites;
        const std::vector<SectorChoice> choices = find_sectors(spec);
        const States states(spec, choices[seed % choices.size()], backend());
        const std::vector<double> expected = states.evaluate_definition(states.get_row_count() / 2);
        nontrivial_count += expected[1] > 1e-3 ? 1 : 0;
        for_each_simd_width(GetParam(), [&] {
          for (const int m_max : {chain.sites, 1 + trial % chain.sites}) {
            const std::vector<double> w = states.compute_measure({.m_max = m_max});
            ASSERT_THAT(std::span(w).subspan(states.get_row_count() / 2 * m_max, m_max),
                        Pointwise(DoubleNear(1e-13), std::span(expected).first(m_max)));
          }
        });
      }
    }
    return nontrivial_count;
  }
};

TEST_P(SpinMeasure, EqualsTheDefinitionForHigherSpinsAndConstraints) {
  const std::vector<ChainSpec> chains = {
      {.sites = 2, .twice_spin = 2}, {.sites = 3, .twice_spin = 2},
      {.sites = 4, .twice_spin = 2}, {.sites = 3, .twice_spin = 3},
      {.sites = 2, .twice_spin = 6}, {.sites = 6, .constraint = Constraint::kNoAdjacentUp}};
  EXPECT_GT(expect_definition(chains, 0), 20);
}

TEST_P(SpinMeasure, EqualsTheDefinitionUpToSixSites) {
  const std::vector<ChainSpec> chains = {
      {.sites = 2}, {.sites = 3}, {.sites = 4}, {.sites = 5}, {.sites = 6}};
  EXPECT_GT(expect_definition(chains, 48), 14);
}

TEST_P(SpinMeasure, EqualsTheDefinitionAtSevenSites) {
  EXPECT_GT(expect_definition({{.sites = 7}}, 88), 4);
}

// With few states, so that racecheck can cover tiles larger than their chain, and high spins.
TEST_P(SpinMeasure, ShortChainsEqualTheDefinitionInBothPrecisions) {
  for (RunSpec spec : {make_random_spins(4), make_random_spins(7), make_random_spins(3, 3),
                       make_random_spins(2, 6)}) {
    spec.chain.boundary = Boundary::kOpen;
    for (const bool complex : {false, true}) {
      const States states(spec, complex, backend());
      std::vector<double> expected = states.evaluate_definition(0);
      std::ranges::copy(states.evaluate_definition(1), std::back_inserter(expected));
      EXPECT_THAT(states.compute_measure(), Pointwise(DoubleNear(1e-13), expected));
      EXPECT_THAT(states.compute_measure({.precision = Precision::kSingle}),
                  Pointwise(DoubleNear(2e-6), expected));
    }
  }
}

TEST_P(SpinMeasure, TilesAgreeWithCoefficientsAtEverySimdWidthAndPrecision) {
  for (const RunSpec& spec :
       {make_random_spins(11), make_model_spec("xxz", 10), make_model_spec("pxp", 10)}) {
    for (const bool complex : {false, true}) {
      const States states(spec, complex, backend());
      const std::vector<double> expected = states.compute_measure({.tiles = false});
      for_each_simd_width(GetParam(), [&] {
        EXPECT_THAT(states.compute_measure(), Pointwise(DoubleNear(1e-13), expected));
        EXPECT_THAT(states.compute_measure({.precision = Precision::kSingle}),
                    Pointwise(DoubleNear(2e-6), expected));
      });
      EXPECT_THAT(states.compute_measure({.precision = Precision::kSingle, .tiles = false}),
                  Pointwise(DoubleNear(2e-6), expected));
    }
  }
}

void expect_sum_rule_and_agreement(int sites, bool complex, Backend& backend) {
  const States states(make_random_spins(sites), complex, backend);
  const std::vector<double> w = states.compute_measure();
  EXPECT_NEAR(std::reduce(w.begin(), w.begin() + sites), 2.0 / 3, 1e-13);
  EXPECT_THAT(states.compute_measure({.tiles = false}), Pointwise(DoubleNear(1e-14), w));
  EXPECT_THAT(states.compute_measure({.precision = Precision::kSingle}),
              Pointwise(DoubleNear(2e-6), w));
  for (const int m_max : {1, 3, 6}) {
    EXPECT_THAT(states.compute_measure({.m_max = m_max, .tiles = m_max == 6}),
                Pointwise(DoubleNear(1e-14), select_first_columns(w, sites, m_max)));
  }
  if (!backend.get_device_bytes()) return;
  const auto cpu = make_backend(Device::kCpu);
  EXPECT_THAT(w, Pointwise(DoubleNear(1e-14),
                           States(make_random_spins(sites), complex, *cpu).compute_measure()));
}

// A GPU's tiles fold a site, and its coefficient kernel takes a Hadamard transform of outer sites.
TEST_P(SpinMeasure, TwelveSitesObeyTheSumRuleAndAgreeAtAnyMMax) {
  expect_sum_rule_and_agreement(12, true, backend());
}

// The coefficients take several passes.
TEST_P(SpinMeasure, LongerChainsObeyTheSumRuleAndAgreeAtAnyMMax) {
  expect_sum_rule_and_agreement(13, true, backend());
  expect_sum_rule_and_agreement(14, false, backend());
}

void expect_tiles_to_agree(int sites, Options options, double tolerance, Backend& backend) {
  const States states(make_random_spins(sites), true, backend);
  const std::vector<double> w = states.compute_measure(options);
  const double max_value = std::ranges::max(w);
  EXPECT_GT(max_value, 1e-6);
  options.tiles = false;
  options.precision = Precision::kDouble;
  EXPECT_THAT(w, Pointwise(DoubleNear(tolerance * max_value), states.compute_measure(options)));
}

// The first unit flips nothing, so a GPU folds six sites.
TEST_P(SpinMeasure, TheLongestTransformsAgreeWithCoefficients) {
  expect_tiles_to_agree(17, {.units = 1}, 1e-12, backend());
}

// An H100 takes these 640 and 1,152 tiles in two launches.
TEST_P(SpinMeasure, ManyTilesOfLongVectorsAgreeWithCoefficients) {
  expect_tiles_to_agree(18, {.units = 10, .last_units = true}, 1e-12, backend());
  expect_tiles_to_agree(19, {.precision = Precision::kSingle, .units = 9, .last_units = true}, 1e-5,
                        backend());
}

TEST_P(SpinMeasure, HigherSpinsWithOuterSitesObeyTheSumRule) {
  const States states(make_random_spins(7, 2), true, backend());
  const std::vector<double> w = states.compute_measure();
  EXPECT_NEAR(std::reduce(w.begin(), w.begin() + 7), 2.0 / 3, 1e-13);
  EXPECT_THAT(states.compute_measure({.m_max = 2}),
              Pointwise(DoubleNear(1e-14), select_first_columns(w, 7, 2)));
}

TEST_P(SpinMeasure, BatchesChunksAndShardsChangeOnlyRounding) {
  RunSpec open = make_random_spins(8);  // its 256 states take more than one batch on either device
  open.chain.boundary = Boundary::kOpen;
  for (const RunSpec& spec : {open, make_random_spins(9), make_random_spins(5, 2)}) {
    const States states = solve_first_sector(spec);
    const std::vector<double> w = states.compute_measure();
    EXPECT_EQ(states.compute_measure(), w);
    for (const Options& options : {Options{.extra_bytes = 0}, Options{.shard_count = 7},
                                   Options{.extra_bytes = 1e5, .tiles = false}}) {
      EXPECT_THAT(states.compute_measure(options), Pointwise(DoubleNear(1e-13), w));
    }
  }
}

TEST_P(SpinMeasure, MeasuresOnlyTheWindow) {
  RunSpec spec = make_random_spins(9);
  spec.shells = {.shell_factor = 0.5, .window_width = 0.2};
  const std::vector<double> all_states = solve_first_sector(spec).compute_measure();
  spec.shells.states = StateSelection::kWindow;
  const std::vector<double> window = solve_first_sector(spec).compute_measure();
  ASSERT_GT(window.size(), 9);
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-13; };
  EXPECT_FALSE(std::ranges::search(all_states, window, is_close).empty());
}

TEST_P(SpinMeasure, RejectsInsufficientWorkspace) {
  EXPECT_THROW((void)solve_first_sector(make_random_spins(8)).compute_measure({.extra_bytes = -1}),
               ResourceError);
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(SpinMeasure);

// At 16 lanes, only these lengths reach every way of splitting a transform into passes.
TEST(CpuTiles, AgreeWithCoefficientsInLongChainsAtEverySimdWidth) {
  const auto cpu = make_backend(Device::kCpu);
  for (const int sites : {13, 14}) {
    const States states(make_random_spins(sites), sites == 13, *cpu);
    const std::vector<double> w = states.compute_measure({.tiles = false});
    for_each_simd_width(Device::kCpu, [&] {
      EXPECT_THAT(states.compute_measure(), Pointwise(DoubleNear(1e-14), w));
      EXPECT_THAT(states.compute_measure({.precision = Precision::kSingle}),
                  Pointwise(DoubleNear(5e-7), w));
      EXPECT_THAT(states.compute_measure({.m_max = 8, .precision = Precision::kSingle}),
                  Pointwise(DoubleNear(5e-7), select_first_columns(w, sites, 8)));
    });
  }
}

TEST(SpinMeasurePlan, RejectsPlansAboveTheSizeLimits) {
  const auto make_plan = [](int sites, int m_max) {
    return plan_measure(Sector({make_hilbert_space({.sites = sites}), {3}}), m_max);
  };
  EXPECT_THROW(make_plan(40, 1), ResourceError);
  EXPECT_THROW(make_plan(30, 30), InputError);
}

}  // namespace
}  // namespace ethmeasure::test
