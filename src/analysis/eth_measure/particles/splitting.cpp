#include "analysis/eth_measure/particles/splitting.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/sizes.hpp"

namespace ethmeasure::particles {
namespace {

// Whether the operation only sends each site j to image(0) + step * j, around the ring.
bool is_site_map(const SymmetryOperation& operation, int sites, int step) {
  if (operation.flip || std::ssize(operation.site_image) != sites) return false;
  for (int site = 0; site < sites; ++site) {
    const int image = (operation.site_image[0] + step * site + sites) % sites;
    if (operation.site_image[site] != image) return false;
  }
  return true;
}

template <class T>
double get_byte_count(const std::vector<T>& values) {
  return static_cast<double>(values.size() * sizeof(T));
}

}  // namespace

HilbertSpace get_measured_space(const HilbertSpace& space) {
  HilbertSpace measured = space;
  measured.charges[kOccupation] = space.get_max_bodies();
  return measured;
}

Splitting::Splitting(const Sector& basis, int m_max)
    : space_(get_measured_space(basis.get_hilbert_space())),
      dimension_(basis.get_dimension()),
      real_basis_(basis.is_real()),
      unit_cell_(space_.lattice.site_count),
      orbits_(space_.get_particle_count() + 1) {
  for (const ResolvedSymmetry& symmetry : basis.get_spec().symmetries) {
    const SymmetryOperation& operation = symmetry.operation;
    if (is_site_map(operation, space_.lattice.site_count, 1)) {
      unit_cell_ = std::gcd(unit_cell_, operation.site_image[0]);
    }
    mirrored_ = mirrored_ || is_site_map(operation, space_.lattice.site_count, -1);
  }
  for (int kept = 1; kept <= std::min(m_max, space_.get_particle_count() - 1); ++kept) {
    find_orbits(kept);
    find_orbits(space_.get_particle_count() - kept);
  }
  copy_basis(basis);
  tabulate_sites();
}

// Selects the lexicographically smallest state of each orbit.
void Splitting::find_orbits(int particles) {
  Orbits& orbits = orbits_[particles];
  if (!orbits.weights.empty()) return;
  const ProductSpace product_space(space_, {particles});
  const int sites = space_.lattice.site_count;
  std::array<std::uint8_t, 2 * kMaxSites> doubled_digits{};
  for (auto cursor = product_space.get_cursor(0); cursor.index < product_space.size();
       product_space.advance(cursor)) {
    std::copy_n(cursor.state.begin(), sites, doubled_digits.begin());
    std::copy_n(cursor.state.begin(), sites, doubled_digits.begin() + sites);
    int period = 0;
    int order = 0;
    do {
      period += unit_cell_;
      order = std::memcmp(&doubled_digits[period], doubled_digits.data(), sites);
    } while (order > 0);
    if (order == 0) {
      orbits.digits.insert(orbits.digits.end(), doubled_digits.begin(),
                           doubled_digits.begin() + sites);
      orbits.weights.push_back(std::sqrt(static_cast<double>(period) / sites));
    }
  }
}

// Swapping filled and empty sites reverses the order of the states. Taking the fermions on the
// sites i out of the full chain gives a sign (-1)^(sum of i), up to one common to all states.
void Splitting::copy_basis(const Sector& basis) {
  const bool holes = space_ != basis.get_hilbert_space();
  const ProductSpace& product_space = basis.get_product_space();
  const std::int64_t states = product_space.size();
  basis_index_.resize(states);
  amplitudes_.resize(2 * states);
  ProductSpace::Cursor cursor = product_space.get_cursor(0);
  for (std::int64_t state = 0; state < states; ++state) {
    Complex amplitude = basis.get_amplitude(state);
    if (holes) {
      if (state > 0) product_space.advance(cursor);
      for (int site = 1; site < space_.lattice.site_count; site += 2) {
        if (cursor.state[site] == 0) amplitude = -amplitude;
      }
    }
    const std::int64_t index = holes ? states - 1 - state : state;
    basis_index_[index] = basis.get_basis_index(state);
    amplitudes_[2 * index] = amplitude.real();
    amplitudes_[2 * index + 1] = amplitude.imag();
  }
}

void Splitting::tabulate_sites() {
  const int width = space_.get_particle_count() + 1;
  const int radix = space_.local_space.get_dimension();
  states_up_to_.assign(static_cast<std::size_t>(space_.lattice.site_count) * width, 0);
  std::fill_n(states_up_to_.begin(), width, 1);
  for (int site = 1; site < space_.lattice.site_count; ++site) {
    for (int max_particles = 0; max_particles < width; ++max_particles) {
      for (int digit = 0; digit < std::min(radix, max_particles + 1); ++digit) {
        states_up_to_[site * width + max_particles] +=
            states_up_to_[(site - 1) * width + max_particles - digit];
      }
    }
  }
  for (int kept_digit = 0; kept_digit < width; ++kept_digit) {
    for (int traced_digit = 0; traced_digit < width; ++traced_digit) {
      site_factors_.push_back(kept_digit + traced_digit < radix
                                  ? std::sqrt(binomial(kept_digit + traced_digit, kept_digit))
                                  : 0);
    }
  }
}

Splitting::Uploaded Splitting::upload(int kept, Algebra& algebra) const {
  Uploaded uploaded;
  const auto upload_values = [&]<class T>(const std::vector<T>& values) {
    return reinterpret_cast<const T*>(
        uploaded.buffers.emplace_back(algebra.upload_copy(values)).get());
  };
  const auto upload_orbits = [&](const Orbits& orbits) {
    return OrbitTable{upload_values(orbits.digits), upload_values(orbits.weights)};
  };
  uploaded.tables = {.sites = space_.lattice.site_count,
                     .particles = space_.get_particle_count(),
                     .unit_cell = unit_cell_,
                     .shifts = get_shift_count(),
                     .fermions = space_.has_fermions(),
                     .states_up_to = upload_values(states_up_to_),
                     .site_factors = upload_values(site_factors_),
                     .basis_index = upload_values(basis_index_),
                     .amplitudes = upload_values(amplitudes_),
                     .kept = upload_orbits(orbits_[kept]),
                     .traced = upload_orbits(orbits_[space_.get_particle_count() - kept])};
  return uploaded;
}

double Splitting::get_uploaded_bytes(int kept) const {
  return get_byte_count(states_up_to_) + get_byte_count(site_factors_) +
         get_byte_count(basis_index_) + get_byte_count(amplitudes_) +
         static_cast<double>((get_row_count(kept) + get_column_count(kept)) *
                             (space_.lattice.site_count + sizeof(double)));
}

}  // namespace ethmeasure::particles
