#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "basis/sector.hpp"

// A *line* is the set of matrix elements <bra| X |ket> whose two states differ in the same way. If
// that takes p bodies, X has at most m bodies exactly when each line is a polynomial of at most
// m - p sites (spins) or of degree m - p (particles) in the *complement*, the state of all else.
namespace ethmeasure::lambda1 {

// For spins, the digits on the sites where they differ. For particles, those that moved.
struct Line {
  ProductState bra{};
  ProductState ket{};

  auto operator<=>(const Line&) const = default;
};

// A set of sites that stands for its images under a group.
struct MaskClass {
  std::uint64_t mask = 0;
  std::vector<SymmetryOperation> stabilizer;
};

// Returns the classes of all masks on which the states of a line of up to m bodies can differ.
// `group` lists all its elements.
std::vector<MaskClass> find_mask_classes(const HilbertSpace& space,
                                         std::span<const SymmetryOperation> group, int m);

// Visits the lines of up to m bodies that differ on exactly these sites and keep the sector's
// charges, each with its number of bodies.
void for_each_line(const SectorSpec& sector, std::uint64_t mask, int m,
                   const std::function<void(const Line&, int body_count)>& visit);

// Returns, by number of bodies up to m, one line of each class under the group and Hermitian
// conjugation.
std::vector<std::vector<Line>> find_line_classes(const SectorSpec& sector,
                                                 std::span<const SymmetryOperation> group, int m);

// The complements of the lines of one number of bodies. Those of fermions above half filling count
// holes.
struct ComplementSpace {
  int site_count = 0;  // those outside the line's mask; all for bosons
  int max_digit = 0;
  int particle_count = -1;  // negative for spins

  ComplementSpace(const HilbertSpace& space, int body_count);

  // In ascending order, with site 0 as the least significant digit.
  [[nodiscard]] std::vector<ProductState> list_states() const;
  [[nodiscard]] double count_states() const;
};

// Returns the complement with its digits on the lattice's sites.
ProductState embed_complement(const HilbertSpace& space, const Line& line,
                              const ProductState& complement);

// An element of a line. The line's value there is +-<bra| X |ket>; with that sign, the product of
// its creators in ascending order and its annihilators in descending order has the value 1.
struct LineElement {
  std::int64_t bra = 0;
  std::int64_t ket = 0;
  bool negative = false;
};
LineElement find_line_element(const ProductSpace& space, const Line& line,
                              const ProductState& complement);

// Returns, by number of bodies up to m, the number of all lines that keep the sector's charges.
std::vector<double> count_lines(const SectorSpec& sector, int m);

// Returns the dimension of the space of operators of up to m bodies.
double count_operators(const HilbertSpace& space, int m);

// Whether the complements count holes.
bool counts_holes(const HilbertSpace& space);

}  // namespace ethmeasure::lambda1
