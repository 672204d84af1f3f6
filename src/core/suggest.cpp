#include "core/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace ethmeasure {
namespace {

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> distance(to.size() + 1);
  std::ranges::iota(distance, 0);
  for (const char letter : from) {
    std::size_t diagonal = distance[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(to[i - 1]) ? 0 : 1);
      diagonal =
          std::exchange(distance[i], std::min({replaced, distance[i] + 1, distance[i - 1] + 1}));
    }
  }
  return distance.back();
}

}  // namespace

std::string find_nearest_name(std::string_view name, const std::vector<std::string>& known) {
  const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& candidate) {
    return compute_edit_distance(name, candidate);
  });
  return nearest == known.end() ? std::string{} : *nearest;
}

}  // namespace ethmeasure
