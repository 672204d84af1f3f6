#include "spectrum/level_refinement.hpp"

#include <numbers>

#include "backend/dense.hpp"
#include "linalg/sparse_operator.hpp"
#include "support/backends.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kLength = 12;

class LevelRefinement : public test::BackendTest {
 protected:
  // Returns Hartley or Fourier modes, which are mixed within each level by an amount that `angle`
  // sets.
  Eigensystem make_modes(bool complex, double angle) {
    Eigensystem system{.energies = {0, 1, 1, 2, 3, 3, 3, 3, 3, 4}};
    std::vector<Complex> values;
    for (std::int64_t index = 0; index < std::ssize(system.energies) * kLength; ++index) {
      const std::int64_t turns = (index / kLength) * (index % kLength);
      const Complex mode =
          std::polar(1 / std::sqrt(kLength), 2 * std::numbers::pi * turns / kLength);
      values.push_back(complex ? mode : mode.real() + mode.imag());
    }
    const Complex phase = complex ? std::polar(1.0, 3 * angle) : 1;
    for (std::size_t state = 1; state < system.energies.size(); ++state) {
      if (system.energies[state] != system.energies[state - 1]) continue;
      for (std::int64_t i = 0; i < kLength; ++i) {
        Complex& left = values[(state - 1) * kLength + i];
        Complex& right = values[state * kLength + i];
        std::tie(left, right) =
            std::pair(phase * (std::cos(angle) * left + std::sin(angle) * right),
                      std::cos(angle) * right - std::sin(angle) * left);
      }
    }
    system.sector = describe_spectrum(system.energies, 0);
    system.vectors = {test::upload_as({complex}, values, backend().get_algebra()), kLength,
                      complex};
    return system;
  }

  std::vector<Complex> download_all(const Eigensystem& system) {
    return download_vectors(system.vectors, {0, std::ssize(system.energies)},
                            backend().get_algebra());
  }

  // Returns the operator with these eigenpairs, which vanishes outside their span.
  SparseOperator make_operator(const Eigensystem& system) {
    const std::vector<Complex> vectors = download_all(system);
    SparseMatrix matrix(kLength, kLength);
    for (std::int64_t entry = 0; entry < kLength * kLength; ++entry) {
      const std::int64_t row = entry % kLength;
      const std::int64_t column = entry / kLength;
      Complex& element = matrix.coeffRef(row, column);
      for (std::size_t state = 0; state < system.energies.size(); ++state) {
        element += system.energies[state] * vectors[state * kLength + row] *
                   std::conj(vectors[state * kLength + column]);
      }
    }
    matrix.makeCompressed();
    return {std::move(matrix), !system.vectors.complex};
  }

  std::vector<Complex> compute_refined_vectors(Eigensystem system) {
    const auto host = make_backend(Device::kCpu);
    const SparseOperator hamiltonian = make_operator(system);
    refine_levels(system, hamiltonian, hamiltonian.get_norm_bound(), backend().get_algebra(),
                  host->get_eigensolver());
    return download_all(system);
  }
};

TEST_P(LevelRefinement, DegenerateBasisIsTheSameForAnyBasisFromTheSolver) {
  for (const bool complex : {false, true}) {
    const std::vector<Complex> first = compute_refined_vectors(make_modes(complex, 0));
    const std::vector<Complex> second = compute_refined_vectors(make_modes(complex, 2.3));
    for (std::size_t index = 0; index < first.size(); ++index) {
      EXPECT_LT(std::abs(first[index] - second[index]), 1e-12) << index;
    }
  }
}

TEST_P(LevelRefinement, DegenerateBasisSpansTheSameLevels) {
  for (const bool complex : {false, true}) {
    const Eigensystem system = make_modes(complex, 0.4);
    const std::vector<Complex> before = download_all(system);
    const std::vector<Complex> after = compute_refined_vectors(system);
    for (const IndexRange level : find_clusters(system.energies)) {
      for (std::int64_t entry = 0; entry < kLength * kLength; ++entry) {
        Complex change = 0;  // of the level's projector
        for (std::int64_t state = level.first; state < level.last; ++state) {
          const std::int64_t i = state * kLength + entry / kLength;
          const std::int64_t j = state * kLength + entry % kLength;
          change += after[i] * std::conj(after[j]) - before[i] * std::conj(before[j]);
        }
        ASSERT_LT(std::abs(change), 1e-13);
      }
    }
  }
}

TEST_P(LevelRefinement, RequestedLevelsKeepTheirVectorsAlive) {
  const SparseOperator hamiltonian = make_operator(make_modes(true, 1));
  const auto solve = [&](IndexRange states) {
    return backend().get_eigensolver().solve(std::array{Eigenproblem{&hamiltonian, {states}}})[0];
  };
  const std::vector<Complex> all = download_all(solve({0, kLength}));
  const Eigensystem selected = solve({4, 6});
  ASSERT_EQ(selected.energies.size(), 2);
  EXPECT_NEAR(selected.energies[0], 1, 1e-13);
  EXPECT_NEAR(selected.energies[1], 2, 1e-13);
  EXPECT_EQ(download_all(selected),
            std::vector(all.begin() + 4 * kLength, all.begin() + 6 * kLength));
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(LevelRefinement);

}  // namespace
}  // namespace ethmeasure
