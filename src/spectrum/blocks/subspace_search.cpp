#include "spectrum/blocks/subspace_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "spectrum/level_refinement.hpp"

namespace ethmeasure {
namespace {

using Eigen::MatrixXcd;

constexpr double kMinThreshold = 1e-12;  // relative to the probe's norm

// A direction within a cluster is as accurate as its amplitude is large, so the weaker ones wait
// for a later round.
constexpr double kMinRelativeAmplitude = 0.03;
// A decomposition holds only if it explains nearly all of the commutator of H and V.
constexpr double kMaxLeakageOverCommutator = 1e-4;
constexpr double kEigenspaceTolerance = 1e-5;  // for matrices of norm about 1
constexpr std::int64_t kMaxColumns = 256;

// Subtracts the components along orthonormal columns, twice for stability.
void orthogonalize(MatrixXcd& vectors, const MatrixXcd& columns) {
  if (columns.cols() == 0) return;
  for (int pass = 0; pass < 2; ++pass) vectors -= columns * (columns.adjoint() * vectors);
}

// Returns up to `max_count` orthonormal directions of the columns' span, in descending order of
// amplitude down to `threshold`, and those amplitudes (Gram-Schmidt with pivoting).
std::pair<MatrixXcd, std::vector<double>> find_directions(MatrixXcd vectors, std::int64_t max_count,
                                                          double threshold) {
  MatrixXcd directions(vectors.rows(), std::min(max_count, vectors.cols()));
  std::vector<double> amplitudes;
  while (std::ssize(amplitudes) < directions.cols()) {
    Eigen::Index pivot = 0;
    const double amplitude = vectors.colwise().norm().maxCoeff(&pivot);
    if (amplitude <= threshold) break;
    MatrixXcd direction = vectors.col(pivot);
    orthogonalize(direction, directions.leftCols(std::ssize(amplitudes)));
    direction.normalize();
    vectors -= direction * (direction.adjoint() * vectors);
    directions.col(std::ssize(amplitudes)) = direction;
    amplitudes.push_back(amplitude);
  }
  return {directions.leftCols(std::ssize(amplitudes)), amplitudes};
}

// Splits the span of the orthonormal columns `space` into the eigenspaces of `hermitian`.
std::vector<MatrixXcd> split_space(const MatrixXcd& space, const MatrixXcd& hermitian,
                                   const Eigenbasis& eigenbasis) {
  if (space.cols() == 1) return {space};
  MatrixXcd matrix = space.adjoint() * hermitian * space;
  const std::vector<IndexRange> ranges =
      find_clusters(eigenbasis.diagonalize(matrix), kEigenspaceTolerance);
  if (ranges.size() == 1) return {space};
  std::vector<MatrixXcd> spaces;
  spaces.reserve(ranges.size());
  for (const IndexRange range : ranges) {
    spaces.emplace_back(space * matrix.middleCols(range.first, range.size()));
  }
  return spaces;
}

}  // namespace

SubspaceSearch::SubspaceSearch(const Eigenbasis& eigenbasis, const Probe& probe)
    : eigenbasis_(eigenbasis), probe_(probe), unassigned_count_(eigenbasis.get_dimension()) {
  const Eigensystem& system = eigenbasis.get_system();
  const std::vector<IndexRange> ranges =
      find_clusters(system.energies, get_cluster_gap(system.sector.rounding_error));
  clusters_.reserve(ranges.size());
  for (const IndexRange states : ranges) clusters_.push_back({states});

  const double width = std::max(system.sector.get_width(), std::numeric_limits<double>::min());
  const Eigen::VectorXd energies =
      (Eigen::Map<const Eigen::ArrayXd>(system.energies.data(), unassigned_count_) -
       system.sector.energy_mean) /
      width;
  MatrixXcd vectors = make_random_matrix(unassigned_count_, 2, 0);
  vectors.col(0).normalize();
  vectors.col(1) = energies.cwiseProduct(vectors.col(0));
  const MatrixXcd images = eigenbasis.apply_probe(probe, vectors);
  probe_norm_ = (images.col(0) - vectors.col(0).dot(images.col(0)) * vectors.col(0)).norm();
  commutator_ = (images.col(1) - energies.cwiseProduct(images.col(0))).norm();
  const double min_threshold = kMinThreshold * images.col(0).norm();
  const double noise = system.sector.rounding_error * images.col(0).norm() / width;
  trivial_ = !(commutator_ > 10 * noise + min_threshold);
  threshold_ = estimate_mixing(false) * probe_norm_ + min_threshold;
}

// Returns a bound on the amplitude with which rounding errors mix two eigenvectors: any two, or two
// of different subspaces.
double SubspaceSearch::estimate_mixing(bool between_subspaces) const {
  const Eigensystem& system = eigenbasis_.get_system();
  double min_gap = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < clusters_.size(); ++index) {
    const auto& [states, assigned, owners] = clusters_[index];
    if (states.size() > 1 && (!between_subspaces || owners.front() != owners.back())) min_gap = 0;
    if (index > 0 && (!between_subspaces || clusters_[index - 1].owners.back() != owners.front())) {
      min_gap =
          std::min(min_gap, system.energies[states.first] - system.energies[states.first - 1]);
    }
  }
  const double error = system.sector.rounding_error;
  return error / std::max(min_gap, get_cluster_gap(error));
}

MatrixXcd SubspaceSearch::apply_probe(const MatrixXcd& coefficients) {
  // A product with one column costs about as much as with 16, so many small subspaces are cheaper
  // with the whole matrix.
  const std::int64_t dimension = eigenbasis_.get_dimension();
  if (++application_count_ == 64 + dimension / 16) {
    probe_matrix_.resize(dimension, dimension);
    for (std::int64_t first = 0; first < dimension; first += kMaxColumns) {
      const std::int64_t count = std::min(kMaxColumns, dimension - first);
      probe_matrix_.middleCols(first, count) = eigenbasis_.compute_probe_columns(
          probe_, std::vector(std::from_range, std::views::iota(first, first + count)));
    }
  }
  if (probe_matrix_.size() == 0) return eigenbasis_.apply_probe(probe_, coefficients);
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < dimension; ++row) {
    if (!coefficients.row(row).isZero(0)) rows.push_back(row);
  }
  return probe_matrix_(Eigen::all, rows) * coefficients(rows, Eigen::all);
}

// Takes the cluster with the fewest unassigned directions, and among those the most central one. An
// eigenspace of a generic element of the algebra of H and V is one direction in each of some
// equivalent subspaces.
void SubspaceSearch::choose_start_vectors() {
  const std::int64_t dimension = eigenbasis_.get_dimension();
  const auto get_rank = [&](const Cluster& cluster) {
    return std::tuple(cluster.count_unassigned() == 0, cluster.count_unassigned(),
                      std::abs(cluster.states.first - dimension / 2));
  };
  start_cluster_ = std::ranges::min_element(clusters_, {}, get_rank) - clusters_.begin();
  const Cluster& cluster = clusters_[start_cluster_];
  const IndexRange states = cluster.states;
  MatrixXcd identity = MatrixXcd::Identity(states.size(), states.size());
  orthogonalize(identity, cluster.assigned);
  const MatrixXcd space = find_directions(identity, cluster.count_unassigned(), 0).first;
  start_spaces_ = {space};
  if (space.cols() == 1) return;

  MatrixXcd vectors = MatrixXcd::Zero(dimension, states.size());
  vectors.middleRows(states.first, states.size()).setIdentity();
  const MatrixXcd images = apply_probe(vectors) / probe_norm_;
  const MatrixXcd weights = make_random_matrix(std::ssize(clusters_), 2, 1);
  MatrixXcd left = images;
  MatrixXcd right = images;
  for (std::int64_t index = 0; index < std::ssize(clusters_); ++index) {
    const IndexRange rows = clusters_[index].states;
    left.middleRows(rows.first, rows.size()) *= weights(index, 0);
    right.middleRows(rows.first, rows.size()) *= weights(index, 1);
  }
  MatrixXcd generic = left.adjoint() * apply_probe(right) / probe_norm_ + left.adjoint() * images +
                      images.middleRows(states.first, states.size());
  generic /= std::max(1.0, generic.cwiseAbs().maxCoeff());
  // The anti-Hermitian part separates complex conjugate subspaces, and comes last so that the
  // vectors stay real where they can.
  for (const MatrixXcd& hermitian : {MatrixXcd(generic + generic.adjoint()),
                                     MatrixXcd(Complex(0, 1) * (generic - generic.adjoint()))}) {
    for (const MatrixXcd& coarse : std::exchange(start_spaces_, {})) {
      start_spaces_.append_range(split_space(coarse, hermitian, eigenbasis_));
    }
  }
}

void SubspaceSearch::assign_directions(Cluster& cluster, const MatrixXcd& directions) {
  if (cluster.states.size() > 1) {
    cluster.assigned.conservativeResize(cluster.states.size(),
                                        cluster.assigned.cols() + directions.cols());
    cluster.assigned.rightCols(directions.cols()) = directions;
  }
  cluster.owners.insert(cluster.owners.end(), directions.cols(),
                        static_cast<int>(dimensions_.size()) - 1);
  dimensions_.back() += directions.cols();
  unassigned_count_ -= directions.cols();
}

// Returns random unit vectors in the current subspace.
MatrixXcd SubspaceSearch::combine_members(std::int64_t column_count) const {
  const int current = static_cast<int>(dimensions_.size()) - 1;
  const MatrixXcd weights =
      make_random_matrix(dimensions_.back(), column_count, application_count_ + 2);
  MatrixXcd combinations = MatrixXcd::Zero(eigenbasis_.get_dimension(), column_count);
  std::int64_t row = 0;
  for (const auto& [states, assigned, owners] : clusters_) {
    const auto count = std::ranges::count(owners, current);
    if (count == 0) continue;
    if (states.size() == 1) {
      combinations.row(states.first) = weights.row(row);
    } else {
      combinations.middleRows(states.first, states.size()) =
          assigned.rightCols(count) * weights.middleRows(row, count);
    }
    row += count;
  }
  combinations.colwise().normalize();
  return combinations;
}

// Returns the images under V and, scaled to the same threshold, under H, within the unassigned part
// of a cluster of several states.
MatrixXcd SubspaceSearch::get_unassigned_component(const Cluster& cluster,
                                                   const MatrixXcd& combinations,
                                                   const MatrixXcd& images) const {
  const Eigensystem& system = eigenbasis_.get_system();
  const IndexRange states = cluster.states;
  const Eigen::Map<const Eigen::ArrayXd> energies(&system.energies[states.first], states.size());
  const double width = energies[states.size() - 1] - energies[0];
  MatrixXcd vectors(states.size(), images.cols() * (width > 0 ? 2 : 1));
  vectors.leftCols(images.cols()) = images.middleRows(states.first, states.size());
  if (width > 0) {
    const double noise = system.sector.rounding_error + width * threshold_ / probe_norm_;
    vectors.rightCols(images.cols()) =
        ((energies - energies[0]) * (threshold_ / noise)).matrix().asDiagonal() *
        combinations.middleRows(states.first, states.size());
  }
  orthogonalize(vectors, cluster.assigned);
  return vectors;
}

// Adds the directions that the images reach to the current subspace. Returns the largest number
// that a cluster with further unassigned directions gained; -1 if the subspace is closed.
std::int64_t SubspaceSearch::absorb_images(const MatrixXcd& combinations, const MatrixXcd& images) {
  const MatrixXcd one = MatrixXcd::Ones(1, 1);
  std::vector<std::pair<Cluster*, MatrixXcd>> components;
  double max_amplitude = 0;
  double squared_norm = 0;
  for (Cluster& cluster : clusters_) {
    if (cluster.count_unassigned() == 0) continue;
    double amplitude = 0;
    if (cluster.states.size() == 1) {
      amplitude = std::sqrt(images.row(cluster.states.first).cwiseAbs2().maxCoeff());
      if (amplitude > threshold_) assign_directions(cluster, one);
    } else {
      const MatrixXcd& component =
          components.emplace_back(&cluster, get_unassigned_component(cluster, combinations, images))
              .second;
      amplitude = component.colwise().norm().maxCoeff();
    }
    max_amplitude = std::max(max_amplitude, amplitude);
    squared_norm += amplitude * amplitude;
  }
  if (max_amplitude <= threshold_) {
    leakage_ = std::max(leakage_, std::sqrt(squared_norm));
    return -1;
  }
  std::int64_t max_gain = 0;
  for (auto& [cluster, component] : components) {
    const auto [directions, amplitudes] =
        find_directions(std::move(component), cluster->count_unassigned(), threshold_);
    std::int64_t count = directions.cols();
    if (count < cluster->count_unassigned()) {
      count = std::ranges::count_if(
          amplitudes, [&](double value) { return value >= kMinRelativeAmplitude * max_amplitude; });
      max_gain = std::max(max_gain, count);
    }
    MatrixXcd accepted = directions.leftCols(count);
    orthogonalize(accepted, cluster->assigned);
    if (count > 0) assign_directions(*cluster, accepted);
  }
  return max_gain;
}

void SubspaceSearch::find_next_subspace() {
  MatrixXcd start;
  while (start.size() == 0) {
    if (start_spaces_.empty()) choose_start_vectors();
    const Cluster& cluster = clusters_[start_cluster_];
    MatrixXcd space = start_spaces_.back();
    orthogonalize(space, cluster.assigned);
    if (cluster.count_unassigned() == 0 || space.squaredNorm() < 0.5) {
      start_spaces_.pop_back();
      continue;
    }
    // Among equivalent copies, a fixed vector of the sector's basis decides, so that the choice
    // does not depend on the solver.
    start = space;
    if (space.cols() > 1) {
      const MatrixXcd reference =
          make_random_matrix(eigenbasis_.get_system().vectors.length, 1, dimensions_.size());
      start = space * (space.adjoint() * eigenbasis_.project(cluster.states, reference));
      orthogonalize(start, cluster.assigned);
    }
    start.normalize();
  }
  dimensions_.emplace_back();
  assign_directions(clusters_[start_cluster_], start);
  for (std::int64_t column_count = 1; unassigned_count_ > 0;) {
    const MatrixXcd combinations = combine_members(column_count);
    const std::int64_t max_gain = absorb_images(combinations, apply_probe(combinations));
    if (max_gain < 0) break;
    if (max_gain >= column_count) column_count = std::min(3 * column_count, kMaxColumns);
  }
}

bool SubspaceSearch::is_irreducible() {
  if (dimensions_.empty()) find_next_subspace();
  return dimensions_.front() == eigenbasis_.get_dimension();
}

std::optional<std::vector<Subspace>> SubspaceSearch::decompose() {
  while (unassigned_count_ > 0) find_next_subspace();
  const double max_leakage = (estimate_mixing(true) + 10 * kMinThreshold) * probe_norm_;
  if (leakage_ > max_leakage || leakage_ > kMaxLeakageOverCommutator * commutator_) return {};
  std::vector<Subspace> subspaces(dimensions_.size());
  for (const auto& [states, assigned, owners] : clusters_) {
    for (std::int64_t first = 0, count = 0; first < states.size(); first += count) {
      count = std::ranges::count(owners, owners[first]);
      subspaces[owners[first]].parts.push_back(
          {states, count == states.size() ? MatrixXcd::Identity(count, count)
                                          : MatrixXcd(assigned.middleCols(first, count))});
    }
  }
  return subspaces;
}

Eigensystem extract_subspace(const Eigenbasis& eigenbasis, const Subspace& subspace,
                             Algebra& algebra) {
  const Eigensystem& whole = eigenbasis.get_system();
  std::int64_t dimension = 0;
  Eigensystem system{.vectors = {nullptr, whole.vectors.length, whole.vectors.complex}};
  for (const Subspace::Part& part : subspace.parts) {
    dimension += part.coefficients.cols();
    system.vectors.complex = system.vectors.complex || !has_real_entries(part.coefficients);
  }
  const std::int64_t vector_bytes = whole.vectors.length * system.vectors.get_type().bytes();
  system.vectors.data = algebra.allocate(dimension * vector_bytes);
  for (const auto& [states, coefficients] : subspace.parts) {
    const Eigen::Map<const Eigen::ArrayXd> energies(&whole.energies[states.first], states.size());
    MatrixXcd rotation =
        coefficients.adjoint() * (energies - energies[0]).matrix().asDiagonal() * coefficients;
    std::byte* const target = system.vectors.get_vector(std::ssize(system.energies));
    for (const double value : eigenbasis.diagonalize(rotation)) {
      system.energies.push_back(energies[0] + value);
    }
    const MatrixXcd vectors = eigenbasis.expand(states, coefficients * rotation);
    if (system.vectors.complex) {
      algebra.upload(target, vectors.data(), vectors.cols() * vector_bytes);
    } else {
      algebra.upload(target, Eigen::MatrixXd(vectors.real()).data(), vectors.cols() * vector_bytes);
    }
  }
  system.sector = describe_spectrum(system.energies, whole.sector.rounding_error);
  return system;
}

}  // namespace ethmeasure
