#include "analysis/lambda1/orbit_basis.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "basis/symmetry_group.hpp"
#include "core/parallel.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::lambda1 {
namespace {

constexpr double kMaxOrder = 256;
constexpr std::int64_t kStatesPerBlock = 8192;

std::vector<SignedIndex> tabulate_action(const SymmetryOperation& operation,
                                         const ProductSpace& space) {
  std::vector<SignedIndex> action(space.size());
  for_each_block(space.size(), kStatesPerBlock, [&](std::int64_t first, std::int64_t last) {
    for (auto cursor = space.get_cursor(first); cursor.index < last; space.advance(cursor)) {
      const SignedState image =
          apply_operation(operation, space.get_hilbert_space().local_space, cursor.state);
      action[cursor.index] = {static_cast<std::int32_t>(space.find_index(image.state)),
                              image.negative};
    }
  });
  return action;
}

SignedIndex compose(std::span<const SignedIndex> second, SignedIndex first) {
  return {second[first.index].index, second[first.index].negative != first.negative};
}

}  // namespace

std::vector<SymmetryOperation> select_generators(const SectorSpec& sector) {
  std::vector<SymmetryOperation> generators;
  for (const ResolvedSymmetry& symmetry : sector.symmetries) {
    generators.push_back(symmetry.operation);
    if (SymmetryGroup(sector.hilbert_space.lattice, generators).get_order() > kMaxOrder) {
      generators.pop_back();
    }
  }
  return generators;
}

OrbitBasis::OrbitBasis(const SectorSpec& sector)
    : sector_(sector), space_([&] {
        HilbertSpace whole = sector.hilbert_space;
        whole.constraint = Constraint::kNone;
        return ProductSpace(whole);
      }()) {
  checked_size<std::int32_t>(space_.size(), "the dimension D of the whole space");
  find_orbits(generate_group());
}

// Two products of generators are one element if their actions differ by at most an overall sign.
std::vector<OrbitBasis::Action> OrbitBasis::generate_group() {
  const std::vector<SymmetryOperation> generators = select_generators(sector_);
  std::vector<Action> generator_actions;
  generator_actions.reserve(generators.size());
  for (const auto& generator : generators) {
    generator_actions.push_back(tabulate_action(generator, space_));
  }
  operations_ = {{sector_.hilbert_space.lattice.make_translation(0)}};
  std::vector<Action> actions = {tabulate_action(operations_[0], space_)};
  std::vector<std::vector<SignedIndex>> left_products(generators.size());
  std::vector<std::pair<std::size_t, std::size_t>> factors(1);  // a generator, and an element
  for (std::size_t element = 0; element < actions.size(); ++element) {
    for (std::size_t generator = 0; generator < generators.size(); ++generator) {
      Action product = actions[element];
      for (SignedIndex& image : product) image = compose(generator_actions[generator], image);
      const auto known = std::ranges::find_if(actions, [&](const Action& action) {
        const bool opposite = action[0].negative != product[0].negative;
        return std::ranges::equal(action, product, [&](SignedIndex left, SignedIndex right) {
          return left.index == right.index && (left.negative != right.negative) == opposite;
        });
      });
      left_products[generator].push_back(
          {static_cast<std::int32_t>(known - actions.begin()),
           known != actions.end() && known->front().negative != product[0].negative});
      if (known != actions.end()) continue;
      actions.push_back(std::move(product));
      operations_.push_back(generators[generator] * operations_[element]);
      factors.emplace_back(generator, element);
    }
  }

  const int order = get_order();
  inverses_.resize(order);
  for (int left = 0; left < order; ++left) {
    const auto [generator, element] = factors[left];
    for (int right = 0; right < order; ++right) {
      products_.push_back(left == 0 ? SignedIndex{right}
                                    : compose(left_products[generator],
                                              multiply(static_cast<int>(element), right)));
      if (products_.back().index == 0) inverses_[left] = right;
    }
  }
  return actions;
}

void OrbitBasis::find_orbits(const std::vector<Action>& actions) {
  const auto get_charge = [&](std::int64_t state) {
    return sector_.charges[kOccupation]
               ? std::ranges::fold_left(space_.get_state(state), 0, std::plus())
               : 0;
  };
  std::map<int, std::vector<std::int64_t>> representatives;  // by the orbit's lowest charge
  for (std::int64_t state = 0; state < space_.size(); ++state) {
    const auto precedes = [&](const Action& action) { return action[state].index < state; };
    if (std::ranges::any_of(actions, precedes)) continue;
    // A flip may reverse the charge. The representative has the lower one.
    std::int64_t lowest = state;
    for (const Action& action : actions) {
      if (get_charge(action[state].index) < get_charge(lowest)) lowest = action[state].index;
    }
    representatives[get_charge(lowest)].push_back(lowest);
  }

  locations_.resize(space_.size());
  for (const auto& [charge, states] : representatives) {
    classes_.push_back({get_orbit_count(), get_orbit_count() + std::ssize(states)});
    has_two_charges_.push_back(std::ranges::any_of(actions, [&](const Action& action) {
      return get_charge(action[states.front()].index) != charge;
    }));
    for (const std::int64_t state : states) {
      const auto orbit = static_cast<std::int32_t>(get_orbit_count());
      std::vector<int>& stabilizer = stabilizers_.emplace_back();
      for (int element = 0; element < get_order(); ++element) {
        const SignedIndex image = images_.emplace_back(actions[element][state]);
        if (image.index == state) stabilizer.push_back(element);
        if (locations_[image.index].orbit < 0) locations_[image.index] = {orbit, element};
      }
    }
  }
  checked_size<std::int32_t>(get_column_count(), "the number of states in all symmetry blocks");
}

// With U_h |r_i> = +-|bra> and U_h U_g |r_j> = +-|ket>, X[i][j, g] is the element between them.
OrbitBasis::Element OrbitBasis::find_element(std::int64_t bra, int left, std::int64_t ket,
                                             int right) const {
  const auto [row, bra_element] = locations_[bra];
  const auto [orbit, ket_element] = locations_[ket];
  const int h = multiply(bra_element, left).index;
  const int hg = multiply(ket_element, right).index;
  const int g = multiply(inverses_[h], hg).index;
  const int order = get_order();
  return {row, orbit * order + g,
          (images_[row * order + h].negative != images_[orbit * order + hg].negative) !=
              multiply(h, g).negative,
          static_cast<int>(stabilizers_[row].size() * stabilizers_[orbit].size())};
}

}  // namespace ethmeasure::lambda1
