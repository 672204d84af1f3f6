#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/lambda1/body_projector.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure::lambda1 {

// The Hermitian operators on the whole space that commute with a sector's symmetries, as rows in a
// back end's memory. OrbitBasis defines rows and vectors. They are real if the eigenvectors are.
class OperatorSpace {
 public:
  // The most columns of a matrix of vectors that is formed at once.
  static constexpr std::int64_t kMaxWidth = 128;

  // Unless `dense`, it holds only the elements of operators of up to m_max bodies. The first three
  // arguments must outlive it.
  OperatorSpace(const OrbitBasis& basis, const Sector& sector, const Eigenvectors& eigenvectors,
                int m_max, bool dense, const KernelSet& kernels);

  [[nodiscard]] const RowLayout& get_layout() const { return layout_; }
  [[nodiscard]] const KernelSet& get_kernels() const { return kernels_; }
  [[nodiscard]] ScalarType get_type() const { return eigenvectors_.get_type(); }
  // Return the numbers of doubles in the rows of an operator, and in a vector.
  [[nodiscard]] std::int64_t get_operator_size() const {
    return layout_.get_size() * get_type().components();
  }
  [[nodiscard]] std::int64_t get_vector_size() const {
    return basis_.get_column_count() * get_type().components();
  }

  // See BodyProjector.
  void project(double* rows, int m, std::int64_t batch = 1) { projector_.project(rows, m, batch); }
  // Returns tr(left right).
  [[nodiscard]] double compute_trace(const double* left, const double* right) const;
  // Sets `rows` to Delta: the projector onto an eigenstate, minus the mean of those of its shell.
  void set_deviation(double* rows, std::int64_t state, IndexRange shell) const;
  // Sets `rows` to the sum of weight * |vector><vector|, averaged over the group, for consecutive
  // vectors.
  void set_outer_products(double* rows, const double* vectors,
                          std::span<const double> weights) const;

  // Sets `result` to the operator times `vector`.
  void multiply(const double* rows, const double* vector, double* result) const;
  // Sets `vector` to a pseudo-random one, which is not normalized.
  void draw_vector(double* vector, std::uint64_t seed) const;

 private:
  OperatorSpace(const OrbitBasis& basis, const Sector& sector, const Eigenvectors& eigenvectors,
                const std::vector<std::vector<Line>>& lines, bool dense, const KernelSet& kernels);

  [[nodiscard]] Numbers view_numbers(const double* data) const {
    return {as_bytes(data), get_type().complex};
  }
  [[nodiscard]] SparseRows get_sparse_rows() const;
  // Returns the row-major matrix whose columns are U_h^dagger |vector>, for each vector and h.
  [[nodiscard]] Array make_images(const double* vectors, std::int64_t count) const;
  // Adds weight * |column><column| for each column of a row-major matrix. The sum must commute with
  // the group.
  void add_projectors(double* rows, const double* matrix, const std::vector<double>& weights) const;

  const OrbitBasis& basis_;
  const Eigenvectors& eigenvectors_;
  KernelSet kernels_;
  RowLayout layout_;
  BodyProjector projector_;
  Buffer row_starts_;
  Buffer columns_;
  std::int64_t max_row_length_ = 0;
  Buffer sector_indices_;     // by column: the sector's basis vector that has its state
  Buffer sector_amplitudes_;  // by column
  Buffer copy_links_;         // by column: the first one with its state
  Buffer image_links_;        // for make_images() with one vector
};

}  // namespace ethmeasure::lambda1
