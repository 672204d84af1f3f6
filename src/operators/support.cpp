#include "operators/support.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <span>

#include "operators/product_list.hpp"

namespace ethmeasure {
namespace {

using Move = CompiledOperator::Move;
using Product = CompiledOperator::Product;

// Each diagonal factor with a trace doubles the terms of a product. Beyond this many, they are not
// decomposed.
constexpr int kMaxDecomposedFactors = 12;

std::uint64_t get_shifted_sites(const Move& move) {
  std::uint64_t mask = 0;
  for (const auto [site, shift] : move.shifts) mask |= std::uint64_t{1} << site;
  return mask;
}

std::uint64_t get_support(const Move& move, const Product& product) {
  std::uint64_t mask = get_shifted_sites(move);
  for (const auto [site, offset] : product.factors) mask |= std::uint64_t{1} << site;
  return mask;
}

// Appends the product to `list`, with each diagonal factor split into its mean and the rest.
void add_traceless_products(const CompiledOperator& op, const Move& move, const Product& product,
                            ProductList& list) {
  const std::uint64_t shifted_sites = get_shifted_sites(move);
  std::vector<Product> terms = {{product.coefficient, product.sign_sites, {}}};
  int decomposed_count = 0;
  for (const CompiledOperator::SiteWeights& factor : product.factors) {
    const std::uint64_t bit = std::uint64_t{1} << factor.site;
    std::vector<double> weights(std::from_range, op.get_weights(factor));
    double mean = 0;
    if ((shifted_sites & bit) == 0) {
      // Within a Jordan-Wigner string, the fermionic identity is the parity.
      if (op.get_hilbert_space().has_fermions() &&
          std::popcount(shifted_sites >> factor.site) % 2 != 0) {
        weights[1] = -weights[1];
        for (Product& term : terms) term.sign_sites |= bit;
      }
      mean = std::ranges::fold_left(weights, 0.0, std::plus()) / std::ssize(weights);
      if (mean != 0 && ++decomposed_count > kMaxDecomposedFactors) mean = 0;
      for (double& weight : weights) weight -= mean;
    }
    const int offset = list.store_weights(weights);
    const std::size_t term_count = terms.size();
    for (std::size_t index = 0; index < term_count; ++index) {
      if (mean != 0) {
        terms.push_back(terms[index]);
        terms.back().coefficient *= mean;
      }
      terms[index].factors.push_back({factor.site, offset});
    }
  }
  for (Product& term : terms) list.add_product(move.shifts, std::move(term));
}

// Returns the normalized Hilbert-Schmidt product of two products of one move and one support.
Complex compute_overlap(const CompiledOperator& op, const Product& left, const Product& right) {
  const int dimension = op.get_hilbert_space().local_space.get_dimension();
  std::map<int, std::vector<double>> weights_by_site;
  for (const Product* product : {&left, &right}) {
    for (const CompiledOperator::SiteWeights& factor : product->factors) {
      std::vector<double>& weights =
          weights_by_site.try_emplace(factor.site, dimension, 1.0).first->second;
      std::ranges::transform(weights, op.get_weights(factor), weights.begin(), std::multiplies());
    }
  }
  Complex overlap =
      std::conj(left.coefficient / op.get_scale()) * (right.coefficient / op.get_scale());
  for (const auto& [site, weights] : weights_by_site) {
    overlap *= std::ranges::fold_left(weights, 0.0, std::plus()) / dimension;
  }
  return overlap;
}

double compute_norm(const CompiledOperator& op, const std::vector<Move>& moves) {
  double squared_norm = 0;
  for (const Move& move : moves) {
    for (auto left = move.products.begin(); left != move.products.end(); ++left) {
      for (auto right = left; right != move.products.end(); ++right) {
        squared_norm += (left == right ? 1 : 2) * compute_overlap(op, *left, *right).real();
      }
    }
  }
  return op.get_scale() * std::sqrt(std::max(squared_norm, 0.0));
}

}  // namespace

SupportDecomposition::SupportDecomposition(const CompiledOperator& op)
    : space_(op.get_hilbert_space()) {
  ProductList list(space_);
  for (const Move& move : op.get_moves()) {
    for (const Product& product : move.products) add_traceless_products(op, move, product, list);
  }
  const CompiledOperator traceless = std::move(list).compile();
  weights_ = traceless.get_all_weights();
  std::map<std::uint64_t, std::vector<Move>> moves_by_support;
  for (const Move& move : traceless.get_moves()) {
    for (const Product& product : move.products) {
      std::vector<Move>& moves = moves_by_support[get_support(move, product)];
      if (moves.empty() || moves.back().shifts != move.shifts) moves.push_back({move.shifts});
      moves.back().products.push_back(product);
    }
  }
  for (auto& [sites, moves] : moves_by_support) {
    const double norm = compute_norm(traceless, moves);
    if (sites != 0 && norm > 0) components_.push_back({sites, norm, std::move(moves)});
  }
}

CompiledOperator SupportDecomposition::sum_components(
    const std::function<double(const Component&)>& get_weight) const {
  std::map<ProductList::Shifts, std::vector<Product>> products_by_shifts;
  for (const Component& component : components_) {
    const double weight = get_weight(component);
    if (weight == 0) continue;
    for (const Move& move : component.moves) {
      std::vector<Product>& products = products_by_shifts[move.shifts];
      for (const Product& product : move.products)
        products.emplace_back(product).coefficient *= weight;
    }
  }
  std::vector<Move> moves;
  moves.reserve(products_by_shifts.size());
  for (auto& [shifts, products] : products_by_shifts)
    moves.push_back({shifts, std::move(products)});
  return {space_, std::move(moves), weights_};
}

int SupportDecomposition::count_subsystems() const {
  if (space_.constraint != Constraint::kNone) return 1;
  std::vector<std::uint64_t> subsystems;  // disjoint sets of sites
  for (const Component& component : components_) {
    if (std::has_single_bit(component.sites)) continue;
    const auto overlaps = [&](std::uint64_t sites) { return (sites & component.sites) != 0; };
    const std::uint64_t joined = std::ranges::fold_left(subsystems | std::views::filter(overlaps),
                                                        component.sites, std::bit_or());
    std::erase_if(subsystems, overlaps);
    subsystems.push_back(joined);
  }
  return static_cast<int>(subsystems.size());
}

OperatorSum extract_one_body_part(const CompiledOperator& op) {
  const HilbertSpace& space = op.get_hilbert_space();
  const SiteOperator create = space.has_bosons() ? SiteOperator::kBdag : SiteOperator::kCdag;
  const SiteOperator annihilate = space.has_bosons() ? SiteOperator::kB : SiteOperator::kC;
  Complex vacuum_value = 0;
  if (const Move* diagonal = op.find_move({})) vacuum_value = op.get_element(*diagonal, {}, 0);
  OperatorSum sum;
  for (int site = 0; site < space.lattice.site_count; ++site) {
    ProductState state{};
    state[site] = 1;
    Complex potential = -vacuum_value;
    op.for_each_target(state, [&](const ProductState& target, Complex value, int, int) {
      const auto destination = static_cast<int>(std::ranges::find(target, 1) - target.begin());
      if (destination == site) {
        potential += value;
      } else {
        sum.push_back({value, {{create, destination}, {annihilate, site}}});
      }
    });
    sum.push_back({potential, {{SiteOperator::kN, site}}});
  }
  return sum;
}

}  // namespace ethmeasure
