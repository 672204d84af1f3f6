#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/stored_run.hpp"

namespace ethmeasure {

// Shells with fewer states than this give a poor microcanonical average.
inline constexpr std::int64_t kMinShellSize = 10;

// A way in which the results of a run can mislead. Jobs log these, and summaries count them.
struct WarningKind {
  std::string_view name;   // of its column in CSV
  std::string_view label;  // for people
  // Returns the message if the warning applies to the run.
  std::optional<std::string> (*check)(const StoredRun& run);
};

// Indices into kWarningKinds.
enum WarningIndex : std::uint8_t {
  kEmptyWindow,
  kSmallShells,
  kDegenerate,
  kUnresolved,
  kWeakSymmetry,
  kUntested,
  kInaccurate,
  kStalled,
  kWarningCount
};

extern const std::array<WarningKind, kWarningCount> kWarningKinds;

// Returns the message of kUnresolved for a comma-separated list of symmetries, which may be empty.
std::optional<std::string> check_unresolved_symmetries(const std::string& names);

}  // namespace ethmeasure
