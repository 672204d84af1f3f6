#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/lambda1/operator_space.hpp"

namespace ethmeasure::lambda1 {

// What the eigenvalues of a traceless operator give.
struct SpectrumNorms {
  double trace_norm = 0;
  double min = 0;
  double max = 0;

  [[nodiscard]] double get_half_range() const { return (max - min) / 2; }
};

// The operators of a dense OperatorSpace as block-diagonal matrices, with one block for each charge
// class and irrep. Blocks of nearly equal dimension are padded with zeros to one *shape*.
//
// An array has `capacity` *slots* for operators. It holds the blocks of one shape after another,
// each by slot, so that those of the first slots form a batch.
class BlockSpace {
 public:
  BlockSpace(OperatorSpace& operators, std::int64_t capacity);

  [[nodiscard]] std::int64_t get_capacity() const { return capacity_; }
  [[nodiscard]] Array make_array() const;

  // These take the rows of consecutive operators. In converted rows, the elements between different
  // charges are arbitrary until they are projected.
  void convert_from_rows(const double* rows, double* blocks, IndexRange slots) const;
  void convert_to_rows(const double* blocks, double* rows, IndexRange slots) const;
  // Projects onto up to m bodies.
  void project(const double* source, double* target, int m, IndexRange slots) const;

  // As combine_arrays(), with a source slot for each target slot that is `shift` higher.
  void combine(double* target, std::initializer_list<Combination::Term> terms, IndexRange slots,
               std::int64_t shift = 0) const;
  // Returns tr(left right) for each of the slots.
  [[nodiscard]] std::vector<double> compute_traces(const double* left, const double* right,
                                                   IndexRange slots) const;

  // Overwrites the operators.
  [[nodiscard]] std::vector<SpectrumNorms> compute_norms(double* blocks, IndexRange slots) const;
  // Moves each eigenvalue toward zero by 1, and stops at zero. Returns the trace norms of the
  // results, and overwrites the source.
  std::vector<double> shrink_eigenvalues(double* source, double* target, IndexRange slots) const;

 private:
  struct Block {
    BlockView view;  // with pointers to its tables alone
    bool complex = false;
    std::int64_t first_component = 0;
    double multiplicity = 1;
    std::vector<Buffer> tables;
  };
  struct Shape {
    std::int64_t dimension = 0;
    ScalarType type;
    std::vector<Block> blocks;
    std::int64_t offset = 0;  // in an array

    // Both count doubles.
    [[nodiscard]] std::int64_t get_block_size() const {
      return dimension * dimension * type.components();
    }
    [[nodiscard]] std::int64_t get_slot_size() const {
      return std::ssize(blocks) * get_block_size();
    }
    [[nodiscard]] std::int64_t find_slot(std::int64_t slot) const {
      return offset + slot * get_slot_size();
    }
  };

  void assign_shapes(std::vector<Block> blocks);
  [[nodiscard]] std::int64_t get_pair_count() const;
  template <template <bool> class Kernel>
  void run_on_blocks(const double* components, const double* blocks, IndexRange slots) const;
  // Calls visit(slot - slots.first, multiplicity, eigenvalue) for each eigenvalue of a shape.
  template <class Visit>
  std::vector<double> diagonalize(const Shape& shape, double* blocks, IndexRange slots,
                                  bool compute_vectors, const Visit& visit) const;

  OperatorSpace& operators_;
  const KernelSet& kernels_;
  std::int64_t capacity_;
  std::vector<Shape> shapes_;
  bool omits_blocks_ = false;
  std::int64_t component_count_ = 0;
  Buffer fourier_matrix_;
  Buffer inverse_fourier_matrix_;
};

}  // namespace ethmeasure::lambda1
