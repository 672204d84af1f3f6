#include "spectrum/resolution.hpp"

#include <fmt/format.h>

#include "ethmeasure/core/error.hpp"
#include "linalg/sparse_operator.hpp"
#include "operators/sector_matrix.hpp"
#include "spectrum/level_refinement.hpp"
#include "spectrum/subspace_rotator.hpp"

namespace ethmeasure {
namespace {

// A splitting below this fraction of the small terms is of higher order in them, like t^2/U beside
// t. Such levels count as degenerate once the splitting is below rounding error.
constexpr double kMinRelativeSplitting = 1e-5;

// Returns the largest deviation of `terms`, projected onto the level, from a multiple of identity.
template <class Scalar>
double compute_splitting(IndexRange level, const LinearOperator& terms,
                         const SubspaceRotator<Scalar>& rotator) {
  Eigen::MatrixX<Scalar> images = rotator.download(level);
  terms.multiply_shifted(reinterpret_cast<std::byte*>(images.data()),
                         std::is_same_v<Scalar, Complex>, std::vector<double>(level.size()));
  Eigen::MatrixX<Scalar> matrix = rotator.project(level, images);
  matrix.diagonal().array() -= matrix.diagonal().mean();
  return matrix.cwiseAbs().maxCoeff();
}

}  // namespace

void validate_resolution(const Eigensystem& system, const CompiledOperator& hamiltonian,
                         const Sector& basis, double scale, Algebra& algebra,
                         Eigensolver& host_solver) {
  const std::vector<IndexRange> levels = find_clusters(system.energies);
  if (levels.size() == system.energies.size()) return;
  const double tolerance = get_degeneracy_tolerance(scale);
  for (const CompiledOperator& terms : hamiltonian.split_by_scale()) {
    const double min_splitting = kMinRelativeSplitting * terms.get_scale();
    if (min_splitting > 8 * tolerance) continue;  // a chain of gaps can exceed the tolerance
    const SparseOperator matrix(build_symmetric_matrix(terms, basis), basis.is_real());
    for (const IndexRange level : levels) {
      if (level.size() == 1) continue;
      const double splitting = with_rotator(
          system.vectors, algebra, host_solver,
          [&](const auto& rotator) { return compute_splitting(level, matrix, rotator); });
      if (splitting <= min_splitting) continue;
      throw InputError(fmt::format(
          "double precision cannot resolve this spectrum: terms of size {:.3g} split levels that "
          "lie within {:.2g}, the rounding error of terms of size {:.3g}. Reduce the ratio of the "
          "two scales, or remove the small terms if they are meant to be zero",
          terms.get_scale(), tolerance, hamiltonian.get_scale()));
    }
  }
}

}  // namespace ethmeasure
