#include "analysis/lambda1/settings.hpp"

#include <algorithm>

namespace ethmeasure::lambda1 {
namespace {

// In the order of Mode.
std::vector<std::string> get_mode_names() { return {"none", "bounds", "exact"}; }

}  // namespace

Mode get_mode(const RunSpec& spec) {
  const auto option = spec.options.find("lambda1");
  if (option == spec.options.end()) return Mode::kNone;
  const std::vector<std::string> names = get_mode_names();
  return static_cast<Mode>(std::ranges::find(names, std::get<std::string>(option->second)) -
                           names.begin());
}

double get_tolerance(const RunSpec& spec) {
  const auto option = spec.options.find("lambda1-tolerance");
  return option == spec.options.end() ? kDefaultTolerance : std::get<double>(option->second);
}

std::vector<Setting> make_settings() {
  Setting tolerance = make_option_setting(
      {.name = "lambda1-tolerance",
       .kind = Setting::Kind::kReal,
       .form = "NUMBER",
       .help = append_default("exact stops at upper <= (1 + this) * lower", kDefaultTolerance),
       .only_selects_output = true},
      kDefaultTolerance, [](const SettingValue& value) { return parse_positive(value, 1); });
  tolerance.get = [get = tolerance.get](const RunSpec& spec) {
    return get_mode(spec) == Mode::kExact ? get(spec) : std::nullopt;
  };
  return {make_option_setting({.name = "lambda1",
                               .form = "none|bounds|exact",
                               .help = "Bound the worst deviation of any m-body operator [none]",
                               .only_selects_output = true},
                              std::string("none"),
                              [](const SettingValue& value) {
                                return get_mode_names()[value.parse_choice(get_mode_names())];
                              }),
          tolerance};
}

}  // namespace ethmeasure::lambda1
