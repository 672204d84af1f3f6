#pragma once

#include <cstdint>
#include <string_view>

namespace ethmeasure {

// Samples and stored names depend on these two functions: they must never change.

// The SplitMix64 step: consecutive inputs give independent-looking outputs.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = text.size();
  for (const char letter : text) hash = mix_bits(hash ^ static_cast<unsigned char>(letter));
  return hash;
}

// The top 53 bits as a number in [0, 1).
constexpr double to_unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

}  // namespace ethmeasure
