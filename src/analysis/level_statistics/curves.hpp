#pragma once

#include <span>
#include <vector>

#include "analysis/averages.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

// Adds one sector's spectrum to these curves of the list, which it appends if they are missing: the
// density of states, the distributions of gap ratios and unfolded spacings, the number variance and
// the form factor. All but the first use the central fraction `bulk` of the levels.
void add_spectral_curves(const SectorSpectrum& sector, std::span<const double> energies,
                         double bulk, std::vector<Curve>& curves);

}  // namespace ethmeasure
