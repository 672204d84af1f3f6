#include "analysis/lambda1/witness_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

#include "analysis/lambda1/lanczos.hpp"

namespace ethmeasure::lambda1 {
namespace {

constexpr int kCandidateCount = 4;
// A witness that reaches this fraction of an upper bound is not improved.
constexpr double kSufficientFraction = 0.85;
constexpr int kLanczosSteps = 30;
constexpr int kUpdateCount = 20;
// Update k aims at a half-range that is lower than the best by this fraction over sqrt(k).
constexpr double kTargetReduction = 0.15;
constexpr double kMomentum = 0.5;

// The Ritz values beyond a level on either side of their center.
struct Excess {
  std::vector<std::int64_t> indices;
  // In proportion to the excess. Those of each side add up to +1 or -1, so that they give a
  // traceless gradient.
  std::vector<double> weights;
  double weighted_sum = 0;

  Excess(const std::vector<double>& values, double level) {
    const double center = (values.front() + values.back()) / 2;
    std::array<double, 2> side_sums{};
    for (const auto [index, value] : std::views::enumerate(values)) {
      if (std::abs(value - center) <= level) continue;
      indices.push_back(index);
      weights.push_back(value - center - std::copysign(level, value - center));
      side_sums[value > center ? 1 : 0] += std::abs(weights.back());
    }
    for (double& weight : weights) {
      const double excess = std::exchange(weight, weight / side_sums[weight > 0 ? 1 : 0]);
      weighted_sum += weight * excess;
    }
  }
};

// Minimizes half the range of the eigenvalues of A at fixed tr(A B), where B is the projection of
// an eigenstate's Delta. It starts from A = B.
class Search {
 public:
  Search(const Problem& problem, OperatorSpace& operators)
      : problem_(problem), operators_(operators), kernels_(operators.get_kernels()) {}

  Solution solve() {
    Solution solution;
    for (const Candidate& candidate : problem_.candidates) {
      solution.upper = std::max(solution.upper, candidate.upper);
    }
    const auto [candidate, estimate] = select_candidate();
    if (candidate == nullptr) return solution;
    set_target(*candidate);
    solution.witness = make_operator();
    double* const witness = solution.witness.data();
    combine(witness, {{1, target_.data()}});
    if (estimate < kSufficientFraction * solution.upper) optimize_witness(witness);
    combine(witness, {{1 / compute_half_range(operators_, witness), witness}});
    solution.lower = target_norm_ * operators_.compute_trace(witness, target_.data());
    solution.state = candidate->state;
    return solution;
  }

 private:
  [[nodiscard]] Array make_operator() const {
    return {*kernels_.algebra, operators_.get_operator_size()};
  }
  void combine(double* result, std::initializer_list<Combination::Term> terms) const {
    combine_arrays(kernels_, result, operators_.get_operator_size(), terms);
  }

  // Returns false if the candidate's deviation is negligible.
  bool set_target(const Candidate& candidate) {
    if (std::exchange(target_state_, candidate.state) == candidate.state) return true;
    operators_.set_deviation(target_.data(), candidate.state, candidate.shell);
    operators_.project(target_.data(), problem_.m);
    target_norm_ = std::sqrt(operators_.compute_trace(target_.data(), target_.data()));
    const double dimension = operators_.get_layout().get_basis().get_space().get_count();
    if (std::sqrt(dimension) * target_norm_ <= kNegligibleDeviation) return false;
    combine(target_.data(), {{1 / target_norm_, target_.data()}});
    return true;
  }

  // Returns the candidate whose B is the best witness, if any, and an estimate of its bound.
  std::pair<const Candidate*, double> select_candidate() {
    std::pair<const Candidate*, double> best = {nullptr, 0};
    operators_.draw_vector(start_.data(), 1);
    for (const Candidate& candidate : problem_.candidates | std::views::take(kCandidateCount)) {
      if (best.second >= kSufficientFraction * candidate.upper || !set_target(candidate)) continue;
      Lanczos lanczos(operators_, target_.data(), start_.data(), 3);
      lanczos.advance(kLanczosSteps);
      const std::vector<double> values = lanczos.compute_ritz_values();
      const double estimate = 2 * target_norm_ / (values.back() - values.front());
      if (estimate > best.second) best = {&candidate, estimate};
    }
    return best;
  }

  // A subgradient method with Polyak's step and momentum. `best` holds B at first.
  void optimize_witness(double* best) {
    const Array current = make_operator();
    const Array gradient = make_operator();
    const Array step = make_operator();
    combine(current.data(), {{1, best}});
    combine(step.data(), {});
    double best_half_range = std::numeric_limits<double>::infinity();
    for (int update = 1;; ++update) {
      problem_.progress(update / (kUpdateCount + 2.0));
      Lanczos lanczos(operators_, current.data(), start_.data(), kLanczosSteps + 1);
      lanczos.advance(kLanczosSteps);
      const std::vector<double> values = lanczos.compute_ritz_values();
      if (const double half_range = (values.back() - values.front()) / 2;
          half_range < best_half_range) {
        best_half_range = half_range;
        combine(best, {{1, current.data()}});
      }
      if (update > kUpdateCount) return;

      const Excess excess(values, best_half_range * (1 - kTargetReduction / std::sqrt(update)));
      const Array vectors = lanczos.compute_ritz_vectors(excess.indices);
      operators_.set_outer_products(gradient.data(), vectors.data(), excess.weights);
      operators_.project(gradient.data(), problem_.m);
      const double along_target = operators_.compute_trace(gradient.data(), target_.data());
      const double squared_norm =
          operators_.compute_trace(gradient.data(), gradient.data()) - along_target * along_target;
      if (squared_norm <= 1e-10 * along_target * along_target) return;  // no direction is left
      const double length = excess.weighted_sum / squared_norm;
      combine(step.data(), {{kMomentum, step.data()},
                            {-length, gradient.data()},
                            {length * along_target, target_.data()}});
      combine(current.data(), {{1, current.data()}, {1, step.data()}});
      restart_from(vectors, std::ssize(excess.indices), update + 1);
    }
  }

  // Sets the start vector to a random one plus the first and the last of `count` vectors.
  void restart_from(const Array& vectors, std::int64_t count, std::uint64_t seed) const {
    const std::int64_t size = operators_.get_vector_size();
    double* const start = start_.data();
    operators_.draw_vector(start, seed);
    const double norm = std::sqrt(compute_dot_product(kernels_, start, start, size));
    combine_arrays(
        kernels_, start, size,
        {{1 / norm, start}, {1, vectors.data()}, {1, vectors.data() + (count - 1) * size}});
  }

  const Problem& problem_;
  OperatorSpace& operators_;
  const KernelSet& kernels_;
  Array target_ = make_operator();  // B, normalized
  double target_norm_ = 0;
  std::int64_t target_state_ = -1;
  Array start_{*kernels_.algebra, operators_.get_vector_size()};
};

}  // namespace

Solution search_witness(const Problem& problem, OperatorSpace& operators) {
  return Search(problem, operators).solve();
}

}  // namespace ethmeasure::lambda1
