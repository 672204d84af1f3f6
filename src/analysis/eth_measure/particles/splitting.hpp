#pragma once

#include <cstdint>
#include <vector>

#include "analysis/eth_measure/particle_kernels.hpp"
#include "basis/sector.hpp"
#include "linalg/algebra.hpp"

namespace ethmeasure::particles {

// Returns `space` with the holes as its particles, for fermions above half filling, and otherwise
// unchanged. Holes span the same m-body operators.
HilbertSpace get_measured_space(const HilbertSpace& space);

// The ways to split a sector's states into kept and traced particles, for up to m_max kept ones.
class Splitting {
 public:
  // MergeTables with the buffers that they point to.
  struct Uploaded {
    std::vector<Buffer> buffers;
    MergeTables tables;
  };

  Splitting(const Sector& basis, int m_max);

  [[nodiscard]] const HilbertSpace& get_hilbert_space() const {
    return space_;
  }  // see get_measured_space()
  [[nodiscard]] std::int64_t get_dimension() const { return dimension_; }
  [[nodiscard]] bool has_real_basis() const { return real_basis_; }
  [[nodiscard]] bool has_reflection() const { return mirrored_; }  // a pure reflection is resolved
  [[nodiscard]] int get_shift_count() const { return space_.lattice.site_count / unit_cell_; }

  // Return the shape of each momentum block of M for `kept` particles. An orbit that lacks the
  // momentum is a row or column of zeros.
  [[nodiscard]] std::int64_t get_row_count(int kept) const {
    return std::ssize(orbits_[kept].weights);
  }
  [[nodiscard]] std::int64_t get_column_count(int kept) const {
    return get_row_count(space_.get_particle_count() - kept);
  }

  // Copies the tables for `kept` particles to the back end.
  [[nodiscard]] Uploaded upload(int kept, Algebra& algebra) const;
  [[nodiscard]] double get_uploaded_bytes(int kept) const;

 private:
  struct Orbits {
    std::vector<std::uint8_t> digits;
    std::vector<double> weights;
  };

  void find_orbits(int particles);
  void copy_basis(const Sector& basis);
  void tabulate_sites();

  HilbertSpace space_;
  std::int64_t dimension_;
  bool real_basis_;
  bool mirrored_ = false;
  int unit_cell_;               // L unless k is resolved
  std::vector<Orbits> orbits_;  // by number of particles; only those in use
  std::vector<std::uint32_t> states_up_to_;
  std::vector<double> site_factors_;
  std::vector<std::int32_t> basis_index_;
  std::vector<double> amplitudes_;
};

}  // namespace ethmeasure::particles
