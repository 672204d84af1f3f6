#pragma once

#include "storage/results_file.hpp"

namespace ethmeasure {

// The entries under /runs of a results file.
struct ResultsIndex {
  RunNames runs;          // includes damaged_runs
  RunNames damaged_runs;  // entries that cannot be read
  RunNames user_entries;  // groups, datasets and links that are not runs
};

}  // namespace ethmeasure
