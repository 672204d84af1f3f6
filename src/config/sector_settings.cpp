#include <cmath>

#include "config/setting_groups.hpp"

namespace ethmeasure {
namespace {

using Mode = QuantumNumber::Mode;

// In the order of Mode; a fixed number has no word.
const std::vector<std::string>& get_mode_names() {
  static const std::vector<std::string> words = {"auto", "all", "none", "", "L/2"};
  return words;
}

bool may_be_half_integer(Symmetry symmetry) {
  return symmetry == Symmetry::kSz || symmetry == Symmetry::kTotalSpin;
}

struct SectorRule {
  const char* meaning;
  const char* numbers;
  bool (*allows)(double);
};

// Covers the syntax only: choose_sectors() checks that the sector exists.
SectorRule get_rule(Symmetry symmetry) {
  const auto make_sign_rule = [](const char* meaning) {
    return SectorRule{meaning, "+1, -1", [](double number) { return std::abs(number) == 1; }};
  };
  switch (symmetry) {
    case Symmetry::kMomentum:
      return {"Momentum", "a whole number, L/2", [](double) { return true; }};
    case Symmetry::kSz:
      return {"Total Sz", "a multiple of 0.5", [](double) { return true; }};
    case Symmetry::kReflection:
      return make_sign_rule("Reflection");
    case Symmetry::kFlip:
      return make_sign_rule("Spin flip");
    case Symmetry::kZParity:
      return make_sign_rule("Parity of the spins that are down");
    case Symmetry::kParticleHole:
      return make_sign_rule("Particle-hole symmetry");
    case Symmetry::kCombined:
      return {"Products of the others", "+1, -1 (+2, -2, ... if there are several)",
              [](double number) { return number != 0; }};
    case Symmetry::kTotalSpin:
      break;
  }
  return {"Total spin", "0, 0.5, 1, ...", [](double number) { return number >= 0; }};
}

QuantumNumber read_number(Symmetry symmetry, const SettingValue& value) {
  constexpr double kMaxMagnitude = 1e6;
  const auto matches_mode = [&](Mode mode) {
    return value.matches(get_mode_names()[static_cast<std::size_t>(mode)]);
  };
  for (const Mode mode : {Mode::kAuto, Mode::kAll, Mode::kNone}) {
    if (matches_mode(mode)) return {mode};
  }
  if (symmetry == Symmetry::kMomentum && matches_mode(Mode::kZoneEdge)) return {Mode::kZoneEdge};

  const SectorRule rule = get_rule(symmetry);
  if (value.text.find_first_of("0123456789") != std::string::npos) {
    const double number = value.parse_real();
    const double steps = may_be_half_integer(symmetry) ? 2 * number : number;
    if (steps == std::round(steps) && std::abs(number) < kMaxMagnitude && rule.allows(number)) {
      return QuantumNumber::fixed(number);
    }
  }
  value.throw_error(std::string("is not a sector: use ") + rule.numbers + ", auto, all or none");
}

Attribute make_attribute(Symmetry symmetry, QuantumNumber number) {
  if (number.mode != Mode::kFixed) return get_mode_names()[static_cast<std::size_t>(number.mode)];
  if (may_be_half_integer(symmetry)) return number.value + 0.0;  // never -0
  // An invalid value must reach validate_spec() unchanged.
  if (number.value != std::round(number.value) || std::abs(number.value) > 0x1p53)
    return number.value;
  return static_cast<std::int64_t>(number.value);
}

}  // namespace

std::vector<Setting> make_sector_settings() {
  std::vector<Setting> settings;
  for (const Symmetry symmetry : kSymmetries) {
    const SectorRule rule = get_rule(symmetry);
    settings.push_back(
        {std::string(get_setting_name(symmetry)),
         may_be_half_integer(symmetry) ? Setting::Kind::kReal : Setting::Kind::kInteger, "SECTOR",
         std::string(rule.meaning) + ": " + rule.numbers + ", all or none [auto]",
         [=](RunSpec& spec, const SettingValue& value) {
           spec.sector[symmetry] = read_number(symmetry, value);
         },
         [=](const RunSpec& spec) { return make_attribute(symmetry, spec.sector[symmetry]); }});
  }
  return settings;
}

}  // namespace ethmeasure
