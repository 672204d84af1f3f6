#include "analysis/eth_measure/spins/coefficient_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/sizes.hpp"

namespace ethmeasure::spins {
namespace {

constexpr std::int64_t kMinWidth = std::int64_t{kMaxOuterRows} * kMaxInnerStates;
constexpr std::int64_t kListBytes = 32 * kMiB;

// The sizes of one shell table and its fills.
struct TablePlan {
  TablePlan(const SpinSector& sector, ScalarType scalar, std::int64_t state_count,
            std::int64_t max_shell_size, bool gpu)
      : type(scalar),
        states(state_count),
        shell_size(max_shell_size),
        vector_bytes(get_expanded_bytes(sector.space, scalar)),
        min_fill(gpu ? 1 : kMaxVectorBytes / scalar.real_bytes()) {
    constexpr std::int64_t kMaxStates = 128;
    // A GPU needs some dozens of states to have enough blocks.
    const std::int64_t bytes = gpu ? std::clamp(32 * vector_bytes, 512 * kMiB, 4 * kGiB) : 8 * kMiB;
    const std::int64_t fitting_states = bytes / vector_bytes;
    fill = divide_up(std::clamp<std::int64_t>(std::min(fitting_states, states), 1, kMaxStates),
                     min_fill) *
           min_fill;
    // The largest task has a weight for each row and outer state, and an offset for each of those.
    const std::int64_t outer_states =
        vector_bytes / type.bytes() / sector.space.local_space.get_dimension() /
        std::max(1, kMaxInnerStates / sector.space.local_space.get_dimension() /
                        sector.space.local_space.get_dimension());
    const std::int64_t task_bytes = (kMaxOuterRows + 1) * 8 * outer_states + 16 * kMinWidth;
    fixed_bytes = std::ssize(sector.entries) * std::int64_t{sizeof(ExpansionEntry)} + task_bytes +
                  get_table_overhead_bytes(states, sector.m_max);
    // A wide table saves expanding the vectors again; the eigensolver needed as much memory.
    table_bytes = std::max(gpu ? kGiB : 128 * kMiB, 2 * states * states * type.bytes());
    list_bytes = gpu ? kListBytes : std::clamp(2 * vector_bytes, kListBytes / 8, kListBytes);
  }

  // Counts an element in each row of the table, and a pair in the lists.
  [[nodiscard]] std::int64_t get_column_bytes() const {
    return count_table_rows(states, shell_size, fill) * type.bytes() +
           2 * std::int64_t{sizeof(AddressPair)};
  }
  [[nodiscard]] std::int64_t get_bytes(std::int64_t width) const {
    return fixed_bytes + fill * vector_bytes + width * get_column_bytes();
  }
  // Includes the lists.
  [[nodiscard]] std::int64_t get_preferred_bytes(double outputs) const {
    const std::int64_t max_width = std::max(kMinWidth, table_bytes / get_column_bytes());
    const std::int64_t total_bytes =
        get_bytes(static_cast<std::int64_t>(std::min<double>(outputs + kMinWidth, max_width)));
    return total_bytes + std::min(total_bytes, list_bytes);
  }

  ScalarType type;
  std::int64_t states;
  std::int64_t shell_size;
  std::int64_t vector_bytes;
  std::int64_t min_fill;  // a CPU expands a state for each lane
  std::int64_t fill = 0;
  std::int64_t fixed_bytes = 0;
  std::int64_t table_bytes = 0;
  std::int64_t list_bytes = 0;
};

Buffer upload_reals(const std::vector<double>& values, Precision precision, Algebra& algebra) {
  if (precision == Precision::kDouble) return algebra.upload_copy(values);
  return algebra.upload_copy(std::vector<float>(values.begin(), values.end()));
}

std::vector<double> measure_lists(const CoefficientLists& lists, const SpinSector& sector,
                                  const Expander& expander, std::int64_t fill,
                                  const MeasureInput& input, const Progress& progress) {
  Algebra& algebra = *input.kernels.algebra;
  const Buffer blocks = algebra.upload_copy(lists.blocks);
  const Buffer tasks = algebra.upload_copy(lists.tasks);
  const Buffer pairs = algebra.upload_copy(lists.pairs);
  const Buffer offsets = algebra.upload_copy(lists.offsets);
  const Buffer weights = upload_reals(lists.weights, input.precision, algebra);
  const Buffer output_indices = algebra.upload_copy(lists.output_indices);
  const std::int64_t width = lists.width + lists.width % 2;
  const int components = get_working_type(input).components();
  FeatureLayout layout{input.precision, width * components, {}, fill};
  for (const auto [first, count] : lists.segments) {
    layout.segments.push_back({first * components, count * components});
  }
  const auto compute = [&](IndexRange range, std::byte* rows) {
    std::vector<std::int32_t> states(range.size());
    std::ranges::iota(states, range.first);
    input.kernels.spin->compute_coefficients(
        {.expansion = expander.get_expansion(states),
         .radix = sector.space.local_space.get_dimension(),
         .blocks = get_data<CoefficientBlock>(blocks),
         .block_count = std::ssize(lists.blocks),
         .many_row_blocks = lists.many_row_blocks,
         .tasks = get_data<CoefficientTask>(tasks),
         .pairs = get_data<AddressPair>(pairs),
         .offsets = get_data<std::uint32_t>(offsets),
         .weights = weights.get(),
         .output_indices = get_data<OutputIndex>(output_indices),
         .features = rows,
         .width = width});
  };
  return compute_segment_deviations(layout, compute, input.shells, input.kernels, progress);
}

}  // namespace

double estimate_coefficient_entry_cost(const HilbertSpace& space, int flipped, int m_max) {
  constexpr double kOneRowPass = 65;
  constexpr double kManyRowPass = 130;
  constexpr double kOutput = 280;
  const int unflipped = space.lattice.site_count - flipped;
  const TransformSplit split(space, flipped,
                             count_pairs(space.local_space.get_dimension(), flipped), m_max);
  const double pass = flipped == m_max || split.outer_sites == 0 ? kOneRowPass : kManyRowPass;
  return pass * static_cast<double>(split.passes) +
         kOutput * count_outputs(space.local_space.get_dimension(), unflipped, m_max - flipped) /
             std::pow(space.local_space.get_dimension(), unflipped);
}

Workspace estimate_coefficient_workspace(double outputs, const SpinSector& sector, ScalarType type,
                                         std::int64_t states, std::int64_t shell_size, bool gpu) {
  TablePlan plan(sector, type, states, shell_size, gpu);
  const std::int64_t preferred_bytes = plan.get_preferred_bytes(outputs);
  plan.fill = plan.min_fill;
  return {static_cast<double>(plan.get_bytes(kMinWidth)), static_cast<double>(preferred_bytes)};
}

std::vector<double> measure_by_coefficients(std::span<const MaskSlice> slices, double outputs,
                                            const SpinSector& sector, const MeasureInput& input) {
  std::vector<double> w(input.shells.measured.size() * sector.m_max);
  if (slices.empty() || get_max_shell_size(input.shells) < 2) return w;
  TablePlan plan(sector, get_working_type(input), get_shell_span(input.shells).size(),
                 get_max_shell_size(input.shells), input.kernels.spin->is_gpu());
  const bool is_memory_limited = input.workspace_bytes < plan.get_preferred_bytes(outputs);
  while (is_memory_limited && plan.fill > plan.min_fill &&
         2 * plan.get_bytes(kMinWidth) > input.workspace_bytes) {
    plan.fill = divide_up(plan.fill / 2, plan.min_fill) * plan.min_fill;
  }
  const std::int64_t spare_bytes = input.workspace_bytes - plan.get_bytes(kMinWidth);
  ListLimits limits{.bytes = std::min(spare_bytes / 2, plan.list_bytes)};
  limits.width =
      kMinWidth + std::min(spare_bytes - limits.bytes, plan.table_bytes) / plan.get_column_bytes();

  const Expander expander(sector, input, plan.fill);
  double done = 0;
  for_each_coefficient_lists(slices, sector, limits, [&](const CoefficientLists& lists) {
    const std::vector<double> contribution = measure_lists(
        lists, sector, expander, plan.fill, input,
        [&](double fraction) { input.progress(std::lerp(done, lists.fraction_done, fraction)); });
    std::ranges::transform(w, contribution, w.begin(), std::plus{});
    done = lists.fraction_done;
  });
  return w;
}

}  // namespace ethmeasure::spins
