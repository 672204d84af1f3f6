#include "spectrum/level_refinement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/hash.hpp"
#include "core/rounding.hpp"
#include "spectrum/subspace_rotator.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kMinBatchColumns = 256;

// Stored results depend on these numbers in [-1/2, 1/2): they must never change.
Eigen::VectorXd make_fixed_vector(std::string_view name, std::int64_t size) {
  const std::uint64_t seed = hash_text(name);
  Eigen::VectorXd numbers(size);
  for (std::int64_t i = 0; i < size; ++i) numbers[i] = to_unit_interval(mix_bits(seed + i)) - 0.5;
  return numbers;
}

std::vector<IndexRange> find_multiple_clusters(std::span<const double> energies, double max_gap) {
  std::vector<IndexRange> clusters = find_clusters(energies, max_gap);
  std::erase_if(clusters, [](IndexRange cluster) { return cluster.size() == 1; });
  return clusters;
}

// The Rayleigh-Ritz method, with one sparse product for all of the clusters.
template <class Scalar>
void refine_clusters(std::span<const IndexRange> clusters, Eigensystem& system,
                     const LinearOperator& hamiltonian, const SubspaceRotator<Scalar>& rotator) {
  std::vector<double>& energies = system.energies;
  std::vector<double> shifts;  // by column
  for (const IndexRange cluster : clusters) {
    shifts.insert(shifts.end(), cluster.size(),
                  std::midpoint(energies[cluster.first], energies[cluster.last - 1]));
  }
  Eigen::MatrixX<Scalar> images(system.vectors.length, shifts.size());
  std::int64_t column = 0;
  for (const IndexRange cluster : clusters) {
    rotator.download(cluster, images.col(column).data());
    column += cluster.size();
  }
  hamiltonian.multiply_shifted(reinterpret_cast<std::byte*>(images.data()), system.vectors.complex,
                               shifts);
  column = 0;
  for (const IndexRange cluster : clusters) {
    Eigen::MatrixX<Scalar> matrix =
        rotator.project(cluster, images.middleCols(column, cluster.size()));
    std::ranges::transform(rotator.diagonalize(matrix), energies.begin() + cluster.first,
                           [&](double value) { return shifts[column] + value; });
    rotator.rotate(cluster, matrix);
    column += cluster.size();
  }
}

template <class Scalar>
void fix_degenerate_bases(const Eigensystem& system, const SubspaceRotator<Scalar>& rotator) {
  const Eigen::VectorXd diagonal = make_fixed_vector("degenerate basis", system.vectors.length);
  const Eigen::VectorXd reference = make_fixed_vector("degenerate phase", system.vectors.length);
  for (const IndexRange level : find_multiple_clusters(system.energies, 0)) {
    Eigen::MatrixX<Scalar> basis = rotator.download(level);
    const Eigen::RowVectorX<Scalar> overlaps = reference.transpose().lazyProduct(basis);
    basis.array().colwise() *= diagonal.array().template cast<Scalar>();
    Eigen::MatrixX<Scalar> rotation = rotator.project(level, basis);
    rotator.diagonalize(rotation);
    for (auto column : rotation.colwise()) {  // makes the overlap with the reference positive
      const Scalar overlap = overlaps.transpose().cwiseProduct(column).sum();
      if (overlap != 0.0) column *= std::abs(overlap) / overlap;
    }
    rotator.rotate(level, rotation);
  }
}

}  // namespace

double get_cluster_gap(double rounding_error) { return 1e6 * rounding_error; }

double get_degeneracy_tolerance(double scale) { return 8 * kEpsilon * scale; }

void refine_levels(Eigensystem& system, const LinearOperator& hamiltonian, double scale,
                   Algebra& algebra, Eigensolver& host_solver) {
  if (hamiltonian.get_norm_bound() == 0) std::ranges::fill(system.energies, 0);
  const double error = std::max(system.sector.rounding_error,
                                estimate_rounding_error(scale, system.sector.dimension));
  const std::vector<IndexRange> clusters =
      find_multiple_clusters(system.energies, get_cluster_gap(error));
  if (!clusters.empty()) {
    with_rotator(system.vectors, algebra, host_solver, [&](const auto& rotator) {
      for (auto last = clusters.begin(); last != clusters.end();) {
        const auto first = last;
        for (std::int64_t count = 0; last != clusters.end() && count < kMinBatchColumns; ++last) {
          count += last->size();
        }
        refine_clusters({first, last}, system, hamiltonian, rotator);
      }
      equalize_levels(system.energies, get_degeneracy_tolerance(scale));
      fix_degenerate_bases(system, rotator);
    });
  }
  system.sector = describe_spectrum(system.energies, error);
}

}  // namespace ethmeasure
