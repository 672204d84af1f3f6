#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#include "analysis/numbers.hpp"

// The arithmetic of every kernel for Lambda_1, shared by the back ends, which only distribute it
// over their threads. All pointers are to the back end's memory. A *map* calls run(item, group) for
// each item of each group. One with run<kWidth> computes kWidth consecutive items in a call.
namespace ethmeasure::lambda1 {

// By segment: the dot product of two real arrays. Segment i is the (i % chunks)-th chunk of the
// `length` numbers at offset (i / chunks) * stride.
struct DotProducts {
  static constexpr std::int64_t kChunkLength = 16384;

  const double* left = nullptr;
  const double* right = nullptr;
  std::int64_t length = 0;
  std::int64_t stride = 0;
  std::int64_t count = 1;

  [[nodiscard]] ETHMEASURE_HOST_DEVICE std::int64_t get_chunk_count() const {
    return (length + kChunkLength - 1) / kChunkLength;
  }
  [[nodiscard]] std::int64_t get_result_count() const { return count * get_chunk_count(); }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE double sum_lane(std::int64_t segment, int lane,
                                                       int lanes) const {
    const std::int64_t offset = segment / get_chunk_count() * stride;
    const std::int64_t first = segment % get_chunk_count() * kChunkLength;
    const std::int64_t last = first + kChunkLength < length ? first + kChunkLength : length;
    double sum = 0;
    for (std::int64_t i = offset + first + lane; i < offset + last; i += lanes) {
      sum += left[i] * right[i];
    }
    return sum;
  }
};

// target = factor * the sum of weight * source, for groups of `length` consecutive real numbers.
struct Combination {
  static constexpr int kMaxTerms = 5;
  struct Term {
    double weight = 0;
    const double* source = nullptr;
  };

  double* target = nullptr;
  Term terms[kMaxTerms];  // NOLINT(*-avoid-c-arrays): device code
  int term_count = 0;
  std::int64_t length = 0;
  std::int64_t groups = 1;
  const double* factors = nullptr;  // by group; 1 if null

  [[nodiscard]] std::int64_t get_item_count() const { return length; }
  [[nodiscard]] std::int64_t get_group_count() const { return groups; }
  template <int kWidth = 1>
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t group) const {
    const std::int64_t first = group * length + item;
    double sums[kWidth] = {};  // NOLINT(*-avoid-c-arrays)
    for (int term = 0; term < term_count; ++term) {
      for (int i = 0; i < kWidth; ++i)
        sums[i] += terms[term].weight * terms[term].source[first + i];
    }
    const double factor = factors != nullptr ? factors[group] : 1;
    for (int i = 0; i < kWidth; ++i) target[first + i] = factor * sums[i];
  }
};

// Refers to +-sqrt(weight) times an element of an array, or to its conjugate.
struct Link {
  static constexpr int kIndexShift = 24;
  std::int64_t bits = -1;  // zero, by default

  Link() = default;
  Link(std::int64_t index, bool negative, bool conjugate = false, int weight = 1)
      : bits(index << kIndexShift | weight << 2 | (conjugate ? 2 : 0) | (negative ? 1 : 0)) {}

  [[nodiscard]] ETHMEASURE_HOST_DEVICE std::int64_t get_index() const {
    return bits >> kIndexShift;
  }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE int get_weight() const {
    return static_cast<int>(bits & ((1 << kIndexShift) - 1)) >> 2;
  }
};

// Follows a link for each element of the target. Indices from `source_limit` on give zero.
struct Gather {
  Numbers source;
  Numbers target;
  const Link* links = nullptr;
  std::int64_t length = 0;
  std::int64_t groups = 1;
  std::int64_t source_stride = 0;
  std::int64_t target_stride = 0;
  std::int64_t source_limit = INT64_MAX;
  bool divides = false;             // by the root of the link's weight
  const double* factors = nullptr;  // by item; 1 if null

  [[nodiscard]] std::int64_t get_item_count() const { return length; }
  [[nodiscard]] std::int64_t get_group_count() const { return groups; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t group) const {
    const Link link = links[item];
    Amplitude value;
    if (link.bits >= 0 && link.get_index() < source_limit) {
      double factor = 1 - 2 * static_cast<double>(link.bits & 1);
      if (link.get_weight() > 1) {
        const double root = sqrt(static_cast<double>(link.get_weight()));
        factor *= divides ? 1 / root : root;
      }
      if (factors != nullptr) factor *= factors[item];
      value = source[group * source_stride + link.get_index()];
      value = {factor * value.re, factor * value.im * (1 - static_cast<double>(link.bits & 2))};
    }
    target.set(group * target_stride + item, value);
  }
};

// target[column][state] = amplitude[column] * vectors[state][index[column]], or 0 if index < 0.
struct Expansion {
  Numbers vectors;
  std::int64_t vector_length = 0;
  const std::int32_t* indices = nullptr;
  const Amplitude* amplitudes = nullptr;
  Numbers target;
  std::int64_t states = 0;
  std::int64_t columns = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return states; }
  [[nodiscard]] std::int64_t get_group_count() const { return columns; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t state, std::int64_t column) const {
    const std::int32_t index = indices[column];
    target.set(
        column * states + state,
        index < 0 ? Amplitude{} : amplitudes[column] * vectors[state * vector_length + index]);
  }
};

// The pattern of a sparse matrix, in compressed rows.
struct SparseRows {
  const std::int64_t* row_start = nullptr;
  const std::int32_t* columns = nullptr;
  std::int64_t row_count = 0;
};

// target = self_weight * target + matrix * source, for a real sparse matrix and a batch of
// row-major real matrices of `width` columns.
struct FilterProduct {
  SparseRows matrix;
  const double* weights = nullptr;
  // For bosons, an element has the code 256 * site + k and a further factor sqrt(k + x), where x is
  // moved_counts[site * width + column].
  const std::int32_t* boson_codes = nullptr;
  const std::uint8_t* moved_counts = nullptr;
  const double* source = nullptr;
  double* target = nullptr;
  double self_weight = 0;
  std::int64_t width = 0;
  std::int64_t batch = 1;
  std::int64_t source_stride = 0;
  std::int64_t target_stride = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return width; }
  [[nodiscard]] std::int64_t get_group_count() const { return batch * matrix.row_count; }
  template <int kWidth = 1>
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t group) const {
    const std::int64_t slot = batch > 1 ? group / matrix.row_count : 0;
    const std::int64_t row = group - slot * matrix.row_count;
    double* const result = target + slot * target_stride + row * width + item;
    double sums[kWidth] = {};  // NOLINT(*-avoid-c-arrays)
    for (int i = 0; i < kWidth && self_weight != 0; ++i) sums[i] = self_weight * result[i];
    for (std::int64_t k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      const double* const values = source + slot * source_stride + matrix.columns[k] * width + item;
      if (boson_codes == nullptr) {
        for (int i = 0; i < kWidth; ++i) sums[i] += weights[k] * values[i];
        continue;
      }
      const std::uint8_t* const moved = moved_counts + boson_codes[k] / 256 * width + item;
      for (int i = 0; i < kWidth; ++i) {
        const auto count = static_cast<double>(boson_codes[k] % 256 + moved[i]);
        sums[i] += weights[k] * sqrt(count) * values[i];
      }
    }
    for (int i = 0; i < kWidth; ++i) result[i] = sums[i];
  }
};

// target = matrix * source, for a sparse matrix and row-major matrices of `width` columns.
template <bool kComplex>
struct SparseProduct {
  static constexpr int kParts = kComplex ? 2 : 1;

  SparseRows matrix;
  const double* values = nullptr;
  const double* source = nullptr;
  double* target = nullptr;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return width; }
  [[nodiscard]] std::int64_t get_group_count() const { return matrix.row_count; }
  template <int kWidth = 1>
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t row) const {
    double sums[kParts][kParts * kWidth] = {};  // NOLINT(*-avoid-c-arrays)
    for (std::int64_t k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      const double* const factors = source + kParts * (matrix.columns[k] * width + item);
      for (int part = 0; part < kParts; ++part) {
        const double value = values[kParts * k + part];
        for (int i = 0; i < kParts * kWidth; ++i) sums[part][i] += value * factors[i];
      }
    }
    double* const result = target + kParts * (row * width + item);
    for (int i = 0; i < kParts * kWidth; ++i) {
      result[i] = sums[0][i];
      if constexpr (kComplex) result[i] += i % 2 == 0 ? -sums[1][i + 1] : sums[1][i - 1];
    }
  }
};

// Adds left * right^dagger to the elements of a sparse matrix. Both are row-major, of `width`
// columns.
template <bool kComplex>
struct SampledProduct {
  SparseRows matrix;
  std::int64_t max_row_length = 0;
  double* values = nullptr;
  const double* left = nullptr;
  const double* right = nullptr;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return max_row_length; }
  [[nodiscard]] std::int64_t get_group_count() const { return matrix.row_count; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t row) const {
    constexpr int kParts = kComplex ? 2 : 1;
    constexpr int kLanes = 8;  // independent sums, for SIMD
    const std::int64_t k = matrix.row_start[row] + item;
    if (k >= matrix.row_start[row + 1]) return;
    const std::int64_t length = kParts * width;
    const double* const x = left + row * length;
    const double* const y = right + matrix.columns[k] * length;
    double direct[kLanes] = {};   // NOLINT(*-avoid-c-arrays)
    double crossed[kLanes] = {};  // NOLINT(*-avoid-c-arrays)
    std::int64_t i = 0;
    for (; i + kLanes <= length; i += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) {
        direct[lane] += x[i + lane] * y[i + lane];
        if constexpr (kComplex) crossed[lane] += x[i + (lane ^ 1)] * y[i + lane];
      }
    }
    Amplitude sum;
    for (; i < length; ++i) {
      sum.re += x[i] * y[i];
      if constexpr (kComplex) sum.im += (i % 2 == 0 ? 1 : -1) * x[i ^ 1] * y[i];
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      sum.re += direct[lane];
      sum.im += lane % 2 == 0 ? crossed[lane] : -crossed[lane];
    }
    values[kParts * k] += sum.re;
    if constexpr (kComplex) values[2 * k + 1] += sum.im;
  }
};

// One symmetry block of a batch of operators, and the Fourier components from which it is formed.
// Each pair of orbits has a matrix Q of those, of the irrep's dimension. Each basis vector p of the
// block has an orbit and a vector u_p, and the block's element (p, q) is u_p^dagger Q u_q.
struct BlockView {
  Numbers components;  // by operator, pair of orbits and component; at this irrep's first one
  std::int64_t component_count = 0;
  std::int64_t component_stride = 0;  // between operators
  std::int64_t orbit_count = 0;
  int irrep_dimension = 1;

  double* block = nullptr;  // column-major
  std::int64_t dimension = 0;
  std::int64_t padded_dimension = 0;
  std::int64_t block_stride = 0;  // between operators, in the block's elements
  std::int64_t batch = 1;
  double weight = 1;  // of the components that are formed from it

  const std::int32_t* orbits = nullptr;       // by basis vector
  const std::int32_t* orbit_start = nullptr;  // by orbit, and one more: its first basis vector
  const Amplitude* vectors = nullptr;         // by basis vector

  // Where a real operator has a complex block, Q's imaginary parts follow its real ones.
  [[nodiscard]] ETHMEASURE_HOST_DEVICE std::int64_t get_imaginary_offset() const {
    return components.complex ? 0 : irrep_dimension * irrep_dimension;
  }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE std::int64_t find_pair(std::int64_t slot, std::int64_t left,
                                                              std::int64_t right) const {
    return slot * component_stride + (left * orbit_count + right) * component_count;
  }
};

// A real block has real components and vectors, whose imaginary parts the kernels skip.
template <bool kComplex>
ETHMEASURE_HOST_DEVICE Amplitude multiply_parts(Amplitude left, Amplitude right) {
  return kComplex ? left * right : Amplitude{left.re * right.re, 0};
}

// Both kernels use Hermiticity to read memory in order.
template <bool kComplex>
struct BlockFromComponents : BlockView {
  [[nodiscard]] std::int64_t get_item_count() const { return padded_dimension; }
  [[nodiscard]] std::int64_t get_group_count() const { return batch * padded_dimension; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t p, std::int64_t group) const {
    const std::int64_t slot = group / padded_dimension;
    const std::int64_t q = group % padded_dimension;
    const Numbers source{components.data, kComplex && components.complex};
    const std::int64_t imaginary_offset = kComplex ? get_imaginary_offset() : 0;
    Amplitude sum;
    if (p < dimension && q < dimension) {
      std::int64_t index = find_pair(slot, orbits[q], orbits[p]);
      for (int a = 0; a < irrep_dimension; ++a) {
        Amplitude row;
        for (int b = 0; b < irrep_dimension; ++b, ++index) {
          Amplitude value = source[index];
          if (imaginary_offset > 0) value.im = source[index + imaginary_offset].re;
          row += multiply_parts<kComplex>(value, vectors[p * irrep_dimension + b]);
        }
        sum += multiply_parts<kComplex>(vectors[q * irrep_dimension + a], row.conjugate());
      }
    }
    Numbers(block, kComplex).set(slot * block_stride + q * padded_dimension + p, sum);
  }
};

template <bool kComplex>
struct ComponentsFromBlock : BlockView {
  [[nodiscard]] std::int64_t get_item_count() const { return orbit_count; }
  [[nodiscard]] std::int64_t get_group_count() const { return batch * orbit_count; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t right, std::int64_t group) const {
    // Constant trip counts let the compiler unroll the common cases.
    if (irrep_dimension == 1) return run_irrep(right, group, 1);
    if (irrep_dimension == 2) return run_irrep(right, group, 2);
    run_irrep(right, group, irrep_dimension);
  }

 private:
  ETHMEASURE_HOST_DEVICE void run_irrep(std::int64_t right, std::int64_t group, int n) const {
    const std::int64_t slot = group / orbit_count;
    const std::int64_t left = group % orbit_count;
    const Numbers source{block, kComplex};
    const Numbers target{components.data, kComplex && components.complex};
    const std::int64_t imaginary_offset = kComplex ? get_imaginary_offset() : 0;
    const std::int64_t first_p = orbit_start[left];
    const std::int64_t first_q = orbit_start[right];
    const std::int64_t first = slot * block_stride + first_p * padded_dimension + first_q;
    const std::int64_t p_count = orbit_start[left + 1] - first_p;
    const std::int64_t q_count = orbit_start[right + 1] - first_q;
    std::int64_t index = find_pair(slot, left, right);
    for (int a = 0; a < n; ++a) {
      for (int b = 0; b < n; ++b, ++index) {
        Amplitude sum;
        for (int p = 0; p < n && p < p_count; ++p) {
          Amplitude row;
          for (int q = 0; q < n && q < q_count; ++q) {
            row += multiply_parts<kComplex>(source[first + p * padded_dimension + q],
                                            vectors[(first_q + q) * n + b]);
          }
          sum += multiply_parts<kComplex>(vectors[(first_p + p) * n + a], row.conjugate());
        }
        sum = {weight * sum.re, weight * sum.im};
        target.set(index, sum);
        if (imaginary_offset > 0) target.set(index + imaginary_offset, {sum.im, 0});
      }
    }
  }
};

using Map = std::variant<Combination, Gather, Expansion, FilterProduct, SparseProduct<false>,
                         SparseProduct<true>, SampledProduct<false>, SampledProduct<true>,
                         BlockFromComponents<false>, BlockFromComponents<true>,
                         ComponentsFromBlock<false>, ComponentsFromBlock<true>>;

}  // namespace ethmeasure::lambda1

namespace ethmeasure {

class Lambda1Kernels {
 public:
  virtual ~Lambda1Kernels() = default;

  // Adds each segment's product to its element of `results`.
  virtual void add(const lambda1::DotProducts& sum, double* results) = 0;
  virtual void run(const lambda1::Map& map) = 0;
};

}  // namespace ethmeasure
