#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "config/setting_groups.hpp"
#include "models/named_models.hpp"

namespace ethmeasure {
namespace {

using Kind = Setting::Kind;

bool has_spins(const RunSpec& spec) { return spec.chain.particles == Particles::kSpin; }

Setting make_model_setting() {
  std::vector<std::string> names;
  for (const NamedModel& model : get_named_models()) names.push_back(model.name);
  return {.name = "model",
          .form = "NAME",
          .help = fmt::format("{} [{}]", fmt::join(names, ", "), RunSpec{}.model),
          .set =
              [=](RunSpec& spec, const SettingValue& value) {
                const NamedModel& model = get_named_models()[value.parse_choice(names)];
                spec.model = model.name;
                spec.chain.particles = model.particles.value_or(Particles::kSpin);
                spec.chain.constraint = model.constraint;
              },
          .get = [](const RunSpec& spec) { return spec.model; }};
}

// Returns `setting` with a check that throws InputError if it changes a value that the model fixes.
Setting add_model_check(Setting setting, bool (*is_fixed)(const NamedModel&)) {
  setting.set = [set = setting.set, is_fixed](RunSpec& spec, const SettingValue& value) {
    const ChainSpec before = spec.chain;
    set(spec, value);
    if (spec.chain != before && is_fixed(find_model(spec.model))) {
      value.throw_error(fmt::format(
          "contradicts the model {}: leave it out, or use the model custom", spec.model));
    }
  };
  return setting;
}

void set_sites(RunSpec& spec, const SettingValue& value) {
  ChainSpec& chain = spec.chain;
  chain.sites = static_cast<int>(value.parse_integer(2, kMaxSites));
  if (chain.particles == Particles::kBoson) chain.particle_count = chain.sites;
  if (chain.particles == Particles::kFermion) chain.particle_count = chain.sites / 2;
}

int get_max_particle_count(const RunSpec& spec, const SettingValue& value) {
  if (has_spins(spec)) {
    value.throw_error(
        fmt::format("counts particles, but the model {} has spins: use L for the size, sz for the "
                    "magnetization",
                    spec.model));
  }
  return spec.chain.particles == Particles::kBoson ? kMaxBosons : spec.chain.sites;
}

void set_filling(RunSpec& spec, const SettingValue& value) {
  const int max_count = get_max_particle_count(spec, value);
  const double count = value.parse_real() * spec.chain.sites;
  if (std::abs(count - std::round(count)) > 1e-9 || count < 0 || std::round(count) > max_count) {
    value.throw_error(fmt::format(
        "gives N = {:.10g} at L = {}, which is not a whole number from 0 to {}: choose sizes that "
        "suit it, and write a filling such as 1/3 as a fraction",
        count, spec.chain.sites, max_count));
  }
  spec.chain.particle_count = static_cast<int>(std::lround(count));
}

void set_spin(RunSpec& spec, const SettingValue& value) {
  if (!has_spins(spec)) value.throw_error("does not apply to bosons or fermions: leave it out");
  const double twice_spin = 2 * value.parse_real();
  if (twice_spin != std::round(twice_spin) || twice_spin < 1 || twice_spin > kMaxTwiceSpin) {
    value.throw_error(
        fmt::format("is not a spin: use 0.5, 1, 1.5, ... up to {}", kMaxTwiceSpin / 2.0));
  }
  spec.chain.twice_spin = static_cast<int>(twice_spin);
}

std::optional<Attribute> make_optional_attribute(bool applies, const Attribute& value) {
  return applies ? std::optional(value) : std::nullopt;
}

}  // namespace

std::vector<Setting> make_chain_settings() {
  Setting particles = make_word_setting("particles", {"spin", "boson", "fermion"}, "",
                                        [](auto& spec) -> auto& { return spec.chain.particles; });
  particles.help = "The particle type of a custom model";
  return {
      make_model_setting(),
      add_model_check(particles,
                      [](const NamedModel& model) { return model.particles.has_value(); }),
      {"L", Kind::kInteger, "INT", "The number of sites; required", set_sites,
       [](const RunSpec& spec) { return std::int64_t{spec.chain.sites}; }},
      {"N", Kind::kInteger, "INT", "The number of particles [bosons L, fermions L/2]",
       [](RunSpec& spec, const SettingValue& value) {
         spec.chain.particle_count =
             static_cast<int>(value.parse_integer(0, get_max_particle_count(spec, value)));
       },
       [](const RunSpec& spec) {
         return make_optional_attribute(!has_spins(spec), std::int64_t{spec.chain.particle_count});
       }},
      {"filling", Kind::kReal, "NUMBER", "N / L, such as 0.5 or 1/3, instead of N", set_filling,
       [](const RunSpec& spec) {
         return make_optional_attribute(!has_spins(spec),
                                        1.0 * spec.chain.particle_count / spec.chain.sites);
       }},
      {"spin", Kind::kReal, "NUMBER", "0.5, 1, 1.5, ... [0.5]", set_spin,
       [](const RunSpec& spec) {
         return make_optional_attribute(has_spins(spec), spec.chain.twice_spin / 2.0);
       }},
      make_word_setting("boundary", {"periodic", "open"}, "A ring or an open chain",
                        [](auto& spec) -> auto& { return spec.chain.boundary; }),
      add_model_check(
          make_word_setting("constraint", {"none", "no-adjacent-up"},
                            "Restricts the states of spins 1/2",
                            [](auto& spec) -> auto& { return spec.chain.constraint; }),
          [](const NamedModel& model) { return model.constraint != Constraint::kNone; }),
  };
}

}  // namespace ethmeasure
