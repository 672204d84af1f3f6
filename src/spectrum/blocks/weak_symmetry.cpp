#include "spectrum/blocks/weak_symmetry.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "spectrum/gap_ratio.hpp"

namespace ethmeasure {
namespace {

constexpr double kBulkFraction = 0.5;
constexpr std::int64_t kMinMembers = 20;
// The mean gap ratio of mixed sectors is below the first, and that of a chaotic one above the
// second.
constexpr double kMaxMixedGapRatio = 0.52;
constexpr double kMinChaoticGapRatio = 0.45;
constexpr std::int64_t kStartCount = 3;
constexpr std::array<std::int64_t, 2> kSourceCounts = {5, 15};
constexpr std::int64_t kMedianCount = 9;
// Weights, relative to the typical one of a member.
constexpr double kMinMemberWeight = 0.02;
constexpr double kMaxOutsideWeight = 1e-2;
constexpr double kMaxMeanOverMedian = 6;  // 2.2 for the squares of real Gaussian numbers

double find_quantile(std::vector<double> values, double fraction) {
  const auto position = values.begin() + std::lround(fraction * (std::ssize(values) - 1));
  std::ranges::nth_element(values, position);
  return *position;
}

// The states of the bulk, divided by their weights in the probe's images.
struct Partition {
  Partition(const Eigen::VectorXd& weights, IndexRange bulk) {
    const std::vector<double> values(weights.begin() + bulk.first, weights.begin() + bulk.last);
    const double typical = find_quantile(values, 1 - 0.5 * kMinMembers / std::ssize(values));
    for (std::int64_t state = bulk.first; state < bulk.last; ++state) {
      const bool is_member = weights[state] > kMinMemberWeight * typical;
      (is_member ? member_weights : other_weights).push_back(weights[state]);
      if (is_member) members.push_back(state);
    }
  }

  std::vector<std::int64_t> members;
  std::vector<double> member_weights;
  std::vector<double> other_weights;
};

// Returns the weights of the image that spreads over the most states, among those of a few central
// eigenstates; nothing if that is too few for a chaotic set.
std::optional<Eigen::VectorXd> find_start_weights(const Eigenbasis& eigenbasis, const Probe& probe,
                                                  IndexRange bulk) {
  const std::int64_t first = eigenbasis.get_dimension() / 2;
  Eigen::MatrixXd weights =
      eigenbasis
          .compute_probe_columns(
              probe, std::vector(std::from_range, std::views::iota(first, first + kStartCount)))
          .cwiseAbs2();
  weights.middleRows(first, kStartCount).diagonal().setZero();
  const Eigen::ArrayXXd in_bulk = weights.middleRows(bulk.first, bulk.size());
  const Eigen::ArrayXd participation =
      in_bulk.colwise().sum().square() /
      in_bulk.square().colwise().sum().max(std::numeric_limits<double>::min());
  Eigen::Index best = 0;
  // Gaussian amplitudes on n states have the participation number n / 3.
  if (participation.maxCoeff(&best) < std::max(0.3 * kMinMembers, 0.01 * bulk.size())) return {};
  return weights.col(best);
}

// The squared off-diagonal probe elements between all states and some members, the sources.
class SourceWeights {
 public:
  SourceWeights(const Eigenbasis& eigenbasis, const Probe& probe,
                const std::vector<std::int64_t>& members, std::int64_t source_count) {
    for (std::int64_t column = 0; column < source_count; ++column) {
      sources_.push_back(members[(2 * column + 1) * std::ssize(members) / (2 * source_count)]);
    }
    weights_ = eigenbasis.compute_probe_columns(probe, sources_).cwiseAbs2();
    for (std::int64_t column = 0; column < source_count; ++column) {
      weights_(sources_[column], column) = 0;
    }
  }

  // Returns each state's median over the sources nearest in energy. A mean would be dominated by
  // the few members that mix resonantly with other states.
  [[nodiscard]] Eigen::VectorXd find_medians() const {
    const std::int64_t count = std::min(kMedianCount, weights_.cols());
    Eigen::VectorXd medians(weights_.rows());
    for (std::int64_t state = 0; state < weights_.rows(); ++state) {
      const std::int64_t nearest = std::ranges::lower_bound(sources_, state) - sources_.begin();
      const Eigen::RowVectorXd row = weights_.row(state).segment(
          std::clamp<std::int64_t>(nearest - count / 2, 0, weights_.cols() - count), count);
      medians[state] = find_quantile({row.begin(), row.end()}, 0.5);
    }
    return medians;
  }

  // Whether the elements among these states are about Gaussian, unlike those of localized states.
  [[nodiscard]] bool are_gaussian(const std::vector<std::int64_t>& states) const {
    const Eigen::VectorXd values = weights_(states, Eigen::all).reshaped();
    return values.mean() < kMaxMeanOverMedian * find_quantile({values.begin(), values.end()}, 0.5);
  }

 private:
  std::vector<std::int64_t> sources_;
  Eigen::MatrixXd weights_;
};

// Whether members and other levels alternate at least half as often as in a random order. Separate
// bands of energy do not distort the level statistics.
bool are_interleaved(const std::vector<std::int64_t>& members, IndexRange bulk) {
  const auto run_count = std::ranges::distance(
      members | std::views::chunk_by(
                    [](std::int64_t left, std::int64_t right) { return right == left + 1; }));
  return 2 * run_count * bulk.size() > std::ssize(members) * (bulk.size() - std::ssize(members));
}

}  // namespace

bool may_have_weak_symmetry(const std::vector<double>& energies) {
  const IndexRange bulk = get_bulk_levels(std::ssize(energies), kBulkFraction);
  return bulk.size() >= 2 * kMinMembers &&
         !(compute_mean_gap_ratio(energies, bulk) > kMaxMixedGapRatio);
}

std::optional<double> find_weak_symmetry(const Eigenbasis& eigenbasis, const Probe& probe) {
  const std::vector<double>& energies = eigenbasis.get_system().energies;
  if (!may_have_weak_symmetry(energies)) return {};
  const IndexRange bulk = get_bulk_levels(std::ssize(energies), kBulkFraction);
  const std::optional<Eigen::VectorXd> start_weights = find_start_weights(eigenbasis, probe, bulk);
  if (!start_weights) return {};

  // In a chaotic set a few sources reach every member, so more of them must change little.
  Partition partition(*start_weights, bulk);
  if (partition.members.empty()) return {};
  double mixing = 0;
  for (const std::int64_t source_count : kSourceCounts) {
    const std::size_t previous_count = partition.members.size();
    const SourceWeights weights(eigenbasis, probe, partition.members, source_count);
    partition = Partition(weights.find_medians(), bulk);
    if (std::ssize(partition.members) < kMinMembers ||
        std::ssize(partition.other_weights) < bulk.size() / 20 ||
        !are_interleaved(partition.members, bulk) || !weights.are_gaussian(partition.members) ||
        (source_count == kSourceCounts.back() && partition.members.size() > 1.2 * previous_count)) {
      return {};
    }
    mixing =
        find_quantile(partition.other_weights, 0.5) / find_quantile(partition.member_weights, 0.5);
    if (mixing > kMaxOutsideWeight) return {};
  }
  std::vector<double> levels;
  levels.reserve(partition.members.size());
  for (const std::int64_t state : partition.members) levels.push_back(energies[state]);
  if (!(compute_mean_gap_ratio(levels, {0, std::ssize(levels)}) > kMinChaoticGapRatio)) {
    return {};
  }
  // To first order, a perturbation of r.m.s. size p has elements p / sqrt(d), which mix a state
  // with its neighbors by about 6 times their ratio to the level spacing.
  const Eigen::Map<const Eigen::ArrayXd> all(energies.data(), std::ssize(energies));
  const double deviation = std::sqrt((all - all.mean()).square().mean());
  const double spacing = (levels.back() - levels.front()) / (std::ssize(levels) - 1);
  return std::sqrt(mixing * std::ssize(energies)) * spacing / (6 * deviation);
}

}  // namespace ethmeasure
