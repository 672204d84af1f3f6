#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/record.hpp"
#include "ethmeasure/core/scalar.hpp"
#include "ethmeasure/core/term.hpp"

namespace ethmeasure {

inline constexpr int kMaxSites = 64;
inline constexpr int kMaxTwiceSpin = 15;
inline constexpr int kMaxBosons = 255;

enum class Particles : std::uint8_t { kSpin, kBoson, kFermion };
enum class Boundary : std::uint8_t { kPeriodic, kOpen };
enum class Constraint : std::uint8_t { kNone, kNoAdjacentUp };

// The values of the settings particles, L, spin, N, boundary and constraint.
struct ChainSpec {
  Particles particles = Particles::kSpin;
  int sites = 0;
  int twice_spin = 1;      // spins only
  int particle_count = 0;  // bosons and fermions only
  Boundary boundary = Boundary::kPeriodic;
  Constraint constraint = Constraint::kNone;

  bool operator==(const ChainSpec&) const = default;
};

// In the order in which `auto` resolves them.
enum class Symmetry : std::uint8_t {
  kMomentum,
  kSz,
  kReflection,
  kFlip,
  kZParity,
  kParticleHole,
  kCombined,
  kTotalSpin
};

inline constexpr std::array kSymmetries = {
    Symmetry::kMomentum, Symmetry::kSz,           Symmetry::kReflection, Symmetry::kFlip,
    Symmetry::kZParity,  Symmetry::kParticleHole, Symmetry::kCombined,   Symmetry::kTotalSpin};

constexpr std::string_view get_setting_name(Symmetry symmetry) {
  constexpr std::array<std::string_view, kSymmetries.size()> kNames = {
      "k", "sz", "reflection", "flip", "z-parity", "particle-hole", "combined", "total-spin"};
  return kNames[static_cast<std::size_t>(symmetry)];
}

struct QuantumNumber {
  enum class Mode : std::uint8_t {
    kAuto,
    kAll,
    kNone,
    kFixed,
    kZoneEdge  // k = "L/2", whose value depends on the unit cell
  };
  Mode mode = Mode::kAuto;
  double value = 0;  // with kFixed

  static constexpr QuantumNumber fixed(double value) { return {Mode::kFixed, value}; }
  static constexpr QuantumNumber none() { return {Mode::kNone, 0}; }
  static constexpr QuantumNumber all() { return {Mode::kAll, 0}; }
  bool operator==(const QuantumNumber&) const = default;
};

struct QuantumNumbers {
  std::array<QuantumNumber, kSymmetries.size()> numbers{};

  QuantumNumber& operator[](Symmetry symmetry) {
    return numbers[static_cast<std::size_t>(symmetry)];
  }
  const QuantumNumber& operator[](Symmetry symmetry) const {
    return numbers[static_cast<std::size_t>(symmetry)];
  }
  bool operator==(const QuantumNumbers&) const = default;
};

enum class StateSelection : std::uint8_t { kNone, kWindow, kAll };

struct ShellSettings {
  double shell_factor = 0.2;
  std::optional<double> window_center;  // none: the sector's mean energy
  double window_width = 0.1;
  StateSelection states = StateSelection::kAll;
};

inline constexpr int kAllBodyCounts = kMaxBosons;

// Every setting that affects the result of one run. docs/settings.md defines them.
struct RunSpec {
  std::string model = "random-spin";
  ChainSpec chain;
  std::map<std::string, double> params;  // couplings left out keep the model's defaults
  // Shared, because the runs of a sweep have the same ones. Never null.
  std::shared_ptr<const std::vector<Term>> terms = std::make_shared<std::vector<Term>>();
  std::shared_ptr<const std::vector<Observable>> observables =
      std::make_shared<std::vector<Observable>>();
  QuantumNumbers sector;
  int m_max = kAllBodyCounts;  // clamped to the largest m for which operators exist
  ShellSettings shells;
  double bulk = 0.5;
  bool entropy = false;
  StateSelection save_vectors = StateSelection::kNone;
  std::int64_t sample = 0;
  std::int64_t seed = 0;
  Precision precision = Precision::kDouble;
  // The settings that have no member above, by name. An absent one has its default.
  std::map<std::string, Attribute> options;
};

}  // namespace ethmeasure
