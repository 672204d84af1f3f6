#pragma once

#include "basis/sector.hpp"
#include "core/sparse_matrix.hpp"
#include "operators/compiled_operator.hpp"

// These functions take Hermitian operators, and store no element that is only the rounding error of
// contributions that cancel.
namespace ethmeasure {

// Returns the matrix of an operator that has the sector's symmetries.
SparseMatrix build_symmetric_matrix(const CompiledOperator& op, const Sector& basis);

// Returns the block within the sector of an operator that may break its symmetries.
SparseMatrix build_projected_matrix(const CompiledOperator& op, const Sector& basis);

// Returns the matrix of the sum of the operators' squares, which must have the sector's symmetries.
SparseMatrix build_sum_of_squares(const std::vector<CompiledOperator>& operators,
                                  const Sector& basis);

// Returns the amplitudes of the basis vectors (columns) on the product states (rows).
SparseMatrix build_embedding(const Sector& basis);

}  // namespace ethmeasure
