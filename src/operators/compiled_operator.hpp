#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "basis/product_space.hpp"
#include "core/rounding.hpp"
#include "operators/operator_sum.hpp"

namespace ethmeasure {

// An OperatorSum in a form that acts quickly on product states.
class CompiledOperator {
 public:
  struct SiteShift {
    int site;
    int shift;  // of the digit, modulo the local dimension
    auto operator<=>(const SiteShift&) const = default;
  };
  struct SiteWeights {
    int site;
    int offset;  // weights[offset + digit] multiplies a state with that digit on the site
    auto operator<=>(const SiteWeights&) const = default;
  };
  struct Product {
    Complex coefficient;
    std::uint64_t sign_sites = 0;      // each fermion on these gives a factor -1
    std::vector<SiteWeights> factors;  // ascending in site
    int scale_class = 0;               // see split_by_scale()
  };
  // The products that change a state in the same way.
  struct Move {
    std::vector<SiteShift> shifts;  // ascending in site; none for the diagonal
    std::vector<Product> products;
    // Where several products read only a few sites: their sum, by the digits on those.
    std::vector<int> table_sites;
    std::vector<Complex> table;
  };

  CompiledOperator(const HilbertSpace& space, const OperatorSum& sum);
  // Takes moves that ascend in their shifts, and the weights to which their products refer.
  CompiledOperator(HilbertSpace space, std::vector<Move> moves, std::vector<double> weights);

  [[nodiscard]] const HilbertSpace& get_hilbert_space() const { return space_; }
  [[nodiscard]] const std::vector<Move>& get_moves() const { return moves_; }
  [[nodiscard]] std::span<const double> get_weights(SiteWeights factor) const {
    return std::span(weights_).subspan(factor.offset, radix_);
  }
  [[nodiscard]] const std::vector<double>& get_all_weights() const { return weights_; }
  // Returns null if no move has these shifts.
  [[nodiscard]] const Move* find_move(const std::vector<SiteShift>& shifts) const;

  // Whether every matrix element between product states is real.
  [[nodiscard]] bool is_real() const;
  // Returns the largest matrix element of any one product.
  [[nodiscard]] double get_scale() const { return scale_; }
  // Returns the sum of the products' largest elements, which bounds the operator norm.
  [[nodiscard]] double get_norm_bound() const { return norm_bound_; }

  // Returns operators that add up to this one, in descending order of scale. A new one begins
  // wherever the sorted sizes of the products fall by a factor of 1000 or more.
  [[nodiscard]] std::vector<CompiledOperator> split_by_scale() const;

  // Returns <target|O|state> for the move's target. `filled_sites` is get_filled_sites(state).
  [[nodiscard]] Complex get_element(const Move& move, const ProductState& state,
                                    std::uint64_t filled_sites) const {
    if (!move.table.empty()) {
      int entry = 0;
      for (const int site : move.table_sites) entry = entry * radix_ + state[site];
      return move.table[entry];
    }
    if (move.products.size() == 1) return evaluate_product(move.products[0], state, filled_sites);
    return sum_products(move, state, filled_sites);
  }
  // Returns the mask of occupied sites for fermions, and otherwise 0.
  [[nodiscard]] std::uint64_t get_filled_sites(const ProductState& state) const;
  // Turns `state` into the target of a move with these shifts.
  void apply_shifts(const std::vector<SiteShift>& shifts, ProductState& state) const {
    for (const auto [site, shift] : shifts) {
      const int digit = state[site] + shift;
      state[site] = static_cast<std::uint8_t>(digit < radix_ ? digit : digit - radix_);
    }
  }

  // Calls visit(target, <target|O|state>, low_site, high_site) once for each product state that the
  // operator reaches, in or out of any space. It differs from `state` only on those sites and
  // between them.
  template <class Visit>
  void for_each_target(const ProductState& state, Visit&& visit) const {
    const std::uint64_t filled_sites = get_filled_sites(state);
    ProductState target = state;
    for (const Move& move : moves_) {
      const Complex value = get_element(move, state, filled_sites);
      if (value == 0.0) continue;
      if (move.shifts.empty()) {
        visit(state, value, 0, -1);
        continue;
      }
      apply_shifts(move.shifts, target);
      visit(target, value, move.shifts.front().site, move.shifts.back().site);
      for (const SiteShift& change : move.shifts) target[change.site] = state[change.site];
    }
  }

  // Calls visit(index of target, <target|O|cursor.state>) for the targets within the space.
  template <class Visit>
  void for_each_element(const ProductSpace& space, const ProductSpace::Cursor& cursor,
                        Visit&& visit) const {
    for_each_target(
        cursor.state, [&](const ProductState& target, Complex value, int low_site, int high_site) {
          const std::int64_t index = space.find_index_near(cursor, target, low_site, high_site);
          if (index != ProductSpace::kAbsent) visit(index, value);
        });
  }

 private:
  [[nodiscard]] Complex evaluate_product(const Product& product, const ProductState& state,
                                         std::uint64_t filled_sites) const {
    double weight = 1;
    for (const SiteWeights& factor : product.factors) {
      weight *= weights_[factor.offset + state[factor.site]];
    }
    if (product.sign_sites != 0 && std::popcount(product.sign_sites & filled_sites) % 2 != 0) {
      weight = -weight;
    }
    return weight * product.coefficient;
  }
  [[nodiscard]] Complex sum_products(const Move& move, const ProductState& state,
                                     std::uint64_t filled_sites) const;
  void tabulate(Move& move) const;

  HilbertSpace space_;
  int radix_;
  std::vector<Move> moves_;
  std::vector<double> weights_;
  double scale_ = 0;
  double norm_bound_ = 0;
};

}  // namespace ethmeasure
