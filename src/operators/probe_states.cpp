#include "operators/probe_states.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace ethmeasure {
namespace {

constexpr std::int64_t kMinRandomStates = 64;
constexpr std::int64_t kMaxRandomStates = 8192;
constexpr std::size_t kMaxCombinations = 16;  // for each product

// Products of k factors can add up to a projector that acts on a fraction 2^-k of the states, but
// only if there are about 2^k of them.
std::int64_t count_random_states(const CompiledOperator& op) {
  constexpr double kStatesPerHit = 8;
  double count = kMinRandomStates;
  for (const CompiledOperator::Move& move : op.get_moves()) {
    const auto product_count = static_cast<double>(move.products.size());
    for (const CompiledOperator::Product& product : move.products) {
      const double fraction = std::ldexp(1, static_cast<int>(product.factors.size()));
      count = std::max(count, kStatesPerHit * std::min(fraction, product_count));
    }
  }
  return static_cast<std::int64_t>(std::min<double>(count, kMaxRandomStates));
}

class StateCover {
 public:
  StateCover(const CompiledOperator& op, const ProductSpace& space)
      : op_(op), space_(space), allowed_digits_(space.get_hilbert_space().lattice.site_count) {
    const std::int64_t count = count_random_states(op);
    if (space.get_count() <= static_cast<double>(count)) {
      for (std::int64_t index = 0; index < space.size(); ++index) {
        states_.push_back(space.get_state(index));
      }
      return;
    }
    for (std::int64_t index = 0; index < count; ++index) draw_state();
    for (const CompiledOperator::Move& move : op.get_moves()) {
      for (const CompiledOperator::Product& product : move.products) cover_product(move, product);
    }
  }

  std::vector<ProductState> take_states() && {
    std::ranges::sort(states_);
    states_.erase(std::ranges::unique(states_).begin(), states_.end());
    return std::move(states_);
  }

 private:
  void draw_state() {
    if (const auto state = space_.draw_state(allowed_digits_, seed_++)) states_.push_back(*state);
  }

  void cover_product(const CompiledOperator::Move& move, const CompiledOperator::Product& product) {
    std::uint64_t mask = 0;
    for (const auto [site, shift] : move.shifts) {
      allowed_digits_[site] = {0, 1};  // only X has a shift and no weights
      mask |= std::uint64_t{1} << site;
    }
    for (const CompiledOperator::SiteWeights& factor : product.factors) {
      const std::span<const double> weights = op_.get_weights(factor);
      allowed_digits_[factor.site].clear();
      for (int digit = 0; digit < std::ssize(weights); ++digit) {
        if (weights[digit] != 0) allowed_digits_[factor.site].push_back(digit);
      }
      mask |= std::uint64_t{1} << factor.site;
    }
    sites_.clear();
    for (; mask != 0; mask &= mask - 1) sites_.push_back(std::countr_zero(mask));
    cover_combinations(0, 1);
    for (const int site : sites_) allowed_digits_[site].clear();
  }

  // Fixes the digit on sites_[index] and the later sites in turn, within kMaxCombinations.
  void cover_combinations(std::size_t index, std::size_t combination_count) {
    if (index == sites_.size()) {
      const auto is_allowed = [&](const ProductState& state) {
        return std::ranges::all_of(sites_, [&](int site) {
          return std::ranges::contains(allowed_digits_[site], state[site]);
        });
      };
      if (std::ranges::none_of(states_, is_allowed)) draw_state();
      return;
    }
    std::vector<int>& allowed = allowed_digits_[sites_[index]];
    if (allowed.size() == 1 || combination_count * allowed.size() > kMaxCombinations) {
      cover_combinations(index + 1, combination_count);
      return;
    }
    const std::vector<int> digits = allowed;
    for (const int digit : digits) {
      allowed = {digit};
      cover_combinations(index + 1, combination_count * digits.size());
    }
    allowed = digits;
  }

  const CompiledOperator& op_;
  const ProductSpace& space_;
  std::vector<ProductState> states_;
  std::uint64_t seed_ = 0;
  std::vector<std::vector<int>> allowed_digits_;  // by site, for the current product
  std::vector<int> sites_;                        // on which it acts
};

}  // namespace

std::vector<ProductState> choose_probe_states(const CompiledOperator& op,
                                              const ProductSpace& space) {
  return StateCover(op, space).take_states();
}

}  // namespace ethmeasure
