#include "config/run_name.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/digests.hpp"
#include "config/setting_attributes.hpp"
#include "models/named_models.hpp"
#include "spectrum/blocks/block_selection.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxReadableLength = 100;

// Turns "xxz, L = 12" into "xxz_L=12". A coupling's name is the user's, so only some letters pass.
std::string sanitize_name(std::string text) {
  std::ranges::replace(text, ',', '_');
  std::erase_if(text, [](char c) {
    const bool alphanumeric =
        (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return !alphanumeric && !std::string_view("_=.+-").contains(c);
  });
  return text.substr(0, kMaxReadableLength);
}

}  // namespace

std::string describe_point(const RunSpec& spec) {
  const ChainSpec& chain = spec.chain;
  std::string text = fmt::format("{}, L = {}", spec.model, chain.sites);
  if (chain.particles != Particles::kSpin) {
    text += fmt::format(", N = {}", chain.particle_count);
  } else if (chain.twice_spin != 1) {
    text += fmt::format(", spin = {:g}", chain.twice_spin / 2.0);
  }
  if (chain.boundary == Boundary::kOpen) text += ", open";
  const std::map<std::string, double>& defaults = find_model(spec.model).couplings;
  for (const auto& [name, value] : spec.params) {
    const auto default_value = defaults.find(name);
    if (default_value == defaults.end() || default_value->second != value) {
      text += fmt::format(", {} = {}", name, value + 0.0);
    }
  }
  return text;
}

std::string make_run_name_stem(const RunSpec& spec, const QuantumNumbers& sector,
                               std::int64_t block) {
  std::string text = describe_point(spec);
  for (const Symmetry symmetry : kSymmetries) {
    if (sector[symmetry].mode != QuantumNumber::Mode::kFixed) continue;
    text += fmt::format(", {} = {:g}", get_setting_name(symmetry), sector[symmetry].value + 0.0);
  }
  if (block > 0) text += fmt::format(", block = {}", block);
  const RunSpec named = select_block(spec, block > 0 ? std::optional(block) : std::nullopt);
  return fmt::format("{}_{:016x}", sanitize_name(text),
                     compute_run_digest(get_setting_attributes(named, sector)));
}

}  // namespace ethmeasure
