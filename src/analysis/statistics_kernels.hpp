#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "analysis/numbers.hpp"

// The arithmetic of every statistics kernel, shared by the back ends, which only distribute it over
// their threads. All pointers are to the back end's memory.
namespace ethmeasure {

// A *sum* has get_result_count() results. Each is the total of sum_lane(result, lane, lanes) over
// the lanes.

// By state: the sum of weight * |entry|^4 over its vector.
struct FourthPowers {
  Numbers vectors;
  const double* weight = nullptr;
  std::int64_t length = 0;
  std::int64_t states = 0;

  [[nodiscard]] std::int64_t get_result_count() const { return states; }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE double sum_lane(std::int64_t state, int lane,
                                                       int lanes) const {
    double sum = 0;
    for (std::int64_t i = lane; i < length; i += lanes) {
      const double probability = vectors[state * length + i].norm();
      sum += weight[i] * probability * probability;
    }
    return sum;
  }
};

// By image: the real part of its overlap with the vector that it was computed from.
struct RealOverlaps {
  Numbers vectors;
  Numbers images;  // `operators` of them for each vector
  std::int64_t length = 0;
  std::int64_t states = 0;
  std::int64_t operators = 0;

  [[nodiscard]] std::int64_t get_result_count() const { return states * operators; }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE double sum_lane(std::int64_t image, int lane,
                                                       int lanes) const {
    const std::int64_t state = image / operators;
    double sum = 0;
    for (std::int64_t i = lane; i < length; i += lanes) {
      const Amplitude left = vectors[state * length + i];
      const Amplitude right = images[image * length + i];
      sum += left.re * right.re + left.im * right.im;
    }
    return sum;
  }
};

// By operator and bin: the sum of |element|^2 over the bin's rows in every state's column.
struct BinnedNorms {
  Numbers elements;                     // states x operators x rows
  const std::int32_t* edges = nullptr;  // states x (bins + 1), descending rows
  std::int64_t first_row = 0;           // in the numbering of `edges`
  std::int64_t rows = 0;
  std::int64_t states = 0;
  std::int64_t operators = 0;
  std::int64_t bins = 0;

  [[nodiscard]] std::int64_t get_result_count() const { return operators * bins; }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE double sum_lane(std::int64_t index, int lane,
                                                       int lanes) const {
    double sum = 0;
    for (std::int64_t state = 0; state < states; ++state) {
      const std::int32_t* edge = edges + state * (bins + 1) + index % bins;
      const std::int64_t column = (state * operators + index / bins) * rows - first_row;
      for (std::int64_t row = edge[1] + lane; row < edge[0]; row += lanes) {
        sum += elements[column + row].norm();
      }
    }
    return sum;
  }
};

// A *map* is run(item, group) for each of get_item_count() x get_group_count(), in any order.

// images = (a matrix in compressed columns)^dagger * vectors. Its values have the vectors' type.
struct SparseImages {
  static constexpr int kGroup = 4;  // vectors per pass over the matrix

  const std::int64_t* column_start = nullptr;
  const std::int32_t* row = nullptr;
  Numbers value;
  Numbers vectors;
  Numbers images;
  std::int64_t length = 0;
  std::int64_t columns = 0;
  std::int64_t states = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return columns; }
  [[nodiscard]] std::int64_t get_group_count() const { return (states + kGroup - 1) / kGroup; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t column, std::int64_t group) const {
    vectors.complex ? run_typed<true>(column, group * kGroup)
                    : run_typed<false>(column, group * kGroup);
  }

  template <bool kComplex>
  ETHMEASURE_HOST_DEVICE void run_typed(std::int64_t column, std::int64_t first) const {
    constexpr int kComponents = kComplex ? 2 : 1;
    const double* vector[kGroup];
    for (int i = 0; i < kGroup; ++i) {
      vector[i] = vectors.data + (first + i < states ? first + i : first) * length * kComponents;
    }
    Amplitude sum[kGroup];
    for (std::int64_t entry = column_start[column]; entry < column_start[column + 1]; ++entry) {
      const double* left = value.data + entry * kComponents;
      for (int i = 0; i < kGroup; ++i) {
        const double* right = vector[i] + std::int64_t{row[entry]} * kComponents;
        if constexpr (kComplex) {
          sum[i].re += left[0] * right[0] + left[1] * right[1];
          sum[i].im += left[0] * right[1] - left[1] * right[0];
        } else {
          sum[i].re += left[0] * right[0];
        }
      }
    }
    for (int i = 0; i < kGroup; ++i) {
      if (first + i < states) images.set((first + i) * columns + column, sum[i]);
    }
  }
};

// For each vector, result[item] = factor[item] * vector[source[item]].
struct GatheredAmplitudes {
  const std::int32_t* source = nullptr;
  Numbers factor;
  Numbers vectors;
  Numbers result;
  std::int64_t length = 0;
  std::int64_t entries = 0;
  std::int64_t states = 0;

  [[nodiscard]] std::int64_t get_item_count() const { return entries; }
  [[nodiscard]] std::int64_t get_group_count() const { return states; }
  ETHMEASURE_HOST_DEVICE void run(std::int64_t item, std::int64_t state) const {
    const Amplitude left = factor[item];
    const Amplitude right = vectors[state * length + source[item]];
    result.set(state * entries + item,
               {left.re * right.re - left.im * right.im, left.re * right.im + left.im * right.re});
  }
};

using StatisticsSum = std::variant<FourthPowers, RealOverlaps, BinnedNorms>;
using StatisticsMap = std::variant<SparseImages, GatheredAmplitudes>;

// Calls take effect in order with those of the back end's Algebra, and are bitwise reproducible.
class StatisticsKernels {
 public:
  virtual ~StatisticsKernels() = default;

  // Adds each of the sum's results to `results`, in the back end's memory.
  virtual void add(const StatisticsSum& sum, double* results) = 0;
  // Runs every item of the map for every group.
  virtual void run(const StatisticsMap& map) = 0;
};

}  // namespace ethmeasure
