#include "analysis/lambda1/body_projector.hpp"

#include <ranges>

#include "linalg/backend_array.hpp"

namespace ethmeasure::lambda1 {

BodyProjector::BodyProjector(const RowLayout& layout, const std::vector<std::vector<Line>>& lines,
                             bool complex, const KernelSet& kernels)
    : space_(layout.get_basis().get_sector().hilbert_space),
      kernels_(kernels),
      type_{complex},
      position_count_(layout.get_size()) {
  Algebra& algebra = *kernels.algebra;
  const LineLinks links = link_lines(layout, lines);
  to_rows_ = algebra.upload_copy(links.to_rows);
  to_lines_ = algebra.upload_copy(links.to_lines);
  for (const std::vector<Line>& group : lines) {
    const auto complement_count = static_cast<std::int64_t>(
        ComplementSpace(space_, static_cast<int>(groups_.size())).count_states());
    const std::int64_t first = groups_.empty() ? 0 : groups_.back().last_value;
    groups_.push_back(
        {first, first + complement_count * std::ssize(group), std::ssize(group),
         algebra.upload_copy(tabulate_moved_counts(space_, group, type_.components()))});
  }
}

void BodyProjector::prepare_filters(int m) {
  if (std::exchange(prepared_m_, m) == m) return;
  Algebra& algebra = *kernels_.algebra;
  for (const auto [body_count, group] : std::views::enumerate(groups_)) {
    group.tables.clear();
    group.filter = {};
    if (body_count > m || group.line_count == 0) continue;
    group.filter = make_line_filter(space_, static_cast<int>(body_count), m);
    for (const FilterStep& step : group.filter.steps) {
      group.tables.push_back(algebra.upload_copy(step.row_start));
      group.tables.push_back(algebra.upload_copy(step.columns));
      group.tables.push_back(algebra.upload_copy(step.weights));
      group.tables.push_back(algebra.upload_copy(step.boson_codes));
    }
  }
}

void BodyProjector::filter_lines(const Group& group, double* values, std::int64_t stride,
                                 std::int64_t batch) {
  const std::int64_t width = group.line_count * type_.components();
  const std::int64_t scratch_stride = group.filter.scratch_rows * width;
  const Array scratch(*kernels_.algebra, batch * scratch_stride);
  auto table = group.tables.begin();
  for (const FilterStep& step : group.filter.steps) {
    FilterProduct product =
        step.make_product(values + group.first_value * type_.components(), scratch.data(), width,
                          get_data<std::uint8_t>(group.moved_counts));
    product.matrix.row_start = get_data<std::int64_t>(table[0]);
    product.matrix.columns = get_data<std::int32_t>(table[1]);
    product.weights = get_data<double>(table[2]);
    if (product.boson_codes != nullptr) product.boson_codes = get_data<std::int32_t>(table[3]);
    table += 4;
    product.batch = batch;
    product.source_stride = step.source == FilterStep::kLines ? stride : scratch_stride;
    product.target_stride = step.target == FilterStep::kLines ? stride : scratch_stride;
    kernels_.lambda1->run(product);
  }
}

void BodyProjector::project(double* rows, int m, std::int64_t batch) {
  prepare_filters(m);
  const std::int64_t value_count = groups_.at(m).last_value;
  const Array values(*kernels_.algebra, batch * value_count * type_.components());
  const Numbers line_numbers(as_bytes(values.data()), type_.complex);
  const Numbers row_numbers(as_bytes(rows), type_.complex);
  kernels_.lambda1->run(Gather{row_numbers, line_numbers, get_data<Link>(to_rows_), value_count,
                               batch, position_count_, value_count});
  for (const Group& group : groups_) {
    if (group.filter.steps.empty()) continue;
    filter_lines(group, values.data(), value_count * type_.components(), batch);
  }
  kernels_.lambda1->run(Gather{line_numbers, row_numbers, get_data<Link>(to_lines_),
                               position_count_, batch, value_count, position_count_, value_count,
                               true});
}

}  // namespace ethmeasure::lambda1
