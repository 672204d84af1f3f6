#include "basis/product_space.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/hash.hpp"

namespace ethmeasure {

class ProductSpace::Builder {
 public:
  explicit Builder(ProductSpace& space) : space_(space), excluded_sites_(space.site_count_) {
    if (space.hilbert_space_.constraint != Constraint::kNoAdjacentUp) return;
    for (const auto& [first, second] : space.hilbert_space_.lattice.get_bonds()) {
      excluded_sites_[std::max(first, second)] |= std::uint64_t{1} << std::min(first, second);
    }
  }

  // Returns the node at which `site_count` sites are unread and must carry `charges`. The
  // constraint allows only the digit 0 on the sites in the mask `blocked`.
  std::int32_t add_node(int site_count, const Charges& charges, std::uint64_t blocked) {
    const auto id = static_cast<std::int32_t>(space_.path_count_.size());
    const auto [known, inserted] = nodes_.try_emplace({site_count, charges, blocked}, id);
    if (!inserted) return known->second;
    const bool exhausted = std::ranges::all_of(charges, [](auto total) { return total <= 0; });
    space_.path_count_.push_back(site_count == 0 && exhausted ? 1 : 0);
    space_.edges_.resize(space_.edges_.size() + space_.radix_);
    if (site_count == 0) return id;

    const int site = site_count - 1;
    const std::uint64_t bit = std::uint64_t{1} << site;
    for (int digit = 0; digit < ((blocked & bit) != 0 ? 1 : space_.radix_); ++digit) {
      const std::optional<Charges> remaining = subtract_digit(charges, digit);
      if (!remaining) continue;
      const std::int32_t next =
          add_node(site, *remaining, (blocked & ~bit) | (digit > 0 ? excluded_sites_[site] : 0));
      if (space_.path_count_[next] == 0) continue;
      space_.edges_[static_cast<std::size_t>(id) * space_.radix_ + digit] = {
          next, static_cast<std::uint64_t>(std::min(space_.path_count_[id], 0x1p63))};
      space_.path_count_[id] += space_.path_count_[next];
    }
    return id;
  }

 private:
  // Returns nothing if a charge would become negative.
  [[nodiscard]] std::optional<Charges> subtract_digit(Charges charges, int digit) const {
    for (int index = 0; index < kMaxCharges; ++index) {
      if (!charges[index]) continue;
      *charges[index] -= space_.hilbert_space_.local_space.charges[digit][index];
      if (*charges[index] < 0) return {};
    }
    return charges;
  }

  ProductSpace& space_;
  std::vector<std::uint64_t> excluded_sites_;  // by site: its neighbors of lower index
  std::map<std::tuple<int, Charges, std::uint64_t>, std::int32_t> nodes_;
};

ProductSpace::ProductSpace(HilbertSpace hilbert_space, const Charges& charges)
    : hilbert_space_(std::move(hilbert_space)),
      charges_(hilbert_space_.charges),
      site_count_(hilbert_space_.lattice.site_count),
      radix_(hilbert_space_.local_space.get_dimension()) {
  for (int index = 0; index < kMaxCharges; ++index) {
    if (charges[index]) charges_[index] = charges[index];
  }
  Builder(*this).add_node(site_count_, charges_, 0);
}

bool ProductSpace::contains(const ProductState& state) const {
  std::int32_t node = 0;
  for (int site = site_count_ - 1; site >= 0 && node >= 0; --site) {
    node = get_edge(node, state[site]).next;
  }
  return node >= 0;
}

std::int64_t ProductSpace::find_index(const ProductState& state) const {
  std::uint64_t index = 0;
  std::int32_t node = 0;
  for (int site = site_count_ - 1; site >= 0; --site) {
    const Edge& taken = get_edge(node, state[site]);
    if (taken.next < 0) return kAbsent;
    index += taken.skipped;
    node = taken.next;
  }
  return static_cast<std::int64_t>(index);
}

// Fills sites `site` ... 0 with the path of that rank among those from the node above them.
void ProductSpace::descend(Cursor& cursor, int site, std::uint64_t rank) const {
  for (; site >= 0; --site) {
    const std::int32_t node = cursor.node[site + 1];
    int digit = 0;
    for (; digit + 1 < radix_; ++digit) {
      const Edge& candidate = get_edge(node, digit);
      if (candidate.next >= 0 &&
          static_cast<double>(rank - candidate.skipped) < path_count_[candidate.next]) {
        break;
      }
    }
    cursor.state[site] = static_cast<std::uint8_t>(digit);
    cursor.node[site] = get_edge(node, digit).next;
    rank -= get_edge(node, digit).skipped;
  }
}

ProductSpace::Cursor ProductSpace::get_cursor(std::int64_t index) const {
  Cursor cursor{.index = index};
  descend(cursor, site_count_ - 1, index);
  return cursor;
}

void ProductSpace::advance(Cursor& cursor) const {
  ++cursor.index;
  for (int site = 0; site < site_count_; ++site) {
    for (int digit = cursor.state[site] + 1; digit < radix_; ++digit) {
      const std::int32_t next = get_edge(cursor.node[site + 1], digit).next;
      if (next < 0) continue;
      cursor.state[site] = static_cast<std::uint8_t>(digit);
      cursor.node[site] = next;
      descend(cursor, site - 1, 0);
      return;
    }
  }
}

std::int64_t ProductSpace::find_index_near(const Cursor& cursor, const ProductState& state,
                                           int low_site, int high_site) const {
  auto index = static_cast<std::uint64_t>(cursor.index);
  std::int32_t node = cursor.node[high_site + 1];
  for (int site = high_site; site >= 0; --site) {
    const Edge& taken = get_edge(node, state[site]);
    if (taken.next < 0) return kAbsent;
    index += taken.skipped - get_edge(cursor.node[site + 1], cursor.state[site]).skipped;
    node = taken.next;
    if (site <= low_site && node == cursor.node[site]) break;  // the two paths have met again
  }
  return static_cast<std::int64_t>(index);
}

std::optional<ProductState> ProductSpace::draw_state(
    const std::vector<std::vector<int>>& allowed_digits, std::uint64_t seed) const {
  ProductState state{};
  std::vector<bool> is_exhausted(path_count_.size());
  const auto complete = [&](this const auto& self, std::int32_t node, int site) -> bool {
    if (site < 0) return true;
    const bool any = site >= std::ssize(allowed_digits) || allowed_digits[site].empty();
    const auto count_paths = [&](int digit) {
      const std::int32_t next = get_edge(node, digit).next;
      const bool is_allowed = any || std::ranges::contains(allowed_digits[site], digit);
      return is_allowed && next >= 0 && !is_exhausted[next] ? path_count_[next] : 0;
    };
    while (true) {  // each failed recursion excludes one digit
      int chosen = -1;
      double seen = 0;
      for (int digit = 0; digit < radix_; ++digit) {
        seen += count_paths(digit);
        seed = mix_bits(seed);
        if (to_unit_interval(seed) * seen < count_paths(digit)) chosen = digit;
      }
      if (chosen < 0) break;
      state[site] = static_cast<std::uint8_t>(chosen);
      if (self(get_edge(node, chosen).next, site - 1)) return true;
    }
    is_exhausted[node] = true;
    return false;
  };
  if (!complete(0, site_count_ - 1)) return {};
  return state;
}

}  // namespace ethmeasure
