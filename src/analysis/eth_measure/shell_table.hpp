#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/kernel_set.hpp"
#include "core/progress.hpp"
#include "spectrum/shells.hpp"

namespace ethmeasure {

// Measures any list of *features* that are linear in |alpha><alpha|, such as Pauli coefficients or
// entries of a reduced density matrix. Features are real numbers; a complex one counts as two.

// Consecutive features whose squared deviations add up to one result.
struct FeatureSegment {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct FeatureLayout {
  Precision precision = Precision::kDouble;
  std::int64_t width = 0;                // features in a state's row; must be even
  std::vector<FeatureSegment> segments;  // disjoint; features outside them are never read
  std::int64_t states_per_fill = 1;      // the maximum for one call of `fill`
};

// Writes one row of features for each of the states, one after another, in the back end's memory.
using FillFeatures = std::function<void(IndexRange states, std::byte* rows)>;

// Returns how many rows compute_segment_deviations() allocates, scratch included, for `states`
// eigenstates in shells of at most `shell_size`.
std::int64_t count_table_rows(std::int64_t states, std::int64_t shell_size,
                              std::int64_t states_per_fill);
// Returns an upper bound on the bytes that it allocates besides those rows.
std::int64_t get_table_overhead_bytes(std::int64_t states, std::int64_t segments);

// Returns the eigenstates from the start of the first shell to the end of the last.
IndexRange get_shell_span(const Shells& shells);

// Returns, for each measured state and segment (states x segments, row-major), the sum over the
// segment of (feature - its mean over the shell)^2. Calls `fill` once for each state that it needs,
// in ascending order, and reports progress after each call.
std::vector<double> compute_segment_deviations(const FeatureLayout& layout,
                                               const FillFeatures& fill, const Shells& shells,
                                               const KernelSet& kernels, const Progress& progress);

}  // namespace ethmeasure
