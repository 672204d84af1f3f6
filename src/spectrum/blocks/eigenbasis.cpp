#include "spectrum/blocks/eigenbasis.hpp"

#include <ranges>

#include "core/hash.hpp"
#include "spectrum/subspace_rotator.hpp"

namespace ethmeasure {

Eigen::MatrixXcd Eigenbasis::expand(IndexRange states, const Eigen::MatrixXcd& coefficients) const {
  return multiply(states, Form::kPlain, coefficients);
}

Eigen::MatrixXcd Eigenbasis::project(IndexRange states, const Eigen::MatrixXcd& vectors) const {
  return multiply(states, Form::kAdjoint, vectors);
}

Eigen::MatrixXcd Eigenbasis::apply_probe(const Probe& probe,
                                         const Eigen::MatrixXcd& coefficients) const {
  IndexRange nonzero{0, get_dimension()};
  while (nonzero.size() > 1 && coefficients.row(nonzero.first).isZero(0)) ++nonzero.first;
  while (nonzero.size() > 1 && coefficients.row(nonzero.last - 1).isZero(0)) --nonzero.last;
  return project({0, get_dimension()},
                 probe(expand(nonzero, coefficients.middleRows(nonzero.first, nonzero.size()))));
}

Eigen::MatrixXcd Eigenbasis::compute_probe_columns(const Probe& probe,
                                                   std::span<const std::int64_t> states) const {
  Eigen::MatrixXcd vectors(system_.vectors.length, states.size());
  with_rotator(system_.vectors, algebra_, host_solver_, [&](const auto& rotator) {
    for (const auto [column, state] : std::views::enumerate(states)) {
      vectors.col(column) = rotator.download({state, state + 1}).template cast<Complex>();
    }
  });
  return project({0, get_dimension()}, probe(vectors));
}

Eigen::MatrixXcd Eigenbasis::multiply(IndexRange states, Form form,
                                      const Eigen::MatrixXcd& right) const {
  if (system_.vectors.complex) {
    return SubspaceRotator<Complex>(system_.vectors, algebra_, host_solver_)
        .multiply(states, form, right);
  }
  const SubspaceRotator<double> rotator(system_.vectors, algebra_, host_solver_);
  Eigen::MatrixXcd result =
      rotator.multiply(states, form, Eigen::MatrixXd(right.real())).cast<Complex>();
  if (!has_real_entries(right)) {
    result.imag() = rotator.multiply(states, form, Eigen::MatrixXd(right.imag()));
  }
  return result;
}

std::vector<double> Eigenbasis::diagonalize(Eigen::MatrixXcd& matrix) const {
  const auto solve = [&](auto& dense, bool complex) {
    return host_solver_.solve_dense(reinterpret_cast<std::byte*>(dense.data()), dense.rows(), 1,
                                    complex, true);
  };
  if (!has_real_entries(matrix)) return solve(matrix, true);
  Eigen::MatrixXd real = matrix.real();
  std::vector<double> values = solve(real, false);
  matrix = real.cast<Complex>();
  return values;
}

Eigen::MatrixXcd make_random_matrix(std::int64_t row_count, std::int64_t column_count,
                                    std::uint64_t seed) {
  Eigen::MatrixXcd matrix(row_count, column_count);
  std::uint64_t counter = mix_bits(seed);
  for (Complex& entry : matrix.reshaped()) {
    const double value = 2 * to_unit_interval(mix_bits(counter++)) - 1;
    entry = value + std::copysign(0.5, value);
  }
  return matrix;
}

}  // namespace ethmeasure
