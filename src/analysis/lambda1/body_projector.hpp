#pragma once

#include <cstdint>
#include <vector>

#include "analysis/lambda1/array_algebra.hpp"
#include "analysis/lambda1/line_filter.hpp"
#include "analysis/lambda1/row_layout.hpp"

namespace ethmeasure::lambda1 {

// The orthogonal projection of symmetric Hermitian operators onto those of up to m bodies, the
// identity included.
class BodyProjector {
 public:
  // `lines` is a result of find_line_classes(), for the largest m to be used.
  BodyProjector(const RowLayout& layout, const std::vector<std::vector<Line>>& lines, bool complex,
                const KernelSet& kernels);

  // Projects the rows of `batch` consecutive operators in place.
  void project(double* rows, int m, std::int64_t batch = 1);

 private:
  // The lines of one number of bodies.
  struct Group {
    std::int64_t first_value = 0;
    std::int64_t last_value = 0;
    std::int64_t line_count = 0;
    Buffer moved_counts;
    LineFilter filter;
    std::vector<Buffer> tables;  // four for each step of the filter
  };

  void prepare_filters(int m);
  void filter_lines(const Group& group, double* values, std::int64_t stride, std::int64_t batch);

  HilbertSpace space_;
  KernelSet kernels_;
  ScalarType type_;
  std::int64_t position_count_;
  Buffer to_rows_;
  Buffer to_lines_;
  std::vector<Group> groups_;
  int prepared_m_ = -1;
};

}  // namespace ethmeasure::lambda1
