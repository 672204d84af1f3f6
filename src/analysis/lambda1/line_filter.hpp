#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/lambda1/kernels.hpp"
#include "analysis/lambda1/lines.hpp"

namespace ethmeasure::lambda1 {

// One sparse matrix of a LineFilter. See FilterProduct.
struct FilterStep {
  static constexpr std::int64_t kLines = -1;

  std::vector<std::int64_t> row_start;
  std::vector<std::int32_t> columns;
  std::vector<double> weights;
  std::vector<std::int32_t> boson_codes;
  // The first row of each in the scratch array, or kLines for the lines themselves.
  std::int64_t source = kLines;
  std::int64_t target = kLines;
  double self_weight = 0;

  // Returns the kernel for one row-major array of `width` columns, with pointers to the host's
  // tables.
  [[nodiscard]] FilterProduct make_product(double* lines, double* scratch, std::int64_t width,
                                           const std::uint8_t* moved_counts) const;
};

// The orthogonal projection of lines onto the operators of up to m bodies, as a sequence of sparse
// matrices that act on the index of the complement. It has no steps if it is the identity.
struct LineFilter {
  std::vector<FilterStep> steps;
  std::int64_t scratch_rows = 0;
  // For particles: after this many steps, the last target holds a coefficient for each complement
  // of m - body_count particles. With the line's own, they give the creators and annihilators of a
  // term; for bosons each power is divided by the root of its factorial.
  std::size_t coefficient_step_count = 0;
};

LineFilter make_line_filter(const HilbertSpace& space, int body_count, int m);

// Returns an upper bound on the scratch rows of such a filter, for any m.
double estimate_scratch_rows(const HilbertSpace& space, int body_count);

// Returns the approximate number of elements in the matrices of such a filter.
double estimate_filter_elements(const HilbertSpace& space, int body_count, int m);

// Returns FilterProduct::moved_counts for these lines, each with `components` columns.
std::vector<std::uint8_t> tabulate_moved_counts(const HilbertSpace& space,
                                                std::span<const Line> lines, int components);

}  // namespace ethmeasure::lambda1
