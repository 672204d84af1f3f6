#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>
#include <utility>

#include "config/digests.hpp"
#include "config/request.hpp"
#include "config/setting_attributes.hpp"
#include "config/settings.hpp"
#include "core/hash.hpp"
#include "ethmeasure/core/error.hpp"
#include "models/expanded_terms.hpp"
#include "models/named_models.hpp"

namespace ethmeasure {
namespace {

// One setting or coupling, and its values.
struct Axis {
  const ConfigEntry* entry;
  std::vector<std::string> texts;
  std::function<void(RunSpec&, const SettingValue&)> set;
  bool is_coupling = false;
};

// Some of the values of an axis.
struct ValueClass {
  std::size_t first_index;
  double size = 0;
};
using ValueClasses = std::vector<ValueClass>;

// Calls visit(indices) for all indices with indices[i] < sizes[i]. The last index changes fastest.
void for_each_combination(const auto& sizes, const auto& visit) {
  std::vector<std::size_t> indices(sizes.size());
  for (std::size_t axis = indices.size(); axis > 0;) {
    visit(std::as_const(indices));
    for (axis = indices.size(); axis > 0 && ++indices[axis - 1] == sizes[axis - 1]; --axis) {
      indices[axis - 1] = 0;
    }
  }
}

// Returns the axes in the order in which they must be set.
std::vector<Axis> make_axes(const Request& request) {
  std::vector<Axis> axes;
  for (const Setting& setting : get_settings()) {
    const auto given = request.settings.find(setting.name);
    if (!setting.set || given == request.settings.end()) continue;
    if (setting.name == "seed" || setting.name == "sample") continue;
    axes.push_back({&given->second, given->second.expand_ranges(), setting.set});
  }
  for (const auto& [name, entry] : request.params) {
    axes.push_back({&entry, entry.expand_ranges(),
                    [](RunSpec& spec, const SettingValue& value) {
                      spec.params[value.name] = value.parse_real();
                    },
                    true});
  }
  return axes;
}

// Returns the distinct values of `seed` or `sample`, ascending.
std::vector<std::int64_t> read_draws(const Request& request, const std::string& name,
                                     std::int64_t RunSpec::* field) {
  const auto given = request.settings.find(name);
  if (given == request.settings.end()) return {0};
  const Setting& setting = *find_setting(name);
  std::set<std::int64_t> values;
  RunSpec spec;
  for (const std::string& text : given->second.expand_ranges()) {
    setting.set(spec, given->second.make_value(text));
    values.insert(spec.*field);
  }
  return {std::from_range, values};
}

// Checks what depends on the model alone.
void validate_model(const Request& request, const NamedModel& model) {
  if (!model.particles && !request.settings.contains("particles")) {
    throw InputError("a custom model needs the setting particles: give spin, boson or fermion",
                     "model");
  }
  if (request.settings.contains("particles") && !request.settings.contains("model")) {
    throw InputError(
        "particles is given but model is not, so the terms would be added to random-spin: write "
        "model = \"custom\", or name that model",
        "particles");
  }
  if (!model.particles && request.terms.empty()) {
    throw InputError("a custom model needs terms: give each a [[term]] in a TOML file", "model");
  }
  std::set<std::string> known;
  for (const auto& [name, value] : model.couplings) known.insert(name);
  std::vector<const Term*> unset_terms;
  const auto add_used = [&](const std::vector<Term>& terms) {
    for (const Term& term : terms) {
      if (term.param.empty() || !known.insert(term.param).second) continue;
      if (!request.params.contains(term.param)) unset_terms.push_back(&term);
    }
  };
  add_used(request.terms);
  for (const Observable& observable : request.observables) add_used(observable.terms);

  for (const auto& [name, entry] : request.params) {
    if (known.contains(name)) continue;
    throw_unknown_name(entry, fmt::format("coupling of the model {} and its terms", model.name),
                       {known.begin(), known.end()});
  }
  if (!unset_terms.empty()) {
    throw InputError(fmt::format(
        "{0}: the coupling '{1}' has no value: give it one under [params], or with --param {1}=...",
        unset_terms.front()->origin, unset_terms.front()->param));
  }
}

void validate_count(double count, std::int64_t limit, std::string_view what) {
  if (count > static_cast<double>(limit)) {
    throw InputError(fmt::format("the sweep has {:.0f} {}, and the limit is {}: split it into jobs",
                                 count, what, limit));
  }
}

// Builds the spec of one combination of axis values, and validates each model once.
class SpecBuilder {
 public:
  SpecBuilder(const Request& request, const std::vector<Axis>& axes)
      : request_(request), axes_(axes) {
    common_.terms = std::make_shared<std::vector<Term>>(request.terms);
    common_.observables = std::make_shared<std::vector<Observable>>(request.observables);
  }

  // `value_indices` has an index into Axis::texts for each axis.
  RunSpec build(const std::vector<std::size_t>& value_indices) {
    RunSpec spec = common_;
    for (const auto& [axis, index] : std::views::zip(axes_, value_indices)) {
      axis.set(spec, axis.entry->make_value(axis.texts[index]));
    }
    const NamedModel& model = find_model(spec.model);
    if (validated_models_.insert(model.name).second) validate_model(request_, model);
    if (spec.chain.constraint != Constraint::kNone &&
        (spec.chain.particles != Particles::kSpin || spec.chain.twice_spin != 1)) {
      throw InputError("the constraint no-adjacent-up needs spins 1/2: use those, or leave it out",
                       "constraint");
    }
    return add_default_couplings(std::move(spec));
  }

 private:
  const Request& request_;
  const std::vector<Axis>& axes_;
  RunSpec common_;
  std::set<std::string> validated_models_;
};

// Returns, for each axis, classes of values that cannot differ in is_random(): that depends only on
// the model and on which couplings are zero.
std::vector<ValueClasses> classify_values(const std::vector<Axis>& axes) {
  std::vector<ValueClasses> classes;
  for (const Axis& axis : axes) {
    std::map<std::string_view, ValueClass> by_key;
    for (std::size_t index = 0; index < axis.texts.size(); ++index) {
      std::string_view key;
      if (axis.is_coupling) {
        key = axis.entry->make_value(axis.texts[index]).parse_real() == 0 ? "zero" : "nonzero";
      } else if (canonicalize_name(axis.entry->name) == "model") {
        key = axis.texts[index];
      }
      ++by_key.try_emplace(key, index).first->second.size;
    }
    classes.emplace_back(std::from_range, std::views::values(by_key));
  }
  return classes;
}

// Counts the runs without expanding the sweep. A repeated point counts each time.
double count_runs(const std::vector<Axis>& axes, SpecBuilder& builder, double draw_count) {
  const std::vector<ValueClasses> classes = classify_values(axes);
  double run_count = 0;
  for_each_combination(classes | std::views::transform(std::ranges::size), [&](auto indices) {
    double point_count = 1;
    for (auto [axis_classes, index] : std::views::zip(classes, indices)) {
      point_count *= axis_classes[index].size;
      index = axis_classes[index].first_index;
    }
    run_count += point_count * (is_random(builder.build(indices)) ? draw_count : 1);
  });
  return run_count;
}

}  // namespace

std::uint64_t expand_sweep(const Request& request, Job& job) {
  if (!request.settings.contains("L")) {
    if (const auto misplaced = request.params.find("L");
        misplaced != request.params.end() && !misplaced->second.origin.empty()) {
      throw_unknown_name(misplaced->second, "coupling", {});
    }
    throw InputError("L, the number of sites, is required: give for example --L 11", "L");
  }
  job.seeds = read_draws(request, "seed", &RunSpec::seed);
  job.samples = read_draws(request, "sample", &RunSpec::sample);
  const std::vector<Axis> axes = make_axes(request);
  const auto axis_sizes =
      axes | std::views::transform([](const Axis& axis) { return axis.texts.size(); });
  validate_count(std::ranges::fold_left(axis_sizes, 1.0, std::multiplies()), kMaxPoints,
                 "combinations of settings");
  SpecBuilder builder(request, axes);
  const auto draw_count = static_cast<double>(job.count_draws({.random = true}));
  validate_count(count_runs(axes, builder, draw_count), kMaxRuns, "runs");

  std::unordered_set<std::uint64_t> seen;  // 0.5 and 1/2, or two clamped m-max, are one point
  std::uint64_t digest = 0;                // a sum, so that the order of a list does not count
  for_each_combination(axis_sizes, [&](const std::vector<std::size_t>& value_indices) {
    const RunSpec spec = builder.build(value_indices);
    const std::uint64_t point_digest =
        compute_point_digest(get_setting_attributes(spec, spec.sector));
    if (!seen.insert(point_digest).second) return;
    digest += point_digest;
    SweepPoint point{spec, is_random(spec)};
    point.spec = job.make_run_spec(point, 0);
    job.points.push_back(std::move(point));
  });

  if (std::ranges::any_of(job.points, &SweepPoint::random)) {
    for (const std::int64_t seed : job.seeds) digest = mix_bits(digest ^ seed);
    for (const std::int64_t sample : job.samples) digest = mix_bits(digest ^ ~sample);
  }
  return digest;
}

}  // namespace ethmeasure
