#include "analysis/lambda1/plan.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lambda1/exact_solver.hpp"
#include "analysis/lambda1/one_spin.hpp"
#include "analysis/lambda1/witness_search.hpp"
#include "basis/symmetry_group.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::lambda1 {
namespace {

constexpr double kFlopsPerSubset = 5e12;
constexpr double kMaxSubsetCount = 256;
// Above this fraction of nonzero elements, GEMM is faster than a sparse product.
constexpr double kMaxSparseFraction = 0.15;

}  // namespace

Plan::Plan(const RunSpec& spec, const Sector& basis)
    : sector_(basis.get_spec()),
      mode_(get_mode(spec)),
      m_max_(get_m_max(spec)),
      measure_(plan_measure(basis, m_max_)),
      line_counts_(count_lines(sector_, m_max_)) {
  HilbertSpace space = sector_.hilbert_space;
  space.constraint = Constraint::kNone;
  const std::vector<SymmetryOperation> generators = select_generators(sector_);
  order_ = SymmetryGroup(space.lattice, generators).get_order();
  const bool flips = std::ranges::any_of(generators, &SymmetryOperation::flip);
  const int shift_count = space.lattice.site_count / get_unit_cell(sector_);
  // `order` is that of the subgroup that keeps the class's charges.
  const auto add_class = [&](double dimension, double order) {
    // Each mirror keeps about the root of the number of states, and most translations far fewer.
    const double fixed_count =
        (space.has_spins() ? (space.local_space.get_dimension() + 1) / 2.0 : 1.5) *
        std::sqrt(dimension);
    const double columns = std::min(
        dimension + std::max(order - shift_count + 1, 0.0) * fixed_count, order_ * dimension);
    const double states = dimension * order / order_;  // of one charge
    column_count_ += columns;
    dense_position_count_ += columns * columns / order_;
    block_element_count_ += 1.1 * states * states / order;
    block_cube_sum_ +=
        states * states * states / order / std::min<double>(order, space.lattice.site_count);
  };
  const int max_charge = space.get_max_occupation();
  if (!sector_.charges[kOccupation] || !space.has_spins()) {
    add_class(space.get_dimension(), order_);
  } else {
    for (int charge = 0; charge <= (flips ? max_charge / 2 : max_charge); ++charge) {
      const int charge_count = flips && 2 * charge < max_charge ? 2 : 1;
      add_class(charge_count * ProductSpace(space, {charge}).get_count(), order_ / charge_count);
    }
  }

  // The units may not depend on the block, so the dimension of the basis sets only their costs.
  const double window_fraction = estimate_central_fraction(spec.shells.window_width);
  if (mode_ == Mode::kExact) {
    const double state_count = window_fraction * basis.get_product_space().get_count() / order_;
    subset_count_ = static_cast<std::int64_t>(
        std::clamp(estimate_flops(m_max_, state_count, kDefaultTolerance) / kFlopsPerSubset, 1.0,
                   std::clamp(state_count / kLeadingCount, 1.0, kMaxSubsetCount)));
  }
  const auto dimension = static_cast<double>(basis.get_dimension());
  const double window_states = std::ceil(window_fraction * dimension);
  const double unit_weight =
      (spec.shells.states == StateSelection::kAll ? dimension : window_states) *
      (spec.precision == Precision::kSingle ? 0.5 : 1);
  for (int m = 1; m <= m_max_; ++m) {
    unit_costs_.insert(unit_costs_.end(), subset_count_,
                       estimate_flops(m, window_states, get_tolerance(spec)) / unit_weight /
                           static_cast<double>(subset_count_));
  }
}

double Plan::count_line_values(int m) const {
  double count = 0;
  for (int bodies = 0; bodies <= m; ++bodies) {
    // A line that some element of the group keeps has fewer images.
    const double class_count =
        line_counts_[bodies] / (2 * order_) + 0.5 * std::sqrt(line_counts_[bodies]);
    count += class_count * ComplementSpace(sector_.hilbert_space, bodies).count_states();
  }
  return count;
}

double Plan::count_scratch_values(int m) const {
  double count = 0;
  for (int bodies = 0; bodies <= m; ++bodies) {
    count = std::max(count, (1 + line_counts_[bodies] / (2 * order_)) *
                                estimate_scratch_rows(sector_.hilbert_space, bodies));
  }
  return count;
}

double Plan::count_filter_elements(int m) const {
  double count = 0;
  for (int bodies = 0; bodies <= m; ++bodies)
    count += estimate_filter_elements(sector_.hilbert_space, bodies, m);
  return count;
}

double Plan::count_positions(int m) const {
  if (mode_ == Mode::kExact) return dense_position_count_;
  double elements = 0;
  for (int bodies = 0; bodies <= m; ++bodies) {
    elements +=
        line_counts_[bodies] * ComplementSpace(sector_.hilbert_space, bodies).count_states();
  }
  const double count =
      elements / order_ * std::pow(column_count_ / sector_.hilbert_space.get_dimension(), 2);
  return count > kMaxSparseFraction * dense_position_count_ ? dense_position_count_ : count;
}

bool Plan::is_dense(int m) const { return count_positions(m) == dense_position_count_; }

double Plan::estimate_flops(int m, double window_states, double tolerance) const {
  if (has_closed_form(sector_.hilbert_space, m)) return 1e3 * window_states * column_count_;
  const double table_flops = 2e4 * (count_line_values(m) + count_filter_elements(m));
  if (mode_ == Mode::kBounds) {
    return table_flops +
           kSearchProductCount * count_positions(m) * (is_dense(m) ? 8 : 24) * (order_ + 8);
  }
  const double iteration_flops = 40 * block_cube_sum_ + 8000 * block_element_count_;
  return table_flops + estimate_step_count(window_states, tolerance) * iteration_flops;
}

// The arrays of the iteration, and the temporary ones of a projection or of the eigensolver.
double Plan::estimate_slot_bytes(bool complex) const {
  const double temporary =
      std::max(2 * dense_position_count_,
               dense_position_count_ + count_line_values(m_max_) + count_scratch_values(m_max_));
  return static_cast<double>(ScalarType{complex}.bytes()) *
         (kIterationArrayCount * block_element_count_ + temporary);
}

Workspace Plan::estimate_own_workspace(bool complex, double shell_size) const {
  const int m = m_max_;
  if (has_closed_form(sector_.hilbert_space, m)) return {};
  const auto scalar_bytes = static_cast<double>(ScalarType{complex}.bytes());
  const double positions = count_positions(m);
  const double links = sizeof(Link) * (positions + count_line_values(m));
  const double columns = is_dense(m) ? 0 : 4 * positions;
  const double filters = 18 * count_filter_elements(m);
  const double width = std::min<double>(OperatorSpace::kMaxWidth, shell_size);
  const double vectors =
      mode_ == Mode::kBounds ? OperatorSpace::kMaxWidth + kSearchVectorCount : width;
  double bytes = links + columns + filters + scalar_bytes * vectors * column_count_;
  if (mode_ == Mode::kExact) {
    const double block_size = block_cube_sum_ / block_element_count_;
    bytes +=
        scalar_bytes * (positions + 8 * block_size * block_size) + estimate_slot_bytes(complex);
  } else {
    bytes += scalar_bytes *
             (kSearchOperatorCount * positions + count_line_values(m) + count_scratch_values(m));
  }
  return {bytes, bytes,
          columns + 2.5 * filters + std::max(links, scalar_bytes * positions) +
              8 * order_ * column_count_};
}

std::int64_t Plan::count_slots(bool complex, double workspace_bytes, bool gpu) const {
  const double spare_bytes = std::min<double>(
      workspace_bytes - estimate_own_workspace(complex, OperatorSpace::kMaxWidth).min_bytes,
      gpu ? 8 * kGiB : 64 * kMiB);
  return static_cast<std::int64_t>(
      std::clamp(1 + spare_bytes / estimate_slot_bytes(complex), 1.0, gpu ? 32.0 : 4.0));
}

Workspace Plan::estimate_workspace(ScalarType type, std::int64_t state_count,
                                   std::int64_t shell_size, bool gpu) const {
  const Workspace ranking =
      measure_->estimate_workspace({type.complex}, state_count, shell_size, gpu);
  Workspace own = estimate_own_workspace(type.complex, static_cast<double>(shell_size));
  if (mode_ == Mode::kExact && own.min_bytes > 0) {
    const std::int64_t slots =
        count_slots(type.complex, std::numeric_limits<double>::infinity(), gpu);
    own.preferred_bytes += static_cast<double>(slots - 1) * estimate_slot_bytes(type.complex);
  }
  return {std::max(own.min_bytes, ranking.min_bytes),
          std::max(own.preferred_bytes, ranking.preferred_bytes), own.host_bytes};
}

}  // namespace ethmeasure::lambda1
