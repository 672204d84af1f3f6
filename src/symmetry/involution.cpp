#include "symmetry/involution.hpp"

namespace ethmeasure {

bool is_scalar(const Sector::Action& action) {
  for (std::int32_t index = 0; index < std::ssize(action.image); ++index) {
    if (action.image[index] != index ||
        action.phase_numerator[index] != action.phase_numerator[0]) {
      return false;
    }
  }
  return true;
}

std::optional<Involution> find_involution(const Sector& sector,
                                          const SymmetryOperation& operation) {
  std::optional<Sector::Action> action = sector.find_action(operation);
  if (!action) return {};
  const auto get_square = [&](std::int32_t index) {
    return (action->phase_numerator[index] + action->phase_numerator[action->image[index]]) %
           action->phase_denominator;
  };
  for (std::int32_t index = 0; index < sector.get_dimension(); ++index) {
    if (action->image[action->image[index]] != index || get_square(index) != get_square(0)) {
      return {};
    }
  }
  // Flip times z-parity is the product of all Y only after a factor i for each spin 1/2.
  const bool is_y_parity = operation.flip && operation.z_parity;
  const Phase factor(is_y_parity ? sector.get_hilbert_space().get_max_occupation() : 0, 4);
  const Phase square = Phase(get_square(0), action->phase_denominator) * factor * factor;
  return Involution{operation, std::move(*action), square.get_square_root() / factor};
}

}  // namespace ethmeasure
