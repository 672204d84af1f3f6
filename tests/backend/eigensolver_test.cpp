#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <stdexcept>

#include "backend/cpu/factories.hpp"
#include "backend/dense.hpp"
#include "linalg/sparse_operator.hpp"
#include "support/backends.hpp"

namespace ethmeasure::test {
namespace {

class EigensolverTest : public BackendTest {};
ETHMEASURE_TEST_ON_BOTH_BACKENDS(EigensolverTest);

SparseMatrix make_random_band_matrix(int dimension, bool complex, std::mt19937& random) {
  constexpr int kBand = 4;
  const std::vector<Complex> lower = make_random_values(dimension * kBand, complex, random);
  std::vector<Eigen::Triplet<Complex>> elements;
  for (int column = 0; column < dimension; ++column) {
    for (int row = std::max(column - kBand + 1, 0); row < std::min(column + kBand, dimension);
         ++row) {
      const Complex value = lower[std::min(row, column) * kBand + std::abs(row - column)];
      elements.emplace_back(row, column,
                            row == column  ? value.real()
                            : row > column ? value
                                           : conj(value));
    }
  }
  SparseMatrix matrix(dimension, dimension);
  matrix.setFromTriplets(elements.begin(), elements.end());
  return matrix;
}

Eigenproblem request_all_states(const LinearOperator& op) {
  return {&op, {{0, op.get_dimension()}}};
}

std::vector<Complex> download_all_vectors(const Eigensystem& system, Algebra& algebra) {
  return download_vectors(system.vectors, {0, std::ssize(system.energies)}, algebra);
}

void expect_solves(const SparseMatrix& matrix, const Eigensystem& system, Algebra& algebra) {
  const std::int64_t n = matrix.rows();
  ASSERT_EQ(std::ssize(system.energies), n);
  EXPECT_TRUE(std::ranges::is_sorted(system.energies));
  const auto vectors = download_all_vectors(system, algebra);
  for (std::int64_t level = 0; level < n; ++level) {
    const Complex* vector = &vectors[level * n];
    double residual = 0;
    double norm = 0;
    Complex overlap = 0;
    for (std::int64_t i = 0; i < n; ++i) {
      Complex entry = -system.energies[level] * vector[i];
      for (SparseMatrix::InnerIterator element(matrix, i); element; ++element) {
        entry += conj(element.value()) * vector[element.row()];
      }
      residual += std::norm(entry);
      norm += std::norm(vector[i]);
      if (level > 0) overlap += conj(vector[i - n]) * vector[i];
    }
    ASSERT_LT(std::sqrt(residual), 1e-12);
    ASSERT_NEAR(norm, 1, 1e-12);
    ASSERT_LT(std::abs(overlap), 1e-11);
  }
}

void expect_solves_batch(int dimension, int batch, Eigensolver& solver, Algebra& algebra) {
  std::mt19937 random(dimension);
  for (const bool complex : {false, true}) {
    std::deque<SparseOperator> operators;
    std::vector<Eigenproblem> problems;
    for (int index = 0; index < batch; ++index) {
      // A real matrix in a complex batch is solved in complex arithmetic.
      const bool real = !complex || index == 1;
      operators.emplace_back(make_random_band_matrix(dimension, !real, random), real);
      problems.push_back(request_all_states(operators.back()));
    }
    const std::vector<Eigensystem> systems = solver.solve(problems);
    ASSERT_EQ(std::ssize(systems), batch);
    for (int index = 0; index < batch; ++index) {
      EXPECT_EQ(systems[index].vectors.complex, complex);
      expect_solves(operators[index].get_matrix(), systems[index], algebra);
    }
    EXPECT_EQ(solver.solve(problems).back().energies, systems.back().energies);
  }
}

TEST_P(EigensolverTest, SolvesSingleMatricesAndBatches) {
  const std::pair<int, int> cases[] = {{1, 1},  {1, 3},    {2, 1},  {33, 1},
                                       {70, 5}, {3, 1100}, {520, 1}};
  for (const auto& [dimension, batch] : cases) {
    SCOPED_TRACE(testing::Message() << batch << " of dimension " << dimension);
    expect_solves_batch(dimension, batch, backend().get_eigensolver(), backend().get_algebra());
  }
}

TEST_P(EigensolverTest, ReturnsAndDescribesOnlyTheRequestedStates) {
  constexpr int kDimension = 12;
  for (const bool complex : {false, true}) {
    std::mt19937 random(3);
    const SparseOperator op(make_random_band_matrix(kDimension, complex, random), true);
    const auto systems = backend().get_eigensolver().solve(
        std::array{request_all_states(op), Eigenproblem{&op, {{3, 8}}}});
    const std::vector<double>& energies = systems[1].energies;
    ASSERT_EQ(std::ssize(energies), 5);
    const auto vectors = download_all_vectors(systems[1], backend().get_algebra());
    for (int state = 0; state < 5; ++state) {
      EXPECT_NEAR(energies[state], systems[0].energies[3 + state], 1e-13);
      const Eigen::Map<const Eigen::VectorXcd> vector(
          vectors.data() + std::ptrdiff_t{state} * kDimension, kDimension);
      EXPECT_NEAR(vector.norm(), 1, 1e-13);
      EXPECT_LT((op.get_matrix() * vector - energies[state] * vector).norm(), 1e-13);
    }
    const SectorSpectrum& sector = systems[1].sector;
    EXPECT_EQ(sector.dimension, 5);
    EXPECT_EQ(sector.energy_min, energies.front());
    EXPECT_EQ(sector.energy_max, energies.back());
    EXPECT_NEAR(sector.energy_mean, std::reduce(energies.begin(), energies.end()) / 5, 1e-14);
    EXPECT_EQ(sector.rounding_error, estimate_rounding_error(op.get_norm_bound(), kDimension));
  }
}

TEST_P(EigensolverTest, ScalesEigenvaluesExactlyWithTheOperator) {
  std::mt19937 random(4);
  const SparseMatrix matrix = make_random_band_matrix(40, true, random);
  const auto solve_scaled = [&](double factor) {
    const SparseOperator op(SparseMatrix(matrix * factor), true);
    return backend().get_eigensolver().solve(std::array{request_all_states(op)})[0].energies;
  };
  const std::vector<double> unscaled = solve_scaled(1);
  for (const double factor : {0x1p-900, 0x1p-60, 0x1p900, 0.0}) {
    std::vector<double> expected = unscaled;
    for (double& energy : expected) energy *= factor;
    EXPECT_EQ(solve_scaled(factor), expected) << factor;
  }
  const std::vector<double> subnormal = solve_scaled(0x1p-1040);  // its elements keep 34 bits
  for (std::size_t state = 0; state < unscaled.size(); ++state) {
    EXPECT_NEAR(std::ldexp(subnormal[state], 1040), unscaled[state], 1e-8);
  }
}

TEST_P(EigensolverTest, RejectsMixedDimensionsAndInvalidRanges) {
  std::mt19937 random(5);
  const SparseOperator small(make_random_band_matrix(2, false, random), true);
  const SparseOperator large(make_random_band_matrix(3, false, random), true);
  Eigensolver& solver = backend().get_eigensolver();
  EXPECT_THROW(solver.solve(std::array{request_all_states(small), request_all_states(large)}),
               std::logic_error);
  for (const IndexRange states : {IndexRange{-1, 1}, IndexRange{1, 1}, IndexRange{1, 3}}) {
    EXPECT_THROW(solver.solve(std::array{Eigenproblem{&small, {states}}}), std::logic_error);
  }
}

TEST_P(EigensolverTest, ReadsOnlyTheLowerTrianglesOfDenseMatrices) {
  for (const bool complex : {false, true}) {
    const Complex coupling = complex ? Complex(0, 4) : Complex(4);
    const Buffer matrices =
        upload_as({complex}, {3, coupling, 99, -3, 2, 0, 99, 1}, backend().get_algebra());
    const auto values =
        backend().get_eigensolver().solve_dense(matrices.get(), 2, 2, complex, false);
    const std::vector<double> expected = {-5, 5, 1, 2};
    ASSERT_EQ(values.size(), expected.size());
    for (std::size_t index = 0; index < values.size(); ++index)
      EXPECT_NEAR(values[index], expected[index], 1e-14);
  }
}

TEST(CpuEigensolver, SolvesMatricesBeyondDivideAndConquer) {
  const auto algebra = cpu::make_algebra();
  const auto solver = cpu::make_eigensolver(*algebra, 10);
  for (const int dimension : {10, 11, 90}) expect_solves_batch(dimension, 3, *solver, *algebra);
}

TEST(CpuEigensolver, NeedsThreeMatricesOrTwoBeyondDivideAndConquer) {
  const auto backend = make_backend(Device::kCpu);
  const auto count_matrices = [&](double dimension) {
    return backend->get_eigensolver().get_required_bytes(dimension, true) /
           (16 * dimension * dimension);
  };
  EXPECT_NEAR(count_matrices(32766), 3, 0.01);
  EXPECT_NEAR(count_matrices(32767), 2, 0.01);
}

}  // namespace
}  // namespace ethmeasure::test
