#include "basis/symmetry_operation.hpp"

#include <bit>

namespace ethmeasure {

SymmetryOperation operator*(const SymmetryOperation& second, const SymmetryOperation& first) {
  SymmetryOperation product{first.site_image, first.flip != second.flip,
                            first.z_parity != second.z_parity};
  for (int& image : product.site_image) image = second.site_image[image];
  return product;
}

SymmetryOperation invert_operation(const SymmetryOperation& operation) {
  SymmetryOperation inverse = operation;
  for (int site = 0; site < std::ssize(operation.site_image); ++site) {
    inverse.site_image[operation.site_image[site]] = site;
  }
  return inverse;
}

SignedState apply_operation(const SymmetryOperation& operation, const LocalSpace& local_space,
                            const ProductState& state) {
  const int max_digit = local_space.get_max_digit();
  const bool fermions = local_space.particles == Particles::kFermion;
  const auto site_count = static_cast<int>(operation.site_image.size());
  const int* const site_image = operation.site_image.data();
  SignedState result;
  int sign_changes = 0;
  std::uint64_t filled_sites = 0;
  for (int site = 0; site < site_count; ++site) {
    if (operation.z_parity) sign_changes += max_digit - state[site];
    const int digit = operation.flip ? max_digit - state[site] : state[site];
    const int image = site_image[site];
    result.state[image] = static_cast<std::uint8_t>(digit);
    if (fermions && digit != 0) {  // it anticommutes past the creators on higher sites
      sign_changes += std::popcount(filled_sites >> image);
      filled_sites |= std::uint64_t{1} << image;
    }
  }
  result.negative = sign_changes % 2 != 0;
  return result;
}

}  // namespace ethmeasure
