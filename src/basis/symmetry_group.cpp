#include "basis/symmetry_group.hpp"

namespace ethmeasure {

SymmetryGroup::SymmetryGroup(const Lattice& lattice,
                             const std::vector<SymmetryOperation>& generators)
    : site_count_(lattice.site_count), levels_(site_count_ + 2) {
  for (const SymmetryOperation& generator : generators) add_generator(generator);
}

double SymmetryGroup::get_order() const {
  double order = 1;
  for (const Level& level : levels_) order *= static_cast<double>(level.transversal.size() + 1);
  return order;
}

// Equals `level` if the operation fixes that base point.
int SymmetryGroup::get_image(int level, const SymmetryOperation& operation) const {
  if (level < site_count_) return operation.site_image[level];
  return (level == site_count_ ? operation.flip : operation.z_parity) ? -1 : level;
}

std::optional<SymmetryOperation> SymmetryGroup::reduce(int level,
                                                       const SymmetryOperation& operation) const {
  const int image = get_image(level, operation);
  if (image == level) return operation;
  for (const SymmetryOperation& element : levels_[level].transversal) {
    if (get_image(level, element) == image) return invert_operation(element) * operation;
  }
  return {};
}

bool SymmetryGroup::contains(int level, SymmetryOperation operation) const {
  for (; level < std::ssize(levels_); ++level) {
    if (get_image(level, operation) == level) continue;
    std::optional<SymmetryOperation> reduced = reduce(level, operation);
    if (!reduced) return false;
    operation = std::move(*reduced);
  }
  return true;
}

void SymmetryGroup::add_generator(int level, const SymmetryOperation& generator) {
  if (contains(level, generator)) return;
  levels_[level].generators.push_back(generator);
  const std::size_t known_count = levels_[level].transversal.size();
  extend_orbit(level, generator);
  for (std::size_t index = 0; index < known_count; ++index) {
    extend_orbit(level, generator * levels_[level].transversal[index]);
  }
}

// An element either reaches a new image of the base point, or gives a Schreier generator.
void SymmetryGroup::extend_orbit(int level, const SymmetryOperation& element) {
  if (const std::optional<SymmetryOperation> reduced = reduce(level, element)) {
    add_generator(level + 1, *reduced);
    return;
  }
  levels_[level].transversal.push_back(element);
  for (const SymmetryOperation& generator : levels_[level].generators) {
    extend_orbit(level, generator * element);
  }
}

}  // namespace ethmeasure
