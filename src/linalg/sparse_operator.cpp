#include "linalg/sparse_operator.hpp"

#include "core/parallel.hpp"

namespace ethmeasure {
namespace {

// The shift is subtracted from the diagonal first, so that a large common energy costs no digits.
template <class Scalar, class Extended>
void multiply_extended(const Eigen::SparseMatrix<Extended>& matrix, std::byte* vectors,
                       std::span<const double> shifts) {
  const Eigen::VectorX<long double> diagonal = Eigen::VectorX<Extended>(matrix.diagonal()).real();
  const Eigen::SparseMatrix<Extended> lower =
      matrix.template triangularView<Eigen::StrictlyLower>();
  Eigen::Map<Eigen::MatrixX<Scalar>> columns(reinterpret_cast<Scalar*>(vectors), matrix.rows(),
                                             std::ssize(shifts));
  for_each_block(columns.cols(), 1, [&](std::int64_t index, std::int64_t) {
    const Eigen::VectorX<Extended> vector = columns.col(index).template cast<Extended>();
    Eigen::VectorX<Extended> image = (diagonal.array() - shifts[index]) * vector.array();
    image.noalias() += lower * vector;
    image.noalias() += lower.adjoint() * vector;
    columns.col(index) = image.template cast<Scalar>();
  });
}

}  // namespace

SparseOperator::SparseOperator(SparseMatrix&& matrix, bool real_basis)
    : real_(real_basis && has_real_elements(matrix)), norm_bound_(compute_norm_bound(matrix)) {
  matrix_.swap(matrix);
}

void SparseOperator::for_each_lower_element(const ElementVisitor& visit) const {
  for (std::int64_t column = 0; column < matrix_.cols(); ++column) {
    for (SparseMatrix::InnerIterator element(matrix_, column); element; ++element) {
      if (element.row() >= column) visit(element.row(), column, element.value());
    }
  }
}

void SparseOperator::multiply_shifted(std::byte* vectors, bool complex,
                                      std::span<const double> shifts) const {
  using LongComplex = std::complex<long double>;
  if (complex) {
    multiply_extended<Complex, LongComplex>(matrix_.cast<LongComplex>(), vectors, shifts);
  } else {
    multiply_extended<double, long double>(matrix_.real().cast<long double>(), vectors, shifts);
  }
}

}  // namespace ethmeasure
