#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/record.hpp"
#include "spectrum/shells.hpp"

namespace ethmeasure {

// Returns the bound on the error of the record's energies. Release 1.0.0 did not store it, and
// treated energies as equal within this distance.
double read_rounding_error(const Record& record);

// Throws InputError, whose message starts with `label`, if there is no such attribute of type T.
template <class T>
const T& get_stored_attribute(const Record& record, const std::string& name,
                              const std::string& label) {
  const auto found = record.attributes.find(name);
  if (found == record.attributes.end() || !std::holds_alternative<T>(found->second)) {
    throw InputError(label + " has been altered: its attribute " + name +
                     " is missing, or of another type");
  }
  return std::get<T>(found->second);
}

// A validated view of a run's record, with its levels and its window. The functions throw
// InputError if the record was altered.
class StoredRun {
 public:
  // `record` must outlive the view. `label` names the run in messages. `read_spec` returns the
  // settings in the run's `config`, and is called at most once. `own_window` is false if the
  // record's window settings were replaced after the run.
  explicit StoredRun(const Record& record, std::string label = "a run",
                     std::function<RunSpec()> read_spec = {}, bool own_window = true);

  [[nodiscard]] const Record& get_record() const { return record_; }
  [[nodiscard]] bool has_own_window() const { return own_window_; }
  // Parses the config, so it is slow.
  [[nodiscard]] const RunSpec& get_spec() const;

  // The states of a degenerate level have equal energies.
  [[nodiscard]] std::span<const double> get_energies() const { return energies_; }
  [[nodiscard]] const SectorSpectrum& get_spectrum() const { return spectrum_; }
  // Returns the indices into get_energies() of the states in the window.
  [[nodiscard]] IndexRange get_window() const { return window_; }
  // Returns the number of states in the window's smallest shell, or 0 if the window is empty.
  [[nodiscard]] std::int64_t get_min_shell_size() const;

  template <class T>
  [[nodiscard]] const T& get_attribute(const std::string& name) const {
    return get_stored_attribute<T>(record_, name, label_);
  }
  // Returns an attribute that is an integer or a real number.
  [[nodiscard]] double get_number(const std::string& name) const;

  // A negative `size` accepts any size.
  template <class T = double>
  [[nodiscard]] std::span<const T> get_array(const std::string& name,
                                             std::int64_t size = -1) const {
    const auto found = record_.datasets.find(name);
    const auto* values = found == record_.datasets.end()
                             ? nullptr
                             : std::get_if<std::vector<T>>(&found->second.values);
    if (values == nullptr || (size >= 0 && std::ssize(*values) != size)) {
      throw_error("has been altered: its dataset " + name +
                  " is missing, or of another type or size");
    }
    return *values;
  }
  // Returns the window's rows of a dataset with `column_count` values for each measured state.
  template <class T = double>
  [[nodiscard]] std::span<const T> get_window_rows(const std::string& name,
                                                   std::int64_t column_count = 1) const {
    const std::int64_t first_row = window_.size() > 0 ? window_.first - measured_.first : 0;
    return get_array<T>(name, measured_.size() * column_count)
        .subspan(first_row * column_count, window_.size() * column_count);
  }

  // `problem` continues a sentence about the run.
  [[noreturn]] void throw_error(const std::string& problem) const;

 private:
  const Record& record_;
  std::string label_;
  std::function<RunSpec()> read_spec_;
  bool own_window_;
  mutable std::optional<RunSpec> spec_;
  std::vector<double> energies_;
  SectorSpectrum spectrum_;
  IndexRange measured_;
  IndexRange window_;
};

}  // namespace ethmeasure
