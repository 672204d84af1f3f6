#include "analysis/eth_measure/spins/coefficient_tasks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "core/sizes.hpp"

namespace ethmeasure::spins {
namespace {

using Digits = std::vector<int>;

std::int64_t raise_to_power(std::int64_t base, int exponent) {
  std::int64_t result = 1;
  for (int i = 0; i < exponent; ++i) result *= base;
  return result;
}

// Helmert's orthogonal matrix: row 0 is constant, so the others are traceless.
std::vector<double> make_site_transform(int radix) {
  std::vector<double> matrix(radix, 1 / std::sqrt(radix));
  for (int row = 1; row < radix; ++row) {
    for (int digit = 0; digit < radix; ++digit) {
      const int entry = digit < row ? 1 : (digit == row ? -row : 0);
      matrix.push_back(entry / std::sqrt(row * (row + 1)));
    }
  }
  return matrix;
}

// Returns the rows of a transform over `sites` sites that have at most `bodies` non-zero digits.
std::vector<Digits> list_transform_rows(int radix, int sites, int bodies) {
  std::vector<Digits> rows = {Digits(sites)};
  for (int site = 0; site < sites; ++site) {
    for (std::size_t row = 0, count = rows.size(); row < count; ++row) {
      if (sites - std::ranges::count(rows[row], 0) == bodies) continue;
      for (int digit = 1; digit < radix; ++digit) {
        rows.push_back(rows[row]);
        rows.back()[site] = digit;
      }
    }
  }
  return rows;
}

// Returns a value for each string of digits on `sites` sites, site 0 varying fastest: `start`,
// folded with extend(value, site, digit) over the sites.
template <class T, class Extend>
std::vector<T> fold_over_digits(int radix, std::size_t sites, T start, Extend extend) {
  std::vector<T> values(raise_to_power(radix, static_cast<int>(sites)), start);
  for (std::size_t site = 0, count = 1; site < sites; ++site, count *= radix) {
    for (int digit = radix - 1; digit >= 0; --digit) {
      for (std::size_t index = 0; index < count; ++index) {
        values[digit * count + index] = extend(values[index], site, digit);
      }
    }
  }
  return values;
}

class ListBuilder {
 public:
  ListBuilder(const SpinSector& sector, ListLimits limits,
              const std::function<void(const CoefficientLists&)>& visit)
      : sector_(sector),
        radix_(sector.space.local_space.get_dimension()),
        limits_(limits),
        visit_(visit) {
    start_lists();
  }

  void add(const MaskSlice& slice, double fraction_before) {
    fraction_done_ = fraction_before;
    std::vector<std::uint32_t> flipped;  // the sites, as the address of a digit 1 there
    std::vector<std::uint32_t> unflipped;
    for (int site = 0; site < sector_.space.lattice.site_count; ++site) {
      ((slice.mask >> site & 1U) != 0 ? flipped : unflipped)
          .push_back(raise_to_power(radix_, site));
    }
    const std::vector<AddressPair> pairs = list_contributing_pairs(flipped, slice.pairs);
    const auto bodies = static_cast<int>(flipped.size());
    const TransformSplit split(sector_.space, bodies, std::ssize(pairs), sector_.m_max);
    std::vector<Digits>& rows = rows_[{split.outer_sites, bodies}];
    if (rows.empty()) rows = list_transform_rows(radix_, split.outer_sites, sector_.m_max - bodies);
    const double scale = std::sqrt(slice.multiplicity * (bodies > 0 ? 2 : 1));
    const std::span pass(rows.begin() + std::ssize(rows) * slice.pass / split.passes,
                         rows.begin() + std::ssize(rows) * (slice.pass + 1) / split.passes);
    const std::vector<int> output_m = count_output_bodies(pass, split.inner_sites, bodies);
    const auto outputs = std::ssize(output_m) - std::ranges::count(output_m, 0);
    for (std::span<const AddressPair> remaining = pairs; outputs > 0 && !remaining.empty();) {
      if (lists_.width + outputs > limits_.width || get_list_bytes() > limits_.bytes) flush();
      const auto task_pair_count = std::min(
          {std::ssize(remaining), (limits_.width - lists_.width) / outputs, kMaxPairsPerTask});
      add_task(remaining.first(task_pair_count), unflipped, split.inner_sites, pass, scale);
      add_output_indices(output_m, static_cast<std::int32_t>(task_pair_count));
      remaining = remaining.subspan(task_pair_count);
    }
  }

  // Orders the features by m, and passes the lists to the visitor.
  void flush(double fraction_done = -1) {
    if (lists_.tasks.empty()) return;
    for (int m = 1; m <= sector_.m_max; ++m) {
      const FeatureSegment previous = m > 1 ? lists_.segments.back() : FeatureSegment{};
      lists_.segments.push_back({previous.first + previous.count, columns_[m]});
    }
    for (std::size_t index = 0; index < output_m_.size(); ++index) {
      if (output_m_[index] == 0) continue;
      lists_.output_indices[index].first +=
          static_cast<std::int32_t>(lists_.segments[output_m_[index] - 1].first);
    }
    const auto single_row = std::ranges::stable_partition(
        lists_.blocks,
        [&](const CoefficientBlock& block) { return lists_.tasks[block.task].rows > 1; });
    lists_.many_row_blocks = single_row.begin() - lists_.blocks.begin();
    lists_.fraction_done = std::max(fraction_done, fraction_done_);
    visit_(lists_);
    start_lists();
  }

 private:
  static constexpr std::int64_t kMaxPairsPerTask = 1 << 16;

  void start_lists() {
    lists_ = {.weights = make_site_transform(radix_)};
    output_m_.clear();
    columns_.assign(sector_.m_max + 1, 0);
  }

  [[nodiscard]] std::int64_t get_list_bytes() const {
    const auto bytes = [](const auto& list) { return std::span(list).size_bytes(); };
    return static_cast<std::int64_t>(bytes(lists_.blocks) + bytes(lists_.tasks) +
                                     bytes(lists_.pairs) + bytes(lists_.offsets) +
                                     bytes(lists_.weights) + bytes(lists_.output_indices));
  }

  // On the last flipped site the row has the smaller digit.
  [[nodiscard]] std::vector<AddressPair> list_contributing_pairs(
      const std::vector<std::uint32_t>& flipped, IndexRange range) const {
    std::vector<AddressPair> choices;
    for (const bool swapped : {false, true}) {
      for (std::uint32_t high = 1; high < static_cast<std::uint32_t>(radix_); ++high) {
        for (std::uint32_t low = 0; low < high; ++low) {
          choices.push_back(swapped ? AddressPair{high, low} : AddressPair{low, high});
        }
      }
    }
    std::vector<std::size_t> chosen;
    AddressPair pair;
    int sz_change = 0;
    const auto add_choice = [&](std::size_t site, int sign) {
      const auto [row, column] = choices[chosen[site]];
      pair.row += sign * flipped[site] * row;
      pair.column += sign * flipped[site] * column;
      sz_change += sign * (static_cast<int>(row) - static_cast<int>(column));
    };
    for (std::size_t site = 0, remaining = range.first; site < flipped.size(); ++site) {
      chosen.push_back(remaining % choices.size());
      remaining /= choices.size();
      add_choice(site, 1);
    }
    std::vector<AddressPair> pairs;
    for (std::int64_t number = range.first; number < range.last; ++number) {
      if (sector_.filter.may_contribute(pair, sz_change, 0)) pairs.push_back(pair);
      for (std::size_t site = 0; site < flipped.size(); ++site) {  // increments `chosen`
        add_choice(site, -1);
        if (++chosen[site] == choices.size()) chosen[site] = 0;
        add_choice(site, 1);
        if (chosen[site] != 0) break;
      }
    }
    return pairs;
  }

  static int pad_row_count(std::size_t rows) {
    return rows == 1 ? 1 : kOuterRowStep * static_cast<int>((rows - 1) / kOuterRowStep + 1);
  }

  // Returns the m of each output of a pass, or 0 for one that is not requested.
  [[nodiscard]] std::vector<int> count_output_bodies(std::span<const Digits> rows, int inner_sites,
                                                     int flipped) const {
    const std::vector<int> inner = fold_over_digits(
        radix_, inner_sites, flipped,
        [](int bodies, std::size_t, int digit) { return bodies + (digit > 0 ? 1 : 0); });
    std::vector<int> result;
    for (const Digits& row : rows) {
      const auto outer = static_cast<int>(std::ssize(row) - std::ranges::count(row, 0));
      for (const int m : inner) result.push_back(m + outer <= sector_.m_max ? m + outer : 0);
    }
    result.resize(pad_row_count(rows.size()) * inner.size());
    return result;
  }

  // Returns the addresses of all strings of digits on these sites.
  [[nodiscard]] std::vector<std::uint32_t> list_addresses(
      std::span<const std::uint32_t> sites) const {
    return fold_over_digits(
        radix_, sites.size(), 0U,
        [&](std::uint32_t sum, std::size_t site, int digit) { return sum + digit * sites[site]; });
  }

  void add_task(std::span<const AddressPair> pairs, std::span<const std::uint32_t> unflipped,
                int inner_sites, std::span<const Digits> rows, double scale) {
    const auto size = [](const auto& list) {
      return checked_size<std::int32_t>(list.size(), "a list of operators");
    };
    const auto outer_sites = static_cast<int>(unflipped.size()) - inner_sites;
    const std::vector<std::uint32_t> inner = list_addresses(unflipped.first(inner_sites));
    const std::vector<std::uint32_t> outer = list_addresses(unflipped.subspan(inner_sites));
    std::vector<std::int32_t> kept;  // a constraint or an sz excludes most outer states
    for (std::int32_t index = 0; index < size(outer); ++index) {
      if (sector_.filter.may_occur(outer[index], outer_sites)) kept.push_back(index);
    }
    lists_.weights.resize(divide_up(size(lists_.weights), kOuterRowStep) * kOuterRowStep);
    const CoefficientTask task{.inner_sites = inner_sites,
                               .inner_states = size(inner),
                               .outer_states = size(kept),
                               .rows = pad_row_count(rows.size()),
                               .hadamard = radix_ == 2 && rows.size() == kMaxOuterRows &&
                                           kept.size() == outer.size() &&
                                           sector_.m_max == sector_.space.lattice.site_count,
                               .pair_count = size(pairs),
                               .first_pair = size(lists_.pairs),
                               .first_offset = size(lists_.offsets),
                               .first_weight = size(lists_.weights),
                               .first_output_index = size(lists_.output_indices)};
    for (int pair = 0; pair < task.pair_count; pair += kMaxInnerStates / task.inner_states) {
      lists_.blocks.push_back({size(lists_.tasks), pair});
    }
    lists_.tasks.push_back(task);
    lists_.pairs.append_range(pairs);
    lists_.offsets.append_range(inner);
    for (const std::int32_t index : kept) lists_.offsets.push_back(outer[index]);
    lists_.weights.resize(lists_.weights.size() + kept.size() * task.rows);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::vector<double> weights = fold_over_digits(
          radix_, outer_sites, scale, [&](double product, std::size_t site, int digit) {
            return product * lists_.weights[rows[row][site] * radix_ + digit];
          });
      for (std::size_t index = 0; index < kept.size(); ++index) {
        lists_.weights[task.first_weight + index * task.rows + row] = weights[kept[index]];
      }
    }
  }

  // Until flush(), each index is relative to the start of its m's segment.
  void add_output_indices(const std::vector<int>& output_m, std::int32_t pairs) {
    std::array<std::int32_t, kMaxSites + 1> per_pair{};
    std::array<std::int32_t, kMaxSites + 1> assigned{};
    for (const int m : output_m) ++per_pair[m];
    for (const int m : output_m) {
      lists_.output_indices.push_back(
          m == 0 ? OutputIndex{} : OutputIndex{columns_[m] + assigned[m]++, per_pair[m]});
      output_m_.push_back(static_cast<std::uint8_t>(m));
    }
    for (int m = 1; m <= sector_.m_max; ++m) {
      columns_[m] += pairs * per_pair[m];
      lists_.width += std::int64_t{pairs} * per_pair[m];
    }
  }

  const SpinSector& sector_;
  int radix_;
  ListLimits limits_;
  const std::function<void(const CoefficientLists&)>& visit_;
  std::map<std::pair<int, int>, std::vector<Digits>> rows_;  // by outer and flipped sites
  CoefficientLists lists_;
  std::vector<std::uint8_t> output_m_;
  std::vector<std::int32_t> columns_;  // by m
  double fraction_done_ = 0;
};

}  // namespace

std::int64_t count_pairs(int radix, int flipped) {
  return divide_up(raise_to_power(std::int64_t{radix} * (radix - 1), flipped), 2);
}

double count_outputs(int radix, int sites, int bodies) {
  double count = 0;
  for (int m = 0; m <= std::min(sites, bodies); ++m) {
    count += binomial(sites, m) * std::pow(radix - 1, m);
  }
  return count;
}

// Chooses the fewest inner sites that give contiguous loads, fill a block and need one pass.
TransformSplit::TransformSplit(const HilbertSpace& space, int flipped, std::int64_t pairs,
                               int m_max)
    : outer_sites(space.lattice.site_count - flipped) {
  constexpr int kContiguous = 16;
  for (int states = 1;; states *= space.local_space.get_dimension(), ++inner_sites, --outer_sites) {
    const auto rows = static_cast<std::int64_t>(
        count_outputs(space.local_space.get_dimension(), outer_sites, m_max - flipped));
    passes = divide_up(rows, kMaxOuterRows);
    const bool pruned = m_max - flipped < outer_sites;
    const std::int64_t per_block = kMaxInnerStates / states;
    const bool fills_blocks = 8 * pairs >= 7 * per_block * divide_up(pairs, per_block);
    const bool is_sufficient = states >= kContiguous && fills_blocks && passes == 1 && pruned;
    if (is_sufficient || outer_sites == 0 ||
        states * space.local_space.get_dimension() > kMaxInnerStates)
      break;
  }
}

std::int64_t count_passes(const HilbertSpace& space, int flipped, int m_max) {
  return TransformSplit(space, flipped, 1, m_max).passes;
}

void for_each_coefficient_lists(std::span<const MaskSlice> slices, const SpinSector& sector,
                                ListLimits limits,
                                const std::function<void(const CoefficientLists&)>& visit) {
  ListBuilder builder(sector, limits, visit);
  for (std::size_t done = 0; done < slices.size(); ++done) {
    builder.add(slices[done], static_cast<double>(done) / static_cast<double>(slices.size()));
  }
  builder.flush(1);
}

}  // namespace ethmeasure::spins
