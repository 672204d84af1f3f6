#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/record.hpp"

namespace ethmeasure {

inline constexpr std::int64_t kFormatVersion = 1;

using RunNames = std::set<std::string>;

// Returns whether to read `name`, such as "energy" or "observables/zz/diagonal". It is also called
// for subgroups, as "observables/" and "observables/zz/".
using NameFilter = std::function<bool(std::string_view name)>;

inline bool accept_all_names(std::string_view /*name*/) { return true; }
inline bool reject_all_names(std::string_view /*name*/) { return false; }

// Reads a results file run by run. HDF5 is not thread-safe, even across different files.
class ResultsFile {
 public:
  // Throws InputError if `path` is missing, truncated, not a results file or of a later format.
  explicit ResultsFile(const std::filesystem::path& path);
  ResultsFile(ResultsFile&&) noexcept;
  ResultsFile& operator=(ResultsFile&&) noexcept;
  ~ResultsFile();

  // Returns the sorted names of the runs: the groups under /runs that have the attribute `terms_id`
  // or cannot be read. A name is the same in every file that holds that run.
  [[nodiscard]] const std::vector<std::string>& run_names() const;

  // Returns the datasets and attributes of `run` that the filters accept. Throws InputError if the
  // run is damaged.
  [[nodiscard]] Record read(const std::string& run, const NameFilter& datasets = accept_all_names,
                            const NameFilter& attributes = accept_all_names) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

// Adds `runs`, keyed by name, to the results file `path`, which is created if it is missing. A run
// that is already stored is not replaced.
void add_runs(const std::filesystem::path& path, const std::map<std::string, Record>& runs);

}  // namespace ethmeasure
