#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "basis/phase.hpp"
#include "basis/product_space.hpp"
#include "basis/symmetry_operation.hpp"

namespace ethmeasure {

struct ResolvedSymmetry {
  SymmetryOperation operation;
  Phase eigenvalue;

  bool operator==(const ResolvedSymmetry&) const = default;
};

// Defines a sector's basis. It is small, and serves as a cache key.
struct SectorSpec {
  HilbertSpace hilbert_space;
  Charges charges;  // those resolved, beyond the Hilbert space's own: S L + sz for spins
  std::vector<ResolvedSymmetry> symmetries;  // the translation, if resolved, comes first

  bool operator==(const SectorSpec&) const = default;
};

// Returns the number of sites by which the resolved translation moves, or L without one.
int get_unit_cell(const SectorSpec& sector);

// An orthonormal basis of a symmetry sector. Each product state s is in at most one basis vector:
// psi(s) = get_amplitude(s) * v[get_basis_index(s)].
class Sector {
 public:
  static constexpr std::int32_t kOutside = -1;

  // How an operation permutes the basis vectors: b -> phase[b] * image[b].
  struct Action {
    std::vector<std::int32_t> image;
    std::vector<int> phase_numerator;
    int phase_denominator = 1;
  };

  // Throws ResourceError if there are 2^31 product states or more.
  explicit Sector(const SectorSpec& spec);

  [[nodiscard]] const SectorSpec& get_spec() const { return spec_; }
  [[nodiscard]] const HilbertSpace& get_hilbert_space() const { return spec_.hilbert_space; }
  [[nodiscard]] const ProductSpace& get_product_space() const { return product_space_; }
  [[nodiscard]] std::int64_t get_dimension() const { return std::ssize(representative_); }
  [[nodiscard]] bool is_real() const { return real_; }  // every amplitude

  // These two take an index into get_product_space(). The amplitude is zero outside the sector.
  [[nodiscard]] std::int32_t get_basis_index(std::int64_t state) const {
    return basis_index_[state];
  }
  [[nodiscard]] Complex get_amplitude(std::int64_t state) const {
    const std::int32_t index = basis_index_[state];
    return index == kOutside ? Complex{} : roots_[phase_numerator_[state]] * modulus_[index];
  }

  // Returns the first product state of a basis vector. Its amplitude is positive.
  [[nodiscard]] std::int64_t get_representative(std::int64_t index) const {
    return representative_[index];
  }
  // Returns the number of product states in a basis vector.
  [[nodiscard]] int get_orbit_size(std::int64_t index) const { return orbit_size_[index]; }

  // Returns nothing if the operation does not map the sector onto itself.
  [[nodiscard]] std::optional<Action> find_action(const SymmetryOperation& operation) const;
  // Returns the subspace in which `symmetry`, whose action is given, has its eigenvalue.
  [[nodiscard]] Sector resolve_symmetry(const ResolvedSymmetry& symmetry,
                                        const Action& action) const;
  // Returns the subspace of the basis vectors `indices`, which ascend. It has this sector's spec.
  [[nodiscard]] Sector select_states(std::span<const std::int32_t> indices) const;

 private:
  void refine(const ResolvedSymmetry& symmetry, const Action& action);

  SectorSpec spec_;
  ProductSpace product_space_;
  // The powers of a root of unity whose order is the least common multiple of 2 and the
  // denominators of the resolved eigenvalues.
  std::vector<Complex> roots_{1, -1};
  std::vector<std::int32_t> basis_index_;       // by product state
  std::vector<std::uint16_t> phase_numerator_;  // by product state: an index into roots_
  std::vector<std::int32_t> representative_;    // by basis vector
  std::vector<std::int32_t> orbit_size_;
  std::vector<double> modulus_;
  bool real_ = true;
};

// Returns the peak host memory, in bytes, of constructing a sector.
inline double estimate_sector_bytes(double product_state_count) { return 64 * product_state_count; }

}  // namespace ethmeasure
