#include "analysis/lambda1/row_layout.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <ranges>

#include "core/parallel.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::lambda1 {
namespace {

// Calls visit(index, element) for each value of each line. One thread visits a whole line, in
// order.
template <class Visit>
void for_each_value(const OrbitBasis& basis, const std::vector<std::vector<Line>>& lines,
                    const Visit& visit) {
  constexpr std::int64_t kValuesPerBlock = 16384;
  std::int64_t offset = 0;
  for (const auto [body_count, group] : std::views::enumerate(lines)) {
    const std::vector<ProductState> complements =
        ComplementSpace(basis.get_sector().hilbert_space, static_cast<int>(body_count))
            .list_states();
    const std::int64_t line_count = std::ssize(group);
    for_each_block(line_count, divide_up(kValuesPerBlock, std::ssize(complements)),
                   [&](std::int64_t first, std::int64_t last) {
                     for (const auto [index, complement] : std::views::enumerate(complements)) {
                       for (std::int64_t line = first; line < last; ++line) {
                         visit(offset + index * line_count + line,
                               find_line_element(basis.get_space(), group[line], complement));
                       }
                     }
                   });
    offset += line_count * std::ssize(complements);
  }
}

// Calls visit(element, conjugate) for all elements of the rows that hold a line's value.
template <class Visit>
void for_each_copy(const OrbitBasis& basis, const LineElement& value, const Visit& visit) {
  basis.for_each_element(value.bra, value.ket, [&](const auto& element) { visit(element, false); });
  basis.for_each_element(value.ket, value.bra, [&](const auto& element) { visit(element, true); });
}

}  // namespace

RowLayout::RowLayout(const OrbitBasis& basis) : basis_(basis), row_start_{0} {
  for (const IndexRange orbits : basis.get_charge_classes()) {
    for (std::int64_t row = 0; row < orbits.size(); ++row) {
      row_start_.push_back(row_start_.back() + orbits.size() * basis.get_order());
      first_columns_.push_back(static_cast<std::int32_t>(orbits.first * basis.get_order()));
    }
  }
}

// A line that some symmetry keeps lists its elements several times.
RowLayout::RowLayout(const OrbitBasis& basis, const std::vector<std::vector<Line>>& lines)
    : basis_(basis), row_start_{0} {
  const auto for_each_element = [&](const auto& visit) {
    for_each_value(basis, lines, [&](std::int64_t, const LineElement& value) {
      for_each_copy(basis, value,
                    [&](const OrbitBasis::Element& element, bool) { visit(element); });
    });
  };
  std::vector<std::int64_t> starts(basis.get_orbit_count() + 1);
  for_each_element([&](const auto& element) { ++std::atomic_ref(starts[element.row]); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> listed(starts.back());
  for_each_element([&](const auto& element) {
    listed[--std::atomic_ref(starts[element.row])] = element.column;
  });

  std::vector<std::span<std::int32_t>> rows(basis.get_orbit_count());
  for_each_block(std::ssize(rows), 64, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t index = first; index < last; ++index) {
      const std::span row(listed.data() + starts[index], listed.data() + starts[index + 1]);
      std::ranges::sort(row);
      rows[index] = {row.begin(), std::ranges::unique(row).begin()};
    }
  });
  for (const auto row : rows) row_start_.push_back(row_start_.back() + std::ssize(row));
  columns_.reserve(get_size());
  for (const auto row : rows) columns_.append_range(row);
}

std::int64_t RowLayout::find_position(const OrbitBasis::Element& element) const {
  const IndexRange row{row_start_[element.row], row_start_[element.row + 1]};
  if (is_dense()) {
    const std::int64_t position = row.first + element.column - first_columns_[element.row];
    return row.contains(position) ? position : -1;
  }
  const auto last = columns_.begin() + row.last;
  const auto found = std::lower_bound(columns_.begin() + row.first, last, element.column);
  return found != last && *found == element.column ? found - columns_.begin() : -1;
}

// Different lines are in different classes, so no two threads write to one position.
LineLinks link_lines(const RowLayout& layout, const std::vector<std::vector<Line>>& lines) {
  const OrbitBasis& basis = layout.get_basis();
  double value_count = 0;
  for (const auto [body_count, group] : std::views::enumerate(lines)) {
    value_count += static_cast<double>(group.size()) *
                   ComplementSpace(basis.get_sector().hilbert_space, static_cast<int>(body_count))
                       .count_states();
  }
  LineLinks links{std::vector<Link>(static_cast<std::size_t>(value_count)),
                  std::vector<Link>(layout.get_size())};
  for_each_value(basis, lines, [&](std::int64_t index, const LineElement& value) {
    for_each_copy(basis, value, [&](const OrbitBasis::Element& element, bool conjugate) {
      const std::int64_t position = layout.find_position(element);
      const bool negative = value.negative != element.negative;
      links.to_lines[position] = {index, negative, conjugate, element.weight};
      if (!conjugate) links.to_rows[index] = {position, negative, false, element.weight};
    });
  });
  return links;
}

}  // namespace ethmeasure::lambda1
