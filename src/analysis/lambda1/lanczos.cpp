#include "analysis/lambda1/lanczos.hpp"

#include <Eigen/Eigenvalues>
#include <array>
#include <cmath>
#include <optional>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure::lambda1 {
namespace {

Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> diagonalize(const std::vector<double>& diagonal,
                                                           const std::vector<double>& subdiagonal,
                                                           int options) {
  using Vector = Eigen::Map<const Eigen::VectorXd>;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Vector(diagonal.data(), std::ssize(diagonal)),
                                Vector(subdiagonal.data(), std::ssize(diagonal) - 1), options);
  return solver;
}

}  // namespace

Lanczos::Lanczos(const OperatorSpace& operators, const double* rows, const double* start,
                 std::int64_t stored_count)
    : operators_(operators),
      rows_(rows),
      stored_count_(stored_count),
      vectors_(*operators.get_kernels().algebra, stored_count * operators.get_vector_size()) {
  const KernelSet& kernels = operators.get_kernels();
  const std::int64_t size = operators.get_vector_size();
  const double norm = std::sqrt(compute_dot_product(kernels, start, start, size));
  combine_arrays(kernels, get_vector(0), size, {{1 / norm, start}});
}

void Lanczos::advance(std::int64_t step_count) {
  constexpr double kBreakdown = 1e-10;
  const KernelSet& kernels = operators_.get_kernels();
  const std::int64_t size = operators_.get_vector_size();
  for (; step_count > 0 && !is_exhausted_; --step_count) {
    const std::int64_t step = std::ssize(diagonal_);
    const double* const current = get_vector(step);
    double* const next = get_vector(step + 1);
    operators_.multiply(rows_, current, next);
    const double alpha = compute_dot_product(kernels, current, next, size);
    const double previous_beta = step > 0 ? subdiagonal_.back() : 0;
    combine_arrays(kernels, next, size,
                   {{1, next},
                    {-alpha, current},
                    {-previous_beta, step > 0 ? get_vector(step - 1) : current}});
    const double beta = std::sqrt(compute_dot_product(kernels, next, next, size));
    diagonal_.push_back(alpha);
    subdiagonal_.push_back(beta);
    is_exhausted_ = beta <= kBreakdown * (std::abs(alpha) + previous_beta);
    if (!is_exhausted_) combine_arrays(kernels, next, size, {{1 / beta, next}});
  }
}

std::vector<double> Lanczos::compute_ritz_values() const {
  return {std::from_range,
          diagonalize(diagonal_, subdiagonal_, Eigen::EigenvaluesOnly).eigenvalues()};
}

// The recurrence for the Ritz vector's components is stable from the last to the first.
double Lanczos::compute_residual(double ritz_value) const {
  double component = 1;
  double later_component = 0;
  double norm_squared = 1;
  for (std::size_t step = diagonal_.size() - 1; step > 0 && norm_squared < 1e100; --step) {
    const double earlier =
        ((ritz_value - diagonal_[step]) * component - subdiagonal_[step] * later_component) /
        subdiagonal_[step - 1];
    later_component = std::exchange(component, earlier);
    norm_squared += component * component;
  }
  return subdiagonal_.back() / std::sqrt(norm_squared);
}

Array Lanczos::compute_ritz_vectors(const std::vector<std::int64_t>& indices) const {
  Algebra& algebra = *operators_.get_kernels().algebra;
  const Eigen::MatrixXd selected =
      diagonalize(diagonal_, subdiagonal_, Eigen::ComputeEigenvectors)
          .eigenvectors()(Eigen::seqN(0, std::ssize(diagonal_)), indices);
  const Buffer components = algebra.upload_copy(std::span(selected.data(), selected.size()));
  const std::int64_t size = operators_.get_vector_size();
  Array vectors(algebra, selected.cols() * size);
  algebra.multiply({.rows = size,
                    .columns = selected.cols(),
                    .inner = selected.rows(),
                    .left = {as_bytes(vectors_.data()), size},
                    .right = {components.get(), selected.rows()},
                    .result = {as_bytes(vectors.data()), size}});
  return vectors;
}

double compute_half_range(const OperatorSpace& operators, const double* rows) {
  // Both are relative to the range. The margin covers an eigenvalue just beyond a converged one, if
  // the start vector has at least a hundredth of the amplitude along it.
  constexpr double kTolerance = 1e-9;
  constexpr double kMargin = 100 * kTolerance;
  constexpr int kStepsPerCheck = 10;
  constexpr int kMaxChecks = 500;
  const Array start(*operators.get_kernels().algebra, operators.get_vector_size());
  operators.draw_vector(start.data(), 0);
  Lanczos lanczos(operators, rows, start.data(), 3);
  // A converged end is kept, because its residual rises again whenever it is repeated.
  std::array<std::optional<double>, 2> ends;
  for (int check = 0; check < kMaxChecks; ++check) {
    lanczos.advance(kStepsPerCheck);
    const std::vector<double> values = lanczos.compute_ritz_values();
    const std::array outward = {-values.front(), values.back()};
    for (int end = 0; end < 2; ++end) {
      if (ends[end] < outward[end]) ends[end].reset();
      const double residual = lanczos.compute_residual(end == 0 ? values.front() : values.back());
      if (ends[end] || residual > kTolerance * (outward[0] + outward[1])) continue;
      ends[end] = outward[end] + kMargin * (outward[0] + outward[1]);
    }
    if (ends[0] && ends[1]) return (*ends[0] + *ends[1]) / 2;
  }
  throw SelfCheckError("the Lanczos iteration for the norm of a witness did not converge");
}

}  // namespace ethmeasure::lambda1
