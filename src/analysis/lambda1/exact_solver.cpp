#include "analysis/lambda1/exact_solver.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ethmeasure::lambda1 {
namespace {

constexpr double kRelaxation = 1.8;
constexpr int kIterationsPerCheck = 5;
// An eigenstate stalls if this many iterations do not shrink its gap by kStallFactor.
constexpr int kStallIterations = 500;
constexpr double kStallFactor = 0.9;

// Returns the step size tau, for a B whose r.m.s. eigenvalue is `scale`. About 15 / D takes the
// fewest iterations, in chaotic and in localized chains.
double choose_step_size(double scale, double space_dimension) {
  return std::clamp(15 / space_dimension, 2 * scale, 10 * scale);
}

// The Douglas-Rachford iteration for min |X|_1 subject to P X = B, where P projects onto up to m
// bodies and B = P Delta. Each slot holds one eigenstate, in units in which its tau is 1.
class Iteration {
 public:
  Iteration(const Problem& problem, OperatorSpace& operators, const BlockSpace& blocks,
            double tolerance, double known_lower)
      : problem_(problem),
        operators_(operators),
        blocks_(blocks),
        tolerance_(tolerance),
        root_dimension_(std::sqrt(operators.get_layout().get_basis().get_space().get_count())),
        pending_(problem.candidates),
        solution_{.lower = known_lower} {}

  Solution solve() && {
    while (fill_slots()) {
      for (int iteration = 1; iteration <= kIterationsPerCheck; ++iteration) {
        run_iteration(iteration == kIterationsPerCheck);
        report_progress();
      }
      for (Slot& slot : slots_) detect_stall(slot);
      remove_finished_slots();
    }
    if (solution_.state >= 0) operators_.project(solution_.witness.data(), problem_.m);
    return std::move(solution_);
  }

 private:
  struct Slot {
    Candidate candidate;  // with the best upper bound so far
    double tau = 0;
    int age = 0;  // in iterations
    double previous_gap = 0;
    double half_range = 1;  // of the last witness whose eigenvalues were computed
    bool stalled = false;
  };

  [[nodiscard]] IndexRange get_active() const { return {0, std::ssize(slots_)}; }
  [[nodiscard]] bool is_finished(const Candidate& candidate) const {
    return is_within_tolerance(solution_.lower, candidate.upper, tolerance_);
  }
  void record_upper_bound(const Candidate& candidate) {
    solution_.upper = std::max(solution_.upper, candidate.upper);
  }

  void report_progress() {
    step_count_ += static_cast<double>(slots_.size());
    const double remaining_steps =
        estimate_step_count(static_cast<double>(pending_.size() + slots_.size()), tolerance_);
    problem_.progress(step_count_ / (step_count_ + remaining_steps));
  }

  // Returns whether any slot is in use.
  bool fill_slots() {
    while (!pending_.empty() && std::ssize(slots_) < blocks_.get_capacity()) {
      const std::int64_t first = std::ssize(slots_);
      for (; !pending_.empty() && std::ssize(slots_) < blocks_.get_capacity();
           pending_ = pending_.subspan(1)) {
        add_slot(pending_.front());
      }
      if (std::ssize(slots_) > first) start_slots({first, std::ssize(slots_)});
      remove_finished_slots();
    }
    return !slots_.empty();
  }

  void add_slot(Candidate candidate) {
    if (is_finished(candidate)) return record_upper_bound(candidate);
    const Array rows(*operators_.get_kernels().algebra, operators_.get_operator_size());
    operators_.set_deviation(rows.data(), candidate.state, candidate.shell);
    operators_.project(rows.data(), problem_.m);
    const double norm = std::sqrt(operators_.compute_trace(rows.data(), rows.data()));
    candidate.upper = std::min(candidate.upper, root_dimension_ * norm);
    if (is_finished(candidate)) return record_upper_bound(candidate);
    const IndexRange slot{std::ssize(slots_), std::ssize(slots_) + 1};
    slots_.push_back({candidate,
                      choose_step_size(norm / root_dimension_, root_dimension_ * root_dimension_),
                      0, candidate.upper});
    blocks_.convert_from_rows(rows.data(), b_.data(), slot);
    blocks_.combine(b_.data(), {{1 / slots_.back().tau, b_.data()}}, slot);
  }

  // B itself is both a witness and an X.
  void start_slots(IndexRange added) {
    blocks_.combine(work_.data(), {{1, b_.data()}}, added);
    const std::vector<SpectrumNorms> norms = blocks_.compute_norms(work_.data(), added);
    const std::vector<double> squares = blocks_.compute_traces(b_.data(), b_.data(), added);
    for (std::int64_t index = added.first; index < added.last; ++index) {
      const SpectrumNorms& own = norms[index - added.first];
      tighten_upper_bound(slots_[index], own.trace_norm);
      offer_witness(index, b_, squares[index - added.first], own.get_half_range());
      blocks_.combine(z_.data(), {{2 + 1 / own.get_half_range(), b_.data()}}, {index, index + 1});
    }
    blocks_.combine(projected_z_.data(), {{1, z_.data()}}, added);
  }

  static void tighten_upper_bound(Slot& slot, double trace_norm) {
    slot.candidate.upper = std::min(slot.candidate.upper, slot.tau * trace_norm);
  }

  // `trace` is that of the witness times B.
  void offer_witness(std::int64_t index, const Array& witness, double trace, double half_range) {
    const double lower = slots_[index].tau * trace / half_range;
    if (!(lower > solution_.lower)) return;
    const KernelSet& kernels = operators_.get_kernels();
    const std::int64_t size = operators_.get_operator_size();
    if (solution_.state < 0) solution_.witness = Array(*kernels.algebra, size);
    double* const rows = solution_.witness.data();
    blocks_.convert_to_rows(witness.data(), rows, {index, index + 1});
    combine_arrays(kernels, rows, size, {{1 / half_range, rows}});
    solution_.lower = lower;
    solution_.state = slots_[index].candidate.state;
  }

  void run_iteration(bool check) {
    const IndexRange active = get_active();
    blocks_.combine(work_.data(), {{1, z_.data()}}, active);
    blocks_.shrink_eigenvalues(work_.data(), y_.data(), active);
    blocks_.project(y_.data(), projected_y_.data(), problem_.m, active);
    const double r = kRelaxation;
    blocks_.combine(z_.data(),
                    {{1 - r, z_.data()},
                     {r, y_.data()},
                     {-2 * r, projected_y_.data()},
                     {r, projected_z_.data()},
                     {r, b_.data()}},
                    active);
    if (check) check_bounds();
    blocks_.combine(projected_z_.data(),
                    {{1, projected_z_.data()}, {r, b_.data()}, {-r, projected_y_.data()}}, active);
  }

  // The bounds come from the witness P (Z - Y) and from X = Y - P Y + B. Overwrites Y.
  void check_bounds() {
    const IndexRange active = get_active();
    blocks_.combine(work_.data(), {{1, y_.data()}, {-1, projected_y_.data()}, {1, b_.data()}},
                    active);
    for (auto [slot, norms] :
         std::views::zip(slots_, blocks_.compute_norms(work_.data(), active))) {
      tighten_upper_bound(slot, norms.trace_norm);
    }
    const Array& witness = y_;
    blocks_.combine(witness.data(), {{1, projected_z_.data()}, {-1, projected_y_.data()}}, active);
    const std::vector<double> traces = blocks_.compute_traces(witness.data(), b_.data(), active);
    for (std::int64_t index = 0; index < active.last; ++index) {
      // The half-range tends to 1 from above. Its eigenvalues are computed if it could give a
      // better bound.
      Slot& slot = slots_[index];
      slot.half_range = 1 + 0.8 * (slot.half_range - 1);
      if (slot.tau * traces[index] <= slot.half_range * solution_.lower ||
          is_finished(slot.candidate))
        continue;
      blocks_.combine(work_.data(), {{1, witness.data()}}, {index, index + 1});
      slot.half_range =
          blocks_.compute_norms(work_.data(), {index, index + 1}).front().get_half_range();
      offer_witness(index, witness, traces[index], slot.half_range);
    }
  }

  void detect_stall(Slot& slot) const {
    slot.age += kIterationsPerCheck;
    if (slot.age % kStallIterations != 0) return;
    const double gap = slot.candidate.upper - solution_.lower;
    slot.stalled = gap > kStallFactor * std::exchange(slot.previous_gap, gap);
  }

  // The last slot takes the position of each.
  void remove_finished_slots() {
    for (std::int64_t index = std::ssize(slots_) - 1; index >= 0; --index) {
      if (!slots_[index].stalled && !is_finished(slots_[index].candidate)) continue;
      record_upper_bound(slots_[index].candidate);
      const std::int64_t shift = std::ssize(slots_) - 1 - index;
      for (double* const array : {b_.data(), z_.data(), projected_z_.data()}) {
        if (shift > 0) blocks_.combine(array, {{1, array}}, {index, index + 1}, shift);
      }
      slots_[index] = slots_.back();
      slots_.pop_back();
    }
  }

  const Problem& problem_;
  OperatorSpace& operators_;
  const BlockSpace& blocks_;
  double tolerance_;
  double root_dimension_;
  std::span<const Candidate> pending_;
  std::vector<Slot> slots_;
  double step_count_ = 0;  // of all eigenstates
  Solution solution_;
  Array b_ = blocks_.make_array();
  Array z_ = blocks_.make_array();
  Array projected_z_ = blocks_.make_array();
  Array y_ = blocks_.make_array();
  Array projected_y_ = blocks_.make_array();
  Array work_ = blocks_.make_array();
};

}  // namespace

double estimate_step_count(double state_count, double tolerance) {
  // At a tolerance of 0.01: for the worst eigenstates together, and for each other one.
  constexpr double kConvergingSteps = 200;
  constexpr double kDroppingSteps = 15;
  const double ratio = 0.01 / std::max(tolerance, 1e-4);
  return kConvergingSteps * ratio + kDroppingSteps * std::min(std::sqrt(ratio), 1.0) * state_count;
}

Solution solve_exactly(const Problem& problem, OperatorSpace& operators, const BlockSpace& blocks,
                       double tolerance, double known_lower) {
  return Iteration(problem, operators, blocks, tolerance, known_lower).solve();
}

}  // namespace ethmeasure::lambda1
