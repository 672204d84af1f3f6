#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "basis/hilbert_space.hpp"

namespace ethmeasure {

// The digit of each site; zero beyond the lattice. For fermions it stands for the creators of the
// filled sites, in ascending order from left to right, acting on the vacuum.
using ProductState = std::array<std::uint8_t, kMaxSites>;

// The product states that obey a Hilbert space's constraint and have given charges, in ascending
// order with site 0 as the least significant digit. It stores no list of them, so construction is
// cheap at any size. Indices are valid only if get_count() is below 2^53.
class ProductSpace {
 public:
  static constexpr std::int64_t kAbsent = -1;

  // A state, with the data that find_index_near() needs.
  struct Cursor {
    ProductState state{};
    std::int64_t index = 0;
    std::array<std::int32_t, kMaxSites + 1> node{};  // node[j]: after reading sites L-1 ... j
  };

  // `charges` add to, and override, those of the Hilbert space.
  explicit ProductSpace(HilbertSpace hilbert_space, const Charges& charges = {});

  [[nodiscard]] const HilbertSpace& get_hilbert_space() const { return hilbert_space_; }
  [[nodiscard]] const Charges& get_charges() const { return charges_; }
  [[nodiscard]] double get_count() const { return path_count_[0]; }
  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(get_count()); }

  [[nodiscard]] bool contains(const ProductState& state) const;
  [[nodiscard]] std::int64_t find_index(const ProductState& state) const;  // or kAbsent
  [[nodiscard]] ProductState get_state(std::int64_t index) const { return get_cursor(index).state; }

  [[nodiscard]] Cursor get_cursor(std::int64_t index) const;
  // Moves to the next index in amortized constant time. After the last, only `index` is valid.
  void advance(Cursor& cursor) const;
  // Returns find_index(state) for a state that differs from the cursor's only on sites
  // low_site ... high_site.
  [[nodiscard]] std::int64_t find_index_near(const Cursor& cursor, const ProductState& state,
                                             int low_site, int high_site) const;

  // Returns a pseudo-random state whose digit on each site j is in allowed_digits[j] (any digit,
  // if that is empty or absent), or nothing if there is no such state.
  [[nodiscard]] std::optional<ProductState> draw_state(
      const std::vector<std::vector<int>>& allowed_digits, std::uint64_t seed) const;

 private:
  // The states are the paths through a layered graph that reads sites L-1 down to 0.
  struct Edge {
    std::int32_t next = -1;
    std::uint64_t skipped = 0;  // how many states take a smaller digit at this node
  };
  [[nodiscard]] const Edge& get_edge(std::int32_t node, int digit) const {
    return edges_[static_cast<std::size_t>(node) * radix_ + digit];
  }
  class Builder;
  void descend(Cursor& cursor, int site, std::uint64_t rank) const;

  HilbertSpace hilbert_space_;
  Charges charges_;
  int site_count_;
  int radix_;
  std::vector<Edge> edges_;
  std::vector<double> path_count_;  // by node
};

}  // namespace ethmeasure
