#include "operators/reachable_states.hpp"

#include <vector>

namespace ethmeasure {
namespace {

// Searches from the state `start`, and stops once accepts(count) is false. get_representative maps
// the index of a state to that which stands for it, or to -1.
bool search_component(const CompiledOperator& op, const ProductSpace& space, std::int64_t start,
                      const auto& get_representative, const std::function<bool(double)>& accepts) {
  std::vector<bool> visited(space.size());
  std::vector pending = {static_cast<std::int32_t>(start)};
  visited[start] = true;
  double count = 1;
  for (double next_test = 1; !pending.empty();) {
    if (count >= next_test) {
      if (!accepts(count)) return false;
      next_test = 1.05 * count;
    }
    const ProductSpace::Cursor cursor = space.get_cursor(pending.back());
    pending.pop_back();
    op.for_each_element(space, cursor, [&](std::int64_t state, Complex) {
      const std::int64_t target = get_representative(state);
      if (target < 0 || visited[target]) return;
      visited[target] = true;
      pending.push_back(static_cast<std::int32_t>(target));
      ++count;
    });
  }
  return accepts(count);
}

}  // namespace

bool has_acceptable_component(const CompiledOperator& op, const ProductSpace& space,
                              const std::function<bool(double)>& accepts) {
  const std::optional<ProductState> start = space.draw_state({}, 0);
  return !start || search_component(op, space, space.find_index(*start), std::identity(), accepts);
}

bool connects_most_states(const CompiledOperator& op, const Sector& basis) {
  const auto get_representative = [&](std::int64_t state) -> std::int64_t {
    const std::int32_t index = basis.get_basis_index(state);
    return index == Sector::kOutside ? -1 : basis.get_representative(index);
  };
  return !search_component(op, basis.get_product_space(),
                           basis.get_representative(basis.get_dimension() / 2), get_representative,
                           [&](double count) { return count < 0.9 * basis.get_dimension(); });
}

}  // namespace ethmeasure
