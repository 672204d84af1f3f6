#include <algorithm>

#include "backend/dense.hpp"
#include "core/sizes.hpp"
#include "support/backends.hpp"

namespace ethmeasure::test {
namespace {

class AlgebraTest : public BackendTest {};
ETHMEASURE_TEST_ON_BOTH_BACKENDS(AlgebraTest);

// A padded batch of matrices whose given form is rows x columns.
struct Operand {
  Operand(const MatrixProduct& product, std::int64_t rows, std::int64_t columns, Form form,
          std::mt19937& random, Algebra& algebra)
      : form(form) {
    if (form == Form::kAdjoint) std::swap(rows, columns);
    view.column_stride = rows + random() % 3;
    view.batch_stride = view.column_stride * columns + random() % 3;
    values = make_random_values(view.batch_stride * product.batch, product.type.complex, random);
    buffer = upload_as(product.type, values, algebra);
    view.data = buffer.get();
  }

  [[nodiscard]] std::int64_t get_offset(std::int64_t matrix, std::int64_t row,
                                        std::int64_t column) const {
    return matrix * view.batch_stride + column * view.column_stride + row;
  }
  Complex operator()(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return form == Form::kPlain ? values[get_offset(matrix, row, column)]
                                : std::conj(values[get_offset(matrix, column, row)]);
  }

  Form form;
  MatrixView view;
  std::vector<Complex> values;
  Buffer buffer;
};

TEST_P(AlgebraTest, MultipliesEveryTypeAndForm) {
  Algebra& algebra = backend().get_algebra();
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 96; ++trial) {
    const auto bit = [&](unsigned index) { return (trial >> index & 1U) != 0; };
    const auto size = [&](int max_size) {
      return 1 + static_cast<std::int64_t>(random() % max_size);
    };
    MatrixProduct product{.type = {bit(0), bit(1) ? Precision::kSingle : Precision::kDouble},
                          .rows = size(90),
                          .columns = size(40),
                          .inner = size(40),
                          .batch = size(5),
                          .left_form = bit(2) ? Form::kAdjoint : Form::kPlain,
                          .right_form = bit(3) ? Form::kAdjoint : Form::kPlain,
                          .accumulate = bit(4)};
    const Operand left(product, product.rows, product.inner, product.left_form, random, algebra);
    const Operand right(product, product.inner, product.columns, product.right_form, random,
                        algebra);
    Operand result(product, product.rows, product.columns, Form::kPlain, random, algebra);
    product.left = left.view;
    product.right = right.view;
    product.result = result.view;
    algebra.multiply(product);

    for (std::int64_t matrix = 0; matrix < product.batch; ++matrix) {
      for (std::int64_t cell = 0; cell < product.rows * product.columns; ++cell) {
        const auto [column, row] = std::div(cell, product.rows);
        Complex& sum = result.values[result.get_offset(matrix, row, column)];
        if (!product.accumulate) sum = 0;
        for (std::int64_t i = 0; i < product.inner; ++i) {
          sum += left(matrix, row, i) * right(matrix, i, column);
        }
      }
    }
    const auto actual = download_as(product.type, result.view.data, result.values.size(), algebra);
    for (std::size_t index = 0; index < actual.size(); ++index) {
      ASSERT_LT(std::abs(actual[index] - result.values[index]), bit(1) ? 1e-4 : 1e-13) << trial;
    }
  }
}

TEST_P(AlgebraTest, BuffersAreAlignedAndCanBeCleared) {
  Algebra& algebra = backend().get_algebra();
  for (const std::int64_t bytes : {kKiB + 1, 9 * kMiB + 5, kKiB + 1, 9 * kMiB + 3}) {
    std::vector<char> values(bytes, 7);
    const Buffer buffer = algebra.upload_copy(values);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.get()) % 128, 0U);
    algebra.zero(buffer.get(), bytes - 1);
    algebra.download(values.data(), buffer.get(), bytes);
    EXPECT_EQ(std::count(values.begin(), values.end(), 0), bytes - 1);
    EXPECT_EQ(values.back(), 7);
  }
  EXPECT_NE(algebra.allocate(0), nullptr);
}

TEST_P(AlgebraTest, ThrowsOnOversizedAllocationAndStaysUsable) {
  EXPECT_THROW(backend().get_algebra().allocate(kGiB * kMiB), ResourceError);
  EXPECT_NE(backend().get_algebra().allocate(kMiB), nullptr);
}

}  // namespace
}  // namespace ethmeasure::test
