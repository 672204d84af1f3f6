#include "spectrum/blocks/components.hpp"

#include <algorithm>
#include <numeric>

namespace ethmeasure {

std::vector<MatrixComponent> find_components(const LinearOperator& op) {
  std::vector<std::int32_t> parent(op.get_dimension());  // union-find; a root is its set's minimum
  std::ranges::iota(parent, 0);
  const auto find_root = [&](std::int64_t index) {
    while (parent[index] != index) index = parent[index] = parent[parent[index]];
    return static_cast<std::int32_t>(index);
  };
  op.for_each_lower_element([&](std::int64_t row, std::int64_t column, Complex) {
    const auto [low, high] = std::minmax({find_root(row), find_root(column)});
    parent[high] = low;
  });
  std::vector<MatrixComponent> components;
  std::vector<std::size_t> component_of_root(parent.size());
  for (std::int32_t index = 0; index < std::ssize(parent); ++index) {
    const std::int32_t root = find_root(index);
    if (root == index) {
      component_of_root[root] = components.size();
      components.emplace_back();
    }
    components[component_of_root[root]].push_back(index);
  }
  std::ranges::stable_sort(components, std::greater(), &MatrixComponent::size);
  return components;
}

}  // namespace ethmeasure
