#pragma once

#include <Eigen/Core>

#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// Changes the basis within ranges of eigenvectors. `Scalar` is their element type. The long
// products run on the back end that holds them, and the small eigenproblems on the host.
template <class Scalar>
class SubspaceRotator {
 public:
  using Matrix = Eigen::MatrixX<Scalar>;
  using MatrixRef = Eigen::Ref<const Matrix>;  // of consecutive whole columns

  SubspaceRotator(const Eigenvectors& vectors, Algebra& algebra, Eigensolver& host_solver)
      : vectors_(vectors), algebra_(algebra), host_solver_(host_solver) {}

  // Copies the eigenvectors `states` to the consecutive columns that begin at `target`.
  void download(IndexRange states, Scalar* target) const {
    algebra_.download(target, vectors_.get_vector(states.first),
                      count_bytes(states.size() * vectors_.length));
  }
  [[nodiscard]] Matrix download(IndexRange states) const {
    Matrix columns(vectors_.length, states.size());
    download(states, columns.data());
    return columns;
  }

  // Returns V * right or V^dagger * right, where V holds the eigenvectors `states`.
  [[nodiscard]] Matrix multiply(IndexRange states, Form form, const MatrixRef& right) const {
    Matrix result(form == Form::kAdjoint ? states.size() : vectors_.length, right.cols());
    const Buffer right_buffer = algebra_.upload_copy(std::span(right.data(), right.size()));
    const Buffer result_buffer = algebra_.allocate(count_bytes(result.size()));
    algebra_.multiply({.type = vectors_.get_type(),
                       .rows = result.rows(),
                       .columns = result.cols(),
                       .inner = right.rows(),
                       .left = {vectors_.get_vector(states.first), vectors_.length},
                       .left_form = form,
                       .right = {right_buffer.get(), right.rows()},
                       .result = {result_buffer.get(), result.rows()}});
    algebra_.download(result.data(), result_buffer.get(), count_bytes(result.size()));
    return result;
  }
  // Returns V^dagger * images.
  [[nodiscard]] Matrix project(IndexRange states, const MatrixRef& images) const {
    return multiply(states, Form::kAdjoint, images);
  }
  // Replaces V by V * rotation.
  void rotate(IndexRange states, const Matrix& rotation) const {
    const Matrix rotated = multiply(states, Form::kPlain, rotation);
    algebra_.upload(vectors_.get_vector(states.first), rotated.data(), count_bytes(rotated.size()));
  }

  // Overwrites a Hermitian matrix by its eigenvectors, and returns its ascending eigenvalues.
  std::vector<double> diagonalize(Matrix& matrix) const {
    return host_solver_.solve_dense(reinterpret_cast<std::byte*>(matrix.data()), matrix.rows(), 1,
                                    vectors_.complex, true);
  }

 private:
  static std::int64_t count_bytes(std::int64_t count) { return count * sizeof(Scalar); }

  const Eigenvectors& vectors_;
  Algebra& algebra_;
  Eigensolver& host_solver_;
};

// Calls function(rotator) with the SubspaceRotator for the vectors' element type.
template <class Function>
decltype(auto) with_rotator(const Eigenvectors& vectors, Algebra& algebra, Eigensolver& host_solver,
                            Function&& function) {
  return vectors.complex ? function(SubspaceRotator<Complex>(vectors, algebra, host_solver))
                         : function(SubspaceRotator<double>(vectors, algebra, host_solver));
}

}  // namespace ethmeasure
