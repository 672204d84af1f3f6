#include "summary/series.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "analysis/lambda1/settings.hpp"
#include "config/settings.hpp"
#include "summary/labels.hpp"

namespace ethmeasure {
namespace {

using Members = std::vector<std::size_t>;  // groups

// How a quantum number or particle count may scale with L.
enum class Scaling : std::uint8_t {
  kFixed,
  kProportional,
  kHalfRoundedDown,  // the default N of fermions; the smallest sz and total spin
  kFixedFromFull     // a fixed number of holes, or of steps from the polarized state
};

// Returns a value that is independent of L under this scaling. `full` is its largest value, and
// `half` what it would be at half filling.
double compute_invariant(Scaling scaling, double number, double full, double half) {
  switch (scaling) {
    case Scaling::kFixed:
      return number;
    case Scaling::kProportional:
      return number / full;
    case Scaling::kHalfRoundedDown:
      return std::trunc(number - half);
    case Scaling::kFixedFromFull:
      break;
  }
  return full - number;
}

// Returns the settings that must agree for groups to form a series in which N (or sz and total
// spin) and k follow the given scalings. With `joins_blocks`, a sector that was tested and stayed
// whole counts as its block 0.
SettingValues make_series_key(const Group& group, Scaling filling, Scaling momentum,
                              bool joins_blocks) {
  const double sites = group.get_site_count();
  SettingValues key = group.settings;
  const auto set_invariant = [&](const std::string& name, Scaling scaling, double full,
                                 double half) {
    const double number = get_setting_number(group.settings, name);
    if (!std::isnan(number)) key[name] = compute_invariant(scaling, number, full, half) + 0.0;
  };
  const double spin = get_setting_number(group.settings, "spin");
  set_invariant("N", filling, sites, sites / 2);
  set_invariant("sz", filling, spin * sites, 0);
  set_invariant("total_spin", filling, spin * sites, 0);
  set_invariant("k", momentum, sites, 0);
  const double sz = get_setting_number(group.settings, "sz");
  if (!std::isnan(sz)) key.erase("z_parity");  // sz decides it
  // A flip sector holds every second total spin, and L decides which.
  const double excess_spin = get_setting_number(group.settings, "total_spin") - std::abs(sz);
  if (filling == Scaling::kHalfRoundedDown && !std::isnan(excess_spin)) {
    key["total_spin"] = std::floor(excess_spin / (format_setting(key, "flip") == "none" ? 1 : 2));
  }
  // Flip and particle-hole exist only at even L, so `auto` alternates between +1 and nothing.
  for (const Symmetry symmetry : {Symmetry::kFlip, Symmetry::kParticleHole}) {
    const std::string name = get_attribute_name(get_setting_name(symmetry));
    if (format_setting(key, name) == "none" &&
        !group.unresolved.contains(get_setting_name(symmetry))) {
      key[name] = std::int64_t{1};
    }
  }
  if (joins_blocks && key["block"] == Attribute("none") && group.warnings[kUntested] == 0) {
    key["block"] = std::int64_t{0};
  }
  key.erase("L");
  key.erase("filling");
  // Large sizes often compute and store less, which changes no value that they do give.
  for (const Setting& setting : get_settings()) {
    if (setting.only_selects_output) key.erase(get_attribute_name(setting.name));
  }
  return key;
}

std::set<Members> find_candidate_series(const std::vector<Group>& groups) {
  constexpr std::array kMomentumScalings = {Scaling::kFixed, Scaling::kProportional};
  constexpr std::array kBooleans = {false, true};
  std::set<Members> candidates;
  for (const Scaling filling : {Scaling::kFixed, Scaling::kProportional, Scaling::kHalfRoundedDown,
                                Scaling::kFixedFromFull}) {
    for (const auto [momentum, joins_blocks] :
         std::views::cartesian_product(kMomentumScalings, kBooleans)) {
      std::map<SettingValues, Members> by_key;
      for (std::size_t group = 0; group < groups.size(); ++group) {
        by_key[make_series_key(groups[group], filling, momentum, joins_blocks)].push_back(group);
      }
      for (const auto& [key, members] : by_key) {
        const auto differs = [&,
                              sites = groups[members.front()].get_site_count()](std::size_t group) {
          return groups[group].get_site_count() != sites;
        };
        if (std::ranges::any_of(members, differs)) candidates.insert(members);
      }
    }
  }
  return candidates;
}

SeriesFit fit_quantity(const std::vector<Group>& groups, const Members& members,
                       const Quantity& quantity) {
  std::map<int, const Group*> by_size;  // where several have it, the first with the most runs
  for (const std::size_t member : members) {
    const Group& group = groups[member];
    if (group.find_average(quantity) == nullptr) continue;
    const Group*& best = by_size[group.get_site_count()];
    if (best == nullptr || group.run_count > best->run_count) best = &group;
  }
  SeriesFit fit{.quantity = quantity};
  std::vector<SizePoint> points;
  for (const auto& [size, group] : by_size) {
    for (std::size_t i = 0; i < fit.warnings.size(); ++i) {
      if (group->warnings[i] > 0) fit.warnings[i].push_back(size);
    }
    const Average& average = *group->find_average(quantity);
    if (average.get_count() == 0 || group->vanishes(quantity)) {
      fit.omitted_sizes.push_back(size);
      continue;
    }
    fit.sizes.push_back(size);
    points.push_back({1.0 * size, average.get_mean(), average.get_error()});
  }
  fit.decay = fit_decay(points);
  return fit;
}

// Returns how far apart the group's bounds on Lambda_1 may be, as a fraction of the lower one.
double get_lambda1_slack(const Group& group) {
  if (format_setting(group.settings, "lambda1") != "exact")
    return std::numeric_limits<double>::infinity();
  const double tolerance = get_setting_number(group.settings, "lambda1_tolerance");
  return std::isnan(tolerance) ? lambda1::kDefaultTolerance : tolerance;
}

Series fit_series(const std::vector<Group>& groups, const Members& members) {
  Series series{.groups = members};
  std::ranges::stable_sort(series.groups, {}, [&](std::size_t i) {
    return std::pair(groups[i].get_site_count(), get_lambda1_slack(groups[i]));
  });
  std::vector<Quantity> quantities;
  for (const std::size_t member : members) {
    for (const Quantity& quantity : groups[member].quantities) {
      if (quantity.is_fitted() && !std::ranges::contains(quantities, quantity)) {
        quantities.push_back(quantity);
      }
    }
  }
  for (const Quantity& quantity : quantities) {
    SeriesFit fit = fit_quantity(groups, series.groups, quantity);
    if (fit.sizes.size() + fit.omitted_sizes.size() > 1) series.fits.push_back(std::move(fit));
  }
  std::ranges::stable_sort(series.fits, {}, [](const SeriesFit& fit) {
    return std::pair(fit.quantity.observable, fit.quantity.m);
  });
  return series;
}

}  // namespace

std::vector<Series> find_series(const std::vector<Group>& groups) {
  const std::set<Members> candidates = find_candidate_series(groups);
  std::vector<std::vector<const Members*>> candidates_by_group(groups.size());
  for (const Members& members : candidates) {
    for (const std::size_t group : members) candidates_by_group[group].push_back(&members);
  }
  std::vector<Series> series;
  for (const Members& members : candidates) {
    const auto is_longer = [&](const Members* other) {
      return other != &members && std::ranges::includes(*other, members);
    };
    if (std::ranges::none_of(candidates_by_group[members.front()], is_longer)) {
      series.push_back(fit_series(groups, members));
    }
  }
  return series;
}

}  // namespace ethmeasure
