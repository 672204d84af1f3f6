#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index_range.hpp"

// These take ascending energies that are equal within a degenerate level.
namespace ethmeasure {

// Returns the central fraction `bulk` of `count` levels.
IndexRange get_bulk_levels(std::int64_t count, double bulk);

// Returns min/max of each two consecutive gaps among `levels`, without the pairs in which both
// vanish.
std::vector<double> compute_gap_ratios(std::span<const double> energies, IndexRange levels);

// Returns NaN if there is no such pair.
double compute_mean_gap_ratio(std::span<const double> energies, IndexRange levels);

// Returns, for each eigenstate, how many have its energy.
std::vector<std::int64_t> compute_multiplicities(std::span<const double> energies);

// Returns how many eigenstates share their energy with another.
std::int64_t count_degenerate_states(std::span<const double> energies);

}  // namespace ethmeasure
