#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

inline constexpr std::int64_t kMaxPoints = 1'000'000;
inline constexpr std::int64_t kMaxRuns = 10'000'000;  // before `all` multiplies them
inline constexpr int kMaxShards = 100'000;

// Where each setting or coupling was given, by name: for example "sweep.toml:3" or "--L". main()
// puts that before the message of an InputError that names its setting.
using Origins = std::map<std::string, std::string>;

// One combination of every setting but `seed` and `sample`, with symmetries not yet resolved.
struct SweepPoint {
  RunSpec spec;         // of its first draw; every coupling has its value
  bool random = false;  // if not, it is run once, with seed and sample 0
};

struct Shard {
  int index = 0;  // 0 ... count - 1
  int count = 1;

  bool operator==(const Shard&) const = default;
};

// A validated sweep, and where it runs and writes.
struct Job {
  std::vector<SweepPoint> points;  // distinct, in an order that depends on the settings alone
  std::vector<std::int64_t> seeds{0};
  std::vector<std::int64_t> samples{0};
  std::string sweep_text;  // TOML that gives these points and draws again

  bool gpu = false;
  std::optional<int> threads;              // none: what the process is allotted
  std::optional<std::int64_t> max_memory;  // in bytes; likewise
  std::filesystem::path output;            // as given, or a name made from the settings
  std::optional<Shard> shard;
  bool dry_run = false;

  [[nodiscard]] std::int64_t count_draws(const SweepPoint& point) const {
    return point.random ? std::ssize(seeds) * std::ssize(samples) : 1;
  }

  // Returns the spec of one draw, for 0 <= draw < count_draws(point).
  [[nodiscard]] RunSpec make_run_spec(const SweepPoint& point, std::int64_t draw) const {
    RunSpec spec = point.spec;
    if (point.random) {
      spec.seed = seeds[draw / std::ssize(samples)];
      spec.sample = samples[draw % std::ssize(samples)];
    }
    return spec;
  }
};

}  // namespace ethmeasure
