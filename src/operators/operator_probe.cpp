#include "operators/operator_probe.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "operators/probe_states.hpp"

namespace ethmeasure {
namespace {

using Move = CompiledOperator::Move;
using SiteShift = CompiledOperator::SiteShift;

// Relative. It admits coefficients that a script computed with a few hundred rounding errors.
constexpr double kTolerance = 1e-13;

// Whether `value`, an element of the move, equals `expected`.
bool matches(Complex value, Complex expected, const CompiledOperator& op, const Move& move) {
  return value == expected ||
         get_magnitude(value - expected) <=
             kTolerance * (get_magnitude(value) + op.get_scale() * std::sqrt(move.products.size()));
}

// For each move of an operator, finds the move with transformed shifts on first use.
template <class Transform>
class MoveImages {
 public:
  MoveImages(const CompiledOperator& op, Transform transform)
      : op_(op), transform_(std::move(transform)) {}

  // Returns the element of the image of `move` in the column of `state`.
  Complex get_element(const Move& move, const ProductState& state, std::uint64_t filled_sites) {
    const std::size_t index = &move - op_.get_moves().data();
    if (index >= images_.size()) images_.resize(index + 1);
    if (!images_[index]) {
      shifts_.resize(move.shifts.size());
      std::ranges::transform(move.shifts, shifts_.begin(), transform_);
      std::ranges::sort(shifts_);
      images_[index] = op_.find_move(shifts_);
    }
    const Move* const image = *images_[index];
    return image == nullptr ? 0 : op_.get_element(*image, state, filled_sites);
  }

 private:
  const CompiledOperator& op_;
  Transform transform_;
  std::vector<std::optional<const Move*>> images_;
  std::vector<SiteShift> shifts_;
};

// Whether test(move, target, element) holds for each non-zero element in the column of `state`.
template <class Test>
bool all_elements(const CompiledOperator& op, const ProductState& state, const Test& test) {
  const std::uint64_t filled_sites = op.get_filled_sites(state);
  return std::ranges::all_of(op.get_moves(), [&](const Move& move) {
    const Complex value = op.get_element(move, state, filled_sites);
    if (value == 0.0) return true;
    ProductState target = state;
    op.apply_shifts(move.shifts, target);
    return test(move, target, value);
  });
}

}  // namespace

OperatorProbe::OperatorProbe(const CompiledOperator& op, const Charges& charges)
    : op_(op),
      classes_(op.split_by_scale()),
      space_(op.get_hilbert_space(), charges),
      states_(choose_probe_states(op, space_)) {}

bool OperatorProbe::is_hermitian() const {
  const int radix = space_.get_hilbert_space().local_space.get_dimension();
  return std::ranges::all_of(classes_, [&](const CompiledOperator& op) {
    MoveImages inverses(
        op, [&](SiteShift change) { return SiteShift{change.site, radix - change.shift}; });
    return std::ranges::all_of(states_, [&](const ProductState& state) {
      return all_elements(op, state, [&](const Move& move, const auto& target, Complex value) {
        const Complex transposed = inverses.get_element(move, target, op.get_filled_sites(target));
        return matches(value, std::conj(transposed), op, move) || !space_.contains(target);
      });
    });
  });
}

bool OperatorProbe::commutes_with(const SymmetryOperation& operation) const {
  const HilbertSpace& hilbert_space = space_.get_hilbert_space();
  const LocalSpace& local_space = hilbert_space.local_space;
  const bool has_signs = operation.z_parity || hilbert_space.has_fermions();
  const auto commutes = [&](const CompiledOperator& op) {
    MoveImages images(op, [&](SiteShift change) {
      return SiteShift{operation.site_image[change.site],
                       operation.flip ? local_space.get_dimension() - change.shift : change.shift};
    });
    return std::ranges::all_of(states_, [&](const ProductState& state) {
      const SignedState image = apply_operation(operation, local_space, state);
      const std::uint64_t filled_sites = op.get_filled_sites(image.state);
      return all_elements(op, state, [&](const Move& move, const auto& target, Complex value) {
        const bool negative =
            has_signs && apply_operation(operation, local_space, target).negative != image.negative;
        const Complex transformed = images.get_element(move, image.state, filled_sites);
        return matches(value, negative ? -transformed : transformed, op, move) ||
               !space_.contains(target);
      });
    });
  };
  return std::ranges::all_of(classes_, commutes) &&
         std::ranges::all_of(states_, [&](const ProductState& state) {
           return space_.contains(apply_operation(operation, local_space, state).state);
         });
}

bool OperatorProbe::conserves_charge(int charge) const {
  const auto& charges = space_.get_hilbert_space().local_space.charges;
  return std::ranges::all_of(classes_, [&](const CompiledOperator& op) {
    return std::ranges::all_of(states_, [&](const ProductState& state) {
      return all_elements(op, state, [&](const Move& move, const auto& target, Complex value) {
        int change = 0;
        for (const auto [site, shift] : move.shifts) {
          change += charges[target[site]][charge] - charges[state[site]][charge];
        }
        return change == 0 || get_magnitude(value) <= 8 * kEpsilon * op.get_scale() ||
               !space_.contains(target);
      });
    });
  });
}

double OperatorProbe::estimate_variation() const {
  const double rounding_error = 8 * kEpsilon * op_.get_norm_bound();
  double variation = 0;
  std::optional<double> first_diagonal;
  for (const ProductState& state : states_) {
    double diagonal = 0;
    op_.for_each_target(state, [&](const ProductState& target, Complex value, int, int high_site) {
      if (high_site < 0) {
        diagonal = value.real();
      } else if (get_magnitude(value) > variation && space_.contains(target)) {
        variation = get_magnitude(value);
      }
    });
    if (!first_diagonal) first_diagonal = diagonal;
    const double spread = std::abs(diagonal - *first_diagonal);
    if (spread > rounding_error) variation = std::max(variation, spread);
  }
  return variation;
}

}  // namespace ethmeasure
