#include "operators/sector_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

using Column = std::vector<std::pair<std::int32_t, Complex>>;  // rows and values

// Appends factor * <basis vector|op|cursor.state> for every basis vector.
void append_image(Column& column, const CompiledOperator& op, const Sector& basis,
                  const ProductSpace::Cursor& cursor, Complex factor) {
  const ProductSpace& space = basis.get_product_space();
  op.for_each_element(space, cursor, [&](std::int64_t target, Complex element) {
    const std::int32_t row = basis.get_basis_index(target);
    if (row == Sector::kOutside) return;
    column.emplace_back(row, std::conj(basis.get_amplitude(target)) * element * factor);
  });
}

// Sorts the contributions to column `index` by row, and appends their sums to `result`.
void merge_rows(Column& contributions, std::int64_t index, Column& result) {
  std::ranges::sort(contributions, {}, &Column::value_type::first);
  for (auto next = contributions.begin(); next != contributions.end();) {
    const std::int32_t row = next->first;
    Complex sum = 0;
    double magnitude = 0;
    for (; next != contributions.end() && next->first == row; ++next) {
      sum += next->second;
      magnitude += get_magnitude(next->second);
    }
    sum = drop_rounding_error(row == index ? sum.real() : sum, magnitude);
    if (sum != 0.0) result.emplace_back(row, sum);
  }
}

// fill_column(column, index) appends the contributions to that column, in any order.
template <class FillColumn>
SparseMatrix assemble_matrix(std::int64_t dimension, const FillColumn& fill_column) {
  constexpr std::int64_t kColumnsPerBlock = 256;
  std::vector<Column> blocks(divide_up(dimension, kColumnsPerBlock));
  std::vector<std::size_t> column_ends(dimension);  // within the column's block
  for_each_block(dimension, kColumnsPerBlock, [&](std::int64_t first, std::int64_t last) {
    Column contributions;
    Column elements;
    for (std::int64_t index = first; index < last; ++index) {
      contributions.clear();
      fill_column(contributions, index);
      merge_rows(contributions, index, elements);
      column_ends[index] = elements.size();
    }
    blocks[first / kColumnsPerBlock] = std::move(elements);
  });

  std::size_t element_count = 0;
  for (const Column& block : blocks) element_count += block.size();
  SparseMatrix matrix(dimension, dimension);
  matrix.reserve(checked_size<int>(element_count, "the number of non-zero matrix elements"));
  for (std::int64_t index = 0; index < dimension; ++index) {
    const Column& block = blocks[index / kColumnsPerBlock];
    matrix.startVec(index);
    for (std::size_t offset = index % kColumnsPerBlock == 0 ? 0 : column_ends[index - 1];
         offset < column_ends[index]; ++offset) {
      matrix.insertBack(block[offset].first, index) = block[offset].second;
    }
  }
  matrix.finalize();
  return matrix;
}

}  // namespace

// By symmetry, one product state of a basis vector determines its column.
SparseMatrix build_symmetric_matrix(const CompiledOperator& op, const Sector& basis) {
  return assemble_matrix(basis.get_dimension(), [&](Column& column, std::int64_t index) {
    append_image(column, op, basis,
                 basis.get_product_space().get_cursor(basis.get_representative(index)),
                 std::sqrt(basis.get_orbit_size(index)));
  });
}

SparseMatrix build_projected_matrix(const CompiledOperator& op, const Sector& basis) {
  const SparseMatrix embedding = build_embedding(basis);
  return assemble_matrix(basis.get_dimension(), [&](Column& column, std::int64_t index) {
    for (SparseMatrix::InnerIterator member(embedding, index); member; ++member) {
      append_image(column, op, basis, basis.get_product_space().get_cursor(member.row()),
                   member.value());
    }
  });
}

SparseMatrix build_sum_of_squares(const std::vector<CompiledOperator>& operators,
                                  const Sector& basis) {
  const ProductSpace& space = basis.get_product_space();
  return assemble_matrix(basis.get_dimension(), [&](Column& column, std::int64_t index) {
    const ProductSpace::Cursor cursor = space.get_cursor(basis.get_representative(index));
    const double factor = std::sqrt(basis.get_orbit_size(index));
    for (const CompiledOperator& op : operators) {
      op.for_each_element(space, cursor, [&](std::int64_t target, Complex element) {
        append_image(column, op, basis, target == cursor.index ? cursor : space.get_cursor(target),
                     factor * element);
      });
    }
  });
}

SparseMatrix build_embedding(const Sector& basis) {
  SparseMatrix embedding(basis.get_product_space().size(), basis.get_dimension());
  std::vector<int> orbit_sizes(basis.get_dimension());
  for (std::int64_t index = 0; index < embedding.cols(); ++index) {
    orbit_sizes[index] = basis.get_orbit_size(index);
  }
  embedding.reserve(orbit_sizes);
  for (std::int64_t state = 0; state < embedding.rows(); ++state) {
    const std::int32_t index = basis.get_basis_index(state);
    if (index != Sector::kOutside) embedding.insert(state, index) = basis.get_amplitude(state);
  }
  embedding.makeCompressed();
  return embedding;
}

}  // namespace ethmeasure
