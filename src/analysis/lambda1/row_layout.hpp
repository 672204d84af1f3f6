#pragma once

#include <cstdint>
#include <vector>

#include "analysis/lambda1/kernels.hpp"
#include "analysis/lambda1/lines.hpp"
#include "analysis/lambda1/orbit_basis.hpp"

namespace ethmeasure::lambda1 {

// The positions of the elements of an operator's rows (see OrbitBasis) in one array.
class RowLayout {
 public:
  // Stores every column of each row's charge class.
  explicit RowLayout(const OrbitBasis& basis);
  // Stores only the elements of these lines, by number of bodies, and of their images.
  RowLayout(const OrbitBasis& basis, const std::vector<std::vector<Line>>& lines);

  [[nodiscard]] const OrbitBasis& get_basis() const { return basis_; }
  [[nodiscard]] bool is_dense() const { return columns_.empty(); }
  [[nodiscard]] std::int64_t get_size() const { return row_start_.back(); }
  [[nodiscard]] const std::vector<std::int64_t>& get_row_starts() const { return row_start_; }
  [[nodiscard]] const std::vector<std::int32_t>& get_columns() const { return columns_; }

  // Returns a negative number if the element is not stored.
  [[nodiscard]] std::int64_t find_position(const OrbitBasis::Element& element) const;

 private:
  const OrbitBasis& basis_;
  std::vector<std::int64_t> row_start_;
  std::vector<std::int32_t> first_columns_;  // by row, if dense
  std::vector<std::int32_t> columns_;        // by position, if sparse
};

// The links between rows and the values of lines. Those are stored by number of bodies, then by
// complement, and then by line.
struct LineLinks {
  std::vector<Link> to_rows;   // by value of a line
  std::vector<Link> to_lines;  // by position in the rows
};

LineLinks link_lines(const RowLayout& layout, const std::vector<std::vector<Line>>& lines);

}  // namespace ethmeasure::lambda1
