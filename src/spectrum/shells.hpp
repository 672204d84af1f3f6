#pragma once

#include <span>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

struct Window {
  double min = 0;  // energies
  double max = 0;
  IndexRange states;
};

struct Shells {
  double half_width = 0;  // an energy
  Window window;
  IndexRange measured;              // all eigenstates, or the window's
  std::vector<IndexRange> members;  // the shell of each measured eigenstate; both ends ascend
};

// Both return indices into `energies`. A level within the sector's rounding error of the edge of a
// window or shell is inside.
Window find_window(const SectorSpectrum& sector, std::span<const double> energies,
                   const ShellSettings& settings);
Shells find_shells(const Eigensystem& system, int site_count, const ShellSettings& settings);

// Returns the same shells, with only `states` measured. They must be measured in `shells`.
Shells select_shells(const Shells& shells, IndexRange states);

// Returns the number of states in the largest shell, or 0 if no state is measured.
std::int64_t get_max_shell_size(const Shells& shells);

}  // namespace ethmeasure
