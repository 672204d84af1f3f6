#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/index_range.hpp"
#include "linalg/algebra.hpp"

namespace ethmeasure {

// Eigenvectors in double precision, one after another, in a back end's memory.
struct Eigenvectors {
  std::shared_ptr<std::byte> data;
  std::int64_t length = 0;  // of each
  bool complex = false;

  [[nodiscard]] ScalarType get_type() const { return {complex, Precision::kDouble}; }
  [[nodiscard]] std::byte* get_vector(std::int64_t index) const {
    return data.get() + index * length * get_type().bytes();
  }
};

// Describes the whole spectrum of a sector, whichever of its eigenpairs were computed.
struct SectorSpectrum {
  std::int64_t dimension = 0;
  double energy_min = 0;
  double energy_max = 0;
  double energy_mean = 0;
  double rounding_error = 0;  // a bound on the error of one computed energy

  [[nodiscard]] double get_width() const { return energy_max - energy_min; }
};

// Some consecutive eigenpairs of a sector.
struct Eigensystem {
  SectorSpectrum sector;
  std::vector<double> energies;  // ascending; after refine_levels(), equal within a level
  Eigenvectors vectors;
};

// Takes all eigenvalues of a non-empty sector, ascending.
SectorSpectrum describe_spectrum(std::span<const double> energies, double rounding_error);

// Returns a bound on the error of a dense solver's eigenvalues, for a matrix with this norm.
double estimate_rounding_error(double norm, std::int64_t dimension);

// Returns the ranges of consecutive states whose energies are at most `max_gap` apart. With the
// default, they are the levels.
std::vector<IndexRange> find_clusters(std::span<const double> energies, double max_gap = 0);

// Gives the states of each cluster with gaps up to `tolerance` their central energy.
void equalize_levels(std::span<double> energies, double tolerance);

// Returns the eigenvectors `states` on the host, one after another.
std::vector<Complex> download_vectors(const Eigenvectors& vectors, IndexRange states,
                                      Algebra& algebra);

}  // namespace ethmeasure
