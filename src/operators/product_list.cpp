#include "operators/product_list.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "operators/site_action.hpp"

namespace ethmeasure {
namespace {

constexpr double kScaleClassGap = 1000;

}  // namespace

void ProductList::add_product(const OperatorProduct& product) {
  std::map<int, std::vector<SiteOperator>> ops_by_site;  // in the order in which they act
  for (const SiteFactor& factor : product.factors) ops_by_site[factor.site];
  Complex coefficient = product.coefficient;
  Entry entry;
  for (const auto [op, site] : std::views::reverse(product.factors)) {
    ops_by_site[site].push_back(op);
    if (op != SiteOperator::kC && op != SiteOperator::kCdag) continue;
    // The Jordan-Wigner string. On the product's own sites, its position in the order matters.
    entry.product.sign_sites ^= (std::uint64_t{1} << site) - 1;
    for (auto below = ops_by_site.begin(); below->first < site; ++below) {
      entry.product.sign_sites ^= std::uint64_t{1} << below->first;
      below->second.push_back(SiteOperator::kZ);
      coefficient = -coefficient;
    }
  }
  std::vector<SiteActions> sites;
  sites.reserve(ops_by_site.size());
  for (const auto& [site, ops] : ops_by_site) sites.push_back({site, &get_actions(ops)});
  expand_actions(sites, entry, coefficient);
}

void ProductList::add_product(Shifts shifts, Product product) {
  entries_.push_back({std::move(shifts), std::move(product)});
}

int ProductList::store_weights(std::span<const double> weights) {
  const auto [stored, inserted] =
      weight_offsets_.try_emplace({std::from_range, weights}, static_cast<int>(weights_.size()));
  if (inserted) weights_.append_range(weights);
  return stored->second;
}

const std::vector<ProductList::StoredAction>& ProductList::get_actions(
    const std::vector<SiteOperator>& ops) {
  const auto [known, inserted] = actions_.try_emplace(ops);
  if (!inserted) return known->second;
  for (const SiteAction& action : expand_site_operators(ops, space_.local_space)) {
    const auto all_equal = [&](double value) {
      return std::ranges::count(action.weight, value) == std::ssize(action.weight);
    };
    if (all_equal(0)) continue;
    known->second.push_back({action.coefficient, action.shift,
                             all_equal(1) ? kUnitWeights : store_weights(action.weight)});
  }
  return known->second;
}

void ProductList::expand_actions(std::span<const SiteActions> sites, Entry& entry,
                                 Complex coefficient) {
  if (sites.empty()) {
    entry.product.coefficient = coefficient;
    entries_.push_back(entry);
    return;
  }
  const int site = sites.front().site;
  for (const StoredAction& action : *sites.front().actions) {
    const bool weighted = action.weight_offset != kUnitWeights;
    if (action.shift != 0) entry.shifts.push_back({site, action.shift});
    if (weighted) entry.product.factors.push_back({site, action.weight_offset});
    expand_actions(sites.subspan(1), entry, coefficient * action.coefficient);
    if (action.shift != 0) entry.shifts.pop_back();
    if (weighted) entry.product.factors.pop_back();
  }
}

void ProductList::assign_scale_classes() {
  std::vector<std::pair<double, std::size_t>> sizes;  // with the index of the entry
  sizes.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    sizes.emplace_back(
        compute_product_size(entry.product, weights_, space_.local_space.get_dimension()),
        sizes.size());
  }
  std::ranges::sort(sizes, std::greater());
  int scale_class = 0;
  for (std::size_t rank = 0; rank < sizes.size(); ++rank) {
    if (rank > 0 && sizes[rank - 1].first >= kScaleClassGap * sizes[rank].first) ++scale_class;
    entries_[sizes[rank].second].product.scale_class = scale_class;
  }
}

CompiledOperator ProductList::compile() && {
  assign_scale_classes();
  const auto get_key = [](const Entry* entry) {
    const Product& product = entry->product;
    return std::tie(entry->shifts, product.scale_class, product.sign_sites, product.factors);
  };
  std::vector<Entry*> sorted;
  sorted.reserve(entries_.size());
  for (Entry& entry : entries_) sorted.push_back(&entry);
  std::ranges::stable_sort(sorted, {}, get_key);

  std::vector<CompiledOperator::Move> moves;
  for (auto next = sorted.begin(); next != sorted.end();) {
    Entry& first = **next;
    Complex sum = 0;
    double magnitude = 0;
    for (; next != sorted.end() && get_key(*next) == get_key(&first); ++next) {
      sum += (*next)->product.coefficient;
      magnitude += get_magnitude((*next)->product.coefficient);
    }
    first.product.coefficient = drop_rounding_error(sum, magnitude);
    if (first.product.coefficient == 0.0) continue;
    if (moves.empty() || moves.back().shifts != first.shifts) {
      moves.push_back({std::move(first.shifts)});
    }
    moves.back().products.push_back(std::move(first.product));
  }
  return {std::move(space_), std::move(moves), std::move(weights_)};
}

double compute_product_size(const CompiledOperator::Product& product,
                            std::span<const double> weights, int local_dimension) {
  double size = std::abs(product.coefficient);
  for (const CompiledOperator::SiteWeights& factor : product.factors) {
    const auto [min, max] = std::ranges::minmax(weights.subspan(factor.offset, local_dimension));
    size *= std::max(-min, max);
  }
  return size;
}

}  // namespace ethmeasure
