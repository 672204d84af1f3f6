#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/record.hpp"
#include "spectrum/shells.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure {

// What is known of a run before it is diagonalized.
struct RunSize {
  const RunSpec& spec;
  const SectorChoice& choice;
  double product_state_count = 0;

  // Returns an estimate of the number of eigenstates in the selection.
  [[nodiscard]] double count_states(StateSelection selection) const;
  [[nodiscard]] double count_measured_states() const { return count_states(spec.shells.states); }
};

// Returns the fraction of the levels in the central part of a typical spectrum whose width is
// `relative_width` times E_max - E_min.
double estimate_central_fraction(double relative_width);

// How the values of an output from the steps of one run combine.
enum class MergeRule : std::uint8_t {
  kFirst,  // only the first step has it
  kSum,
  kMax,
  kJoin,        // a list of the distinct texts
  kEqual,       // they must agree
  kEqualEnergy  // they must agree to within the rounding error of the energies
};

// Which summaries read an output. Those with curves read both kinds.
enum class SummaryUse : std::uint8_t { kMeans, kCurves, kNone };

// Declares a dataset or an attribute of a run.
struct RunOutput {
  // Each * stands for one component of a dataset's path.
  std::string name;
  // Returns its size in bytes. Null for an attribute.
  double (*estimate_bytes)(const RunSize& size) = nullptr;
  SummaryUse summary = SummaryUse::kNone;
  MergeRule merge = MergeRule::kFirst;
};

// The size of a dataset with one number for each measured eigenstate.
inline double estimate_column_bytes(const RunSize& size) {
  return 8 * size.count_measured_states();
}

template <class T>
Dataset make_column(std::vector<T> values) {
  const std::int64_t size = std::ssize(values);
  return {{size}, std::move(values)};
}
// Returns the column of the indices in `range`.
Dataset make_index_column(IndexRange range);

// Returns what every step of a run records about its levels: `energy`, `state`, `shell_size` and
// `rounding_error`.
Record make_level_record(const Eigensystem& system, const Shells& shells);

// The following functions use the declarations of the pipeline and of all stages.

// Returns the approximate size of a run in the results file, in bytes.
double estimate_stored_bytes(const RunSize& size);

// Whether such a summary reads this attribute or dataset, or anything in this subgroup (ending in
// '/').
bool is_summarized(std::string_view name, SummaryUse use);

// Merges the record of a run's next step into `total`, which starts empty. Returns an error message
// if they disagree.
[[nodiscard]] std::optional<std::string> merge_step(Record& total, Record step);

// Converts `total`, in which all steps are merged, into the run's record. Returns an error message
// if a self-check fails.
[[nodiscard]] std::optional<std::string> finalize_record(Record& total);

}  // namespace ethmeasure
