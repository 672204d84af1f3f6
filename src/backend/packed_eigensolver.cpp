#include "backend/packed_eigensolver.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

void validate_problem(const Eigenproblem& problem, std::int64_t dimension) {
  if (problem.op->get_dimension() != dimension) {
    throw std::logic_error("the operators of one batch must have the same dimension");
  }
  const IndexRange states = problem.request.sector_states;
  if (states.first < 0 || states.size() <= 0 || states.last > dimension) {
    throw std::logic_error("sector_states must be a non-empty range within the dimension");
  }
}

// Returns the e for which the norm bound times 2^-e is in [1/2, 1), or 0 if there is none. Callers
// scale with ldexp, since 2^-e itself overflows for a subnormal norm.
int get_scale_exponent(const LinearOperator& op) {
  int exponent = 0;
  if (std::isfinite(op.get_norm_bound())) std::frexp(op.get_norm_bound(), &exponent);
  return exponent;
}

// Returns the scaled lower triangles, as entries of consecutive column-major matrices.
DenseEntries pack_lower_triangles(std::span<const Eigenproblem> problems, ScalarType type) {
  DenseEntries entries;
  std::int64_t matrix_offset = 0;
  for (const Eigenproblem& problem : problems) {
    const std::int64_t dimension = problem.op->get_dimension();
    const int exponent = get_scale_exponent(*problem.op);
    const auto add_entry = [&](std::int64_t position, double value) {
      if (value == 0) return;
      entries.position.push_back(position);
      entries.value.push_back(std::ldexp(value, -exponent));
    };
    problem.op->for_each_lower_element([&](std::int64_t row, std::int64_t column, Complex value) {
      const std::int64_t position = (matrix_offset + column * dimension + row) * type.components();
      add_entry(position, value.real());
      if (row > column && type.complex) add_entry(position + 1, value.imag());
    });
    matrix_offset += dimension * dimension;
  }
  return entries;
}

}  // namespace

std::vector<Eigensystem> PackedEigensolver::solve(std::span<const Eigenproblem> problems) {
  if (problems.empty()) return {};
  const std::int64_t dimension = problems.front().op->get_dimension();
  for (const Eigenproblem& problem : problems) validate_problem(problem, dimension);
  const std::int64_t batch_size = std::ssize(problems);
  const ScalarType type{
      !std::ranges::all_of(problems, &LinearOperator::is_real, &Eigenproblem::op)};
  const std::int64_t batch_bytes = batch_size * dimension * dimension * type.bytes();

  const Eigenvectors packed{algebra_.allocate(batch_bytes), dimension, type.complex};
  algebra_.zero(packed.data.get(), batch_bytes);
  scatter(pack_lower_triangles(problems, type), reinterpret_cast<double*>(packed.data.get()));
  const std::vector<double> eigenvalues =
      solve_dense(packed.data.get(), dimension, batch_size, type.complex, true);

  std::vector<Eigensystem> systems(batch_size);
  for (std::int64_t index = 0; index < batch_size; ++index) {
    const LinearOperator& op = *problems[index].op;
    const IndexRange states = problems[index].request.sector_states;
    const std::int64_t first = index * dimension + states.first;
    const int exponent = get_scale_exponent(op);
    Eigensystem& system = systems[index];
    system.energies.assign_range(std::span(eigenvalues).subspan(first, states.size()));
    for (double& energy : system.energies) energy = std::ldexp(energy, exponent);
    system.sector =
        describe_spectrum(system.energies, estimate_rounding_error(op.get_norm_bound(), dimension));
    system.vectors = {{packed.data, packed.get_vector(first)}, dimension, type.complex};
  }
  return systems;
}

void check_solved(std::span<const int> info, std::span<const double> eigenvalues) {
  for (const int code : info) {
    if (code != 0) throw SelfCheckError("the eigensolver failed with info " + std::to_string(code));
  }
  if (!std::ranges::all_of(eigenvalues, [](double value) { return std::isfinite(value); })) {
    throw SelfCheckError("the eigensolver gave an eigenvalue that is not finite");
  }
}

}  // namespace ethmeasure
