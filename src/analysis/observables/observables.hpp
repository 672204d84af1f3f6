#pragma once

#include <string>
#include <vector>

#include "analysis/stage.hpp"

namespace ethmeasure {

// Each array is the dataset observables/NAME/MEMBER.
struct ObservableStatistics {
  std::vector<double> diagonal;              // by measured eigenstate
  std::vector<double> microcanonical;        // by measured eigenstate
  std::vector<double> offdiagonal_variance;  // by frequency bin; NaN where there is no pair
};

struct PairBins;

// Returns the statistics of each observable; only the diagonal ones if `bins` is null.
std::vector<ObservableStatistics> compute_observables(const StageInput& input,
                                                      std::span<const Observable> observables,
                                                      const PairBins* bins);

StageCost estimate_observables_cost(const RunSpec& spec, const SectorChoice& choice);

}  // namespace ethmeasure
