#include "operators/compiled_operator.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "operators/product_list.hpp"

namespace ethmeasure {

CompiledOperator::CompiledOperator(const HilbertSpace& space, const OperatorSum& sum)
    : CompiledOperator([&] {
        ProductList products(space);
        for (const OperatorProduct& product : sum) products.add_product(product);
        return std::move(products).compile();
      }()) {}

CompiledOperator::CompiledOperator(HilbertSpace space, std::vector<Move> moves,
                                   std::vector<double> weights)
    : space_(std::move(space)),
      radix_(space_.local_space.get_dimension()),
      moves_(std::move(moves)),
      weights_(std::move(weights)) {
  for (Move& move : moves_) {
    tabulate(move);
    for (const Product& product : move.products) {
      const double size = compute_product_size(product, weights_, radix_);
      scale_ = std::max(scale_, size);
      norm_bound_ += size;
    }
  }
}

const CompiledOperator::Move* CompiledOperator::find_move(
    const std::vector<SiteShift>& shifts) const {
  const auto move = std::ranges::lower_bound(moves_, shifts, {}, &Move::shifts);
  return move != moves_.end() && move->shifts == shifts ? &*move : nullptr;
}

bool CompiledOperator::is_real() const {
  return std::ranges::all_of(moves_, [](const Move& move) {
    return std::ranges::all_of(
        move.products, [](const Product& product) { return product.coefficient.imag() == 0; });
  });
}

std::vector<CompiledOperator> CompiledOperator::split_by_scale() const {
  std::map<int, std::vector<Move>> moves_by_class;
  for (const Move& move : moves_) {
    for (const Product& product : move.products) {
      std::vector<Move>& moves = moves_by_class[product.scale_class];
      if (moves.empty() || moves.back().shifts != move.shifts) moves.push_back({move.shifts});
      moves.back().products.push_back(product);
    }
  }
  std::vector<CompiledOperator> operators;
  operators.reserve(moves_by_class.size());
  for (auto& [scale_class, moves] : moves_by_class) {
    operators.emplace_back(space_, std::move(moves), weights_);
  }
  return operators;
}

std::uint64_t CompiledOperator::get_filled_sites(const ProductState& state) const {
  std::uint64_t filled_sites = 0;
  if (!space_.has_fermions()) return filled_sites;
  for (int site = 0; site < space_.lattice.site_count; ++site) {
    filled_sites |= std::uint64_t{state[site]} << site;
  }
  return filled_sites;
}

Complex CompiledOperator::sum_products(const Move& move, const ProductState& state,
                                       std::uint64_t filled_sites) const {
  // In extended precision, small products survive beside large ones that cancel.
  long double real = 0;
  double imaginary = 0;
  double magnitude = 0;
  for (const Product& product : move.products) {
    const Complex value = evaluate_product(product, state, filled_sites);
    real += value.real();
    imaginary += value.imag();
    magnitude += get_magnitude(value);
  }
  const Complex sum = drop_rounding_error({static_cast<double>(real), imaginary}, magnitude);
  return move.shifts.empty() ? Complex(static_cast<double>(real), sum.imag()) : sum;
}

void CompiledOperator::tabulate(Move& move) const {
  constexpr double kMaxEntries = 64;
  if (move.products.size() < 2) return;
  std::uint64_t sites = 0;
  for (const Product& product : move.products) {
    if (product.sign_sites != 0) return;
    for (const SiteWeights& factor : product.factors) sites |= std::uint64_t{1} << factor.site;
  }
  const double entry_count = std::pow(radix_, std::popcount(sites));
  if (entry_count > kMaxEntries) return;
  for (; sites != 0; sites &= sites - 1) move.table_sites.push_back(std::countr_zero(sites));
  for (int entry = 0; entry < entry_count; ++entry) {
    ProductState state{};
    int rest = entry;
    for (const int site : move.table_sites)
      state[site] = std::exchange(rest, rest / radix_) % radix_;
    move.table.push_back(sum_products(move, state, 0));
  }
  std::ranges::reverse(move.table_sites);
}

}  // namespace ethmeasure
