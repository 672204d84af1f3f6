// A symmetry is planted in a random model, and hidden by one-site rotations and a random numbering
// of the sites. The blocks must be the sectors of the original model.
#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>

#include "ethmeasure/job/compute_run.hpp"
#include "support/backends.hpp"
#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using Spectrum = std::vector<double>;

constexpr int kSiteCount = 8;
constexpr double kTolerance = 1e-9;
constexpr std::array kPaulis = {SiteOperator::kX, SiteOperator::kY, SiteOperator::kZ};

// The coefficients of the Pauli matrices on each site, and of their products on pairs of sites.
struct SpinModel {
  std::array<Vector3d, kSiteCount> fields;
  std::map<std::pair<int, int>, Matrix3d> couplings;
};

enum class Planted : std::uint8_t {
  kMagnetization,
  kTwoParities,
  kTotalSpin,
  kTotalSpinInField,
  kTranslation,
  kRealTranslation,  // k and -k are complex conjugates
  kDihedral          // k and -k are equivalent copies
};

SpinModel make_planted_model(Planted planted, std::mt19937& random) {
  const auto draw = [&] { return std::uniform_real_distribution(0.3, 1.3)(random); };
  const auto draw_coupling = [&]() -> Matrix3d {
    Matrix3d coupling = Matrix3d::NullaryExpr(draw);
    switch (planted) {
      case Planted::kMagnetization:
        return Vector3d(coupling(0), coupling(0), coupling(1)).asDiagonal();
      case Planted::kTwoParities:
        return coupling.diagonal().asDiagonal();
      case Planted::kTotalSpin:
      case Planted::kTotalSpinInField:
        return coupling(0) * Matrix3d::Identity();
      case Planted::kRealTranslation:
        coupling(0, 1) = coupling(1, 0) = coupling(2, 1) = coupling(1, 2) = 0;
        return coupling;
      case Planted::kDihedral:
        return coupling + coupling.transpose();
      default:
        return coupling;
    }
  };
  const bool is_uniform = planted >= Planted::kTranslation;
  SpinModel model;
  model.fields.fill(is_uniform || planted == Planted::kTotalSpinInField
                        ? Vector3d(is_uniform ? draw() : 0, 0, draw())
                        : Vector3d(0, 0, 0));
  for (const int distance : {1, 2}) {
    const Matrix3d uniform = draw_coupling();
    for (int site = 0; site < kSiteCount; ++site) {
      model.couplings[{site, (site + distance) % kSiteCount}] =
          is_uniform ? uniform : draw_coupling();
      if (planted == Planted::kMagnetization) model.fields[site].z() = draw();
    }
  }
  return model;
}

// With `stays_real`, the rotations are about the y axis.
SpinModel hide_symmetry(const SpinModel& model, bool stays_real, std::mt19937& random) {
  std::array<int, kSiteCount> images{};
  std::ranges::iota(images, 0);
  std::ranges::shuffle(images, random);
  std::array<Matrix3d, kSiteCount> rotations;
  SpinModel hidden;
  for (int site = 0; site < kSiteCount; ++site) {
    Eigen::Vector4d quaternion =
        Eigen::Vector4d::NullaryExpr([&] { return std::normal_distribution()(random); });
    if (stays_real) quaternion.x() = quaternion.z() = 0;
    rotations[site] = Eigen::Quaterniond(quaternion).normalized().toRotationMatrix();
    hidden.fields[images[site]] = rotations[site] * model.fields[site];
  }
  for (const auto& [sites, coupling] : model.couplings) {
    hidden.couplings[{images[sites.first], images[sites.second]}] =
        rotations[sites.first] * coupling * rotations[sites.second].transpose();
  }
  return hidden;
}

RunSpec make_spec(const SpinModel& model) {
  std::vector<Term> terms;
  const auto add_term = [&](std::vector<Factor> ops, double coeff) {
    if (coeff != 0) terms.push_back({.ops = std::move(ops), .coeff = coeff, .at = std::vector{0}});
  };
  for (int row = 0; row < 3; ++row) {
    for (int site = 0; site < kSiteCount; ++site) {
      add_term({{kPaulis[row], site}}, model.fields[site][row]);
    }
    for (int column = 0; column < 3; ++column) {
      for (const auto& [sites, coupling] : model.couplings) {
        add_term({{kPaulis[row], sites.first}, {kPaulis[column], sites.second}},
                 coupling(row, column));
      }
    }
  }
  return replace_terms({.model = "custom", .chain = {.sites = kSiteCount}, .m_max = 0}, terms);
}

std::vector<Spectrum> compute_spectra(const RunSpec& spec, Device device) {
  std::vector<Spectrum> spectra;
  for (const Record& record : compute_runs(spec, device)) spectra.push_back(record.array("energy"));
  return spectra;
}

// Sorts in the order of blocks.
void sort_spectra(std::vector<Spectrum>& spectra) {
  std::ranges::sort(spectra, {}, [](const Spectrum& spectrum) {
    return std::pair(-std::ssize(spectrum), spectrum.front());
  });
}

class PlantedSymmetry : public BackendTest {
 protected:
  static void expect_planted_blocks(Planted planted, std::size_t block_count) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(seed);
      std::mt19937 random(seed);
      const SpinModel model = make_planted_model(planted, random);
      RunSpec original = fill_quantum_numbers(make_spec(model), QuantumNumber::all());
      original.options["block"] = "none";
      std::vector<Spectrum> expected = compute_spectra(original, Device::kCpu);
      ASSERT_EQ(expected.size(), block_count);
      sort_spectra(expected);

      // Rotations about y leave the parity along y visible, so that its sectors come first.
      const bool stays_real = seed % 2 == 0;
      const RunSpec hidden = fill_quantum_numbers(
          make_spec(hide_symmetry(model, stays_real, random)), QuantumNumber::all());
      std::vector<Spectrum> actual = compute_spectra(hidden, GetParam());
      if (stays_real) sort_spectra(actual);
      ASSERT_EQ(actual.size(), block_count);
      for (std::size_t block = 0; block < block_count; ++block) {
        EXPECT_THAT(actual[block],
                    testing::Pointwise(testing::DoubleNear(kTolerance), expected[block]))
            << "block " << block;
      }
    }
  }
};

TEST_P(PlantedSymmetry, Magnetization) { expect_planted_blocks(Planted::kMagnetization, 9); }
TEST_P(PlantedSymmetry, TwoParities) { expect_planted_blocks(Planted::kTwoParities, 4); }
TEST_P(PlantedSymmetry, TotalSpin) { expect_planted_blocks(Planted::kTotalSpin, 25); }
TEST_P(PlantedSymmetry, TotalSpinInField) { expect_planted_blocks(Planted::kTotalSpinInField, 25); }
TEST_P(PlantedSymmetry, Translation) { expect_planted_blocks(Planted::kTranslation, 8); }
TEST_P(PlantedSymmetry, RealTranslation) { expect_planted_blocks(Planted::kRealTranslation, 8); }
TEST_P(PlantedSymmetry, Dihedral) { expect_planted_blocks(Planted::kDihedral, 10); }

ETHMEASURE_TEST_ON_BOTH_BACKENDS(PlantedSymmetry);

}  // namespace
}  // namespace ethmeasure::test
