#include "analysis/lambda1/line_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/eth_measure/particles/body_system.hpp"
#include "analysis/eth_measure/particles/splitting.hpp"

namespace ethmeasure::lambda1 {
namespace {

constexpr std::int64_t kLines = FilterStep::kLines;

// A matrix from `source_rows` rows at `source` to `target_rows` rows at `target`.
struct Reduction {
  struct Element {
    std::int64_t row = 0;
    std::int64_t column = 0;
    double weight = 0;
    int boson_code = 0;
  };
  std::vector<Element> elements;
  std::int64_t source = kLines;
  std::int64_t source_rows = 0;
  std::int64_t target = kLines;
  std::int64_t target_rows = 0;
};

FilterStep make_step(const Reduction& matrix, bool transposed, bool bosons) {
  FilterStep step{.source = transposed ? matrix.target : matrix.source,
                  .target = transposed ? matrix.source : matrix.target};
  step.row_start.resize((transposed ? matrix.source_rows : matrix.target_rows) + 1);
  for (const auto& element : matrix.elements) {
    ++step.row_start[transposed ? element.column : element.row];
  }
  std::partial_sum(step.row_start.begin(), step.row_start.end(), step.row_start.begin());
  step.columns.resize(matrix.elements.size());
  step.weights.resize(matrix.elements.size());
  step.boson_codes.resize(bosons ? matrix.elements.size() : 0);
  for (const auto& element : std::views::reverse(matrix.elements)) {
    const std::int64_t index = --step.row_start[transposed ? element.column : element.row];
    step.columns[index] = static_cast<std::int32_t>(transposed ? element.row : element.column);
    step.weights[index] = element.weight;
    if (bosons) step.boson_codes[index] = element.boson_code;
  }
  return step;
}

// An element of Helmert's orthogonal matrix, whose row 0 is constant.
double get_helmert_element(int row, int column, int size) {
  if (row == 0) return 1 / std::sqrt(size);
  return (column < row ? 1 : column == row ? -row : 0) / std::sqrt(row * (row + 1.0));
}

// Transforms a few sites in each step, and drops the outputs that vary on more than max_sites.
std::vector<Reduction> make_spin_reductions(const ComplementSpace& complement, int max_sites) {
  const int radix = complement.max_digit + 1;
  std::vector<Reduction> reductions;
  std::vector<int> degrees = {0};  // of each output on the transformed sites
  auto remaining = static_cast<std::int64_t>(complement.count_states());
  while (remaining > 1) {
    const bool two_sites = radix == 2 && remaining > 2;
    const int size = two_sites ? 4 : radix;
    Reduction& matrix = reductions.emplace_back();
    matrix.source = reductions.size() % 2 == 1 ? kLines : 0;
    matrix.target = reductions.size() % 2 == 1 ? 0 : kLines;
    matrix.source_rows = remaining * std::ssize(degrees);
    remaining /= size;
    std::vector<int> new_degrees;
    std::vector<std::pair<std::int64_t, int>> outputs;  // an earlier output, and a row
    for (int row = 0; row < size; ++row) {
      for (const auto [earlier, degree] : std::views::enumerate(degrees)) {
        const int new_degree = degree + (row % radix != 0 ? 1 : 0) + (row >= radix ? 1 : 0);
        if (new_degree > max_sites) continue;
        new_degrees.push_back(new_degree);
        outputs.emplace_back(earlier, row);
      }
    }
    for (std::int64_t high = 0; high < remaining; ++high) {
      for (const auto [earlier, row] : outputs) {
        for (int digit = 0; digit < size; ++digit) {
          const double weight = get_helmert_element(row % radix, digit % radix, radix) *
                                (two_sites ? get_helmert_element(row / 2, digit / 2, 2) : 1);
          if (weight == 0) continue;
          matrix.elements.push_back(
              {matrix.target_rows, (high * size + digit) * std::ssize(degrees) + earlier, weight});
        }
        ++matrix.target_rows;
      }
    }
    degrees = std::move(new_degrees);
  }
  return reductions;
}

// Each step traces out one particle, and gives the reduced density matrix of the others.
std::vector<Reduction> make_particle_reductions(ComplementSpace complement, bool bosons) {
  const auto precedes = [](const ProductState& left, const ProductState& right) {
    return std::ranges::lexicographical_compare(std::views::reverse(left),
                                                std::views::reverse(right));
  };
  std::vector<Reduction> reductions;
  std::vector<ProductState> sources = complement.list_states();
  std::int64_t scratch_rows = 0;
  while (complement.particle_count-- > 0) {
    std::vector<ProductState> targets = complement.list_states();
    Reduction matrix{.source = reductions.empty() ? kLines : reductions.back().target,
                     .source_rows = std::ssize(sources),
                     .target = scratch_rows,
                     .target_rows = std::ssize(targets)};
    const auto traced_count = static_cast<double>(reductions.size() + 1);
    for (const auto [row, target] : std::views::enumerate(targets)) {
      for (int site = 0; site < complement.site_count; ++site) {
        if (target[site] == complement.max_digit) continue;
        ProductState source = target;
        const int count = ++source[site];
        matrix.elements.push_back(
            {row, std::ranges::lower_bound(sources, source, precedes) - sources.begin(),
             (bosons ? std::sqrt(count) : 1) / traced_count, 256 * site + count});
      }
    }
    scratch_rows += matrix.target_rows;
    reductions.push_back(std::move(matrix));
    sources = std::move(targets);
  }
  return reductions;
}

// With R_j for the map to the j-body density matrix, the projection onto up to m bodies is the sum
// over j <= m of result[j] R_j^dagger R_j.
std::vector<double> compute_projection_weights(const HilbertSpace& space, int m) {
  std::vector<double> sums(space.get_max_bodies() + 1);
  for (int bodies = 0; bodies <= m; ++bodies) {
    const std::vector<double> weights =
        particles::compute_norm_weights(particles::get_measured_space(space), bodies);
    std::ranges::transform(weights, sums, sums.begin(), std::plus());
  }
  return sums;
}

}  // namespace

FilterProduct FilterStep::make_product(double* lines, double* scratch, std::int64_t width,
                                       const std::uint8_t* moved_counts) const {
  return {.matrix = {row_start.data(), columns.data(), std::ssize(row_start) - 1},
          .weights = weights.data(),
          .boson_codes = boson_codes.empty() ? nullptr : boson_codes.data(),
          .moved_counts = moved_counts,
          .source = source == kLines ? lines : scratch + source * width,
          .target = target == kLines ? lines : scratch + target * width,
          .self_weight = self_weight,
          .width = width};
}

LineFilter make_line_filter(const HilbertSpace& space, int body_count, int m) {
  LineFilter filter;
  if (m >= space.get_max_bodies()) return filter;
  const ComplementSpace complement(space, body_count);
  const bool bosons = space.has_bosons();
  const std::vector<Reduction> reductions = space.has_spins()
                                                ? make_spin_reductions(complement, m - body_count)
                                                : make_particle_reductions(complement, bosons);
  for (const Reduction& matrix : reductions) {
    filter.steps.push_back(make_step(matrix, false, bosons));
    if (matrix.target == kLines) continue;
    filter.scratch_rows = std::max(filter.scratch_rows, matrix.target + matrix.target_rows);
  }
  std::vector<double> weights;
  if (!space.has_spins()) {  // Horner's rule, from the density matrix of body_count particles up
    weights = compute_projection_weights(space, m);
    for (double& weight : filter.steps.back().weights) weight *= weights[body_count];
    filter.coefficient_step_count = filter.steps.size() + m - body_count;
  }
  for (const Reduction& matrix : std::views::reverse(reductions)) {
    filter.steps.push_back(make_step(matrix, true, bosons));
    if (!weights.empty()) filter.steps.back().self_weight = weights[++body_count];
  }
  return filter;
}

double estimate_scratch_rows(const HilbertSpace& space, int body_count) {
  ComplementSpace complement(space, body_count);
  if (space.has_spins()) return complement.count_states();
  double rows = 0;
  while (complement.particle_count-- > 0) rows += complement.count_states();
  return rows;
}

double estimate_filter_elements(const HilbertSpace& space, int body_count, int m) {
  const ComplementSpace complement(space, body_count);
  const double row_count = estimate_scratch_rows(space, body_count);
  if (!space.has_spins())
    return 2 * row_count * complement.site_count * (space.has_bosons() ? 1 : 0.7);
  // The steps shrink once they drop outputs.
  return 2 * row_count * (complement.max_digit + 1) *
         std::min(complement.site_count, 2 * (m - body_count + 1));
}

std::vector<std::uint8_t> tabulate_moved_counts(const HilbertSpace& space,
                                                std::span<const Line> lines, int components) {
  std::vector<std::uint8_t> counts;
  for (int site = 0; site < space.lattice.site_count && space.has_bosons(); ++site) {
    for (const Line& line : lines) {
      counts.insert(counts.end(), components, line.bra[site] + line.ket[site]);
    }
  }
  return counts;
}

}  // namespace ethmeasure::lambda1
