#include <algorithm>
#include <limits>

#include "basis/hilbert_space.hpp"
#include "config/setting_groups.hpp"

namespace ethmeasure {
namespace {

using Kind = Setting::Kind;

constexpr std::int64_t kMaxInteger = std::numeric_limits<std::int64_t>::max();

Setting make_draw_setting(std::string name, std::string help, std::int64_t RunSpec::* field) {
  return {std::move(name),
          Kind::kInteger,
          "INT",
          std::move(help),
          [=](RunSpec& spec, const SettingValue& value) {
            spec.*field = value.parse_integer(0, kMaxInteger);
          },
          [=](const RunSpec& spec) { return spec.*field; }};
}

void set_m_max(RunSpec& spec, const SettingValue& value) {
  const std::int64_t m_max =
      value.matches("all") ? kAllBodyCounts : value.parse_integer(0, kMaxInteger);
  spec.m_max = static_cast<int>(std::min<std::int64_t>(m_max, kAllBodyCounts));
}

void set_window_center(RunSpec& spec, const SettingValue& value) {
  spec.shells.window_center.reset();
  if (value.matches("mean")) return;
  const double center = value.parse_real();
  if (center < 0 || center > 1) {
    value.throw_error("is out of range: use mean, or 0 (the lowest level) to 1 (the highest)");
  }
  spec.shells.window_center = center;
}

}  // namespace

std::vector<Setting> make_shell_settings() {
  constexpr double kMaxShellFactor = 1e6;
  constexpr double kMaxWindowWidth = 2;  // holds every level, wherever its center is
  Setting states = make_word_setting(
      "states", {"window", "all"}, "Which eigenstates to measure",
      [](auto& spec) -> auto& { return spec.shells.states; },
      static_cast<std::size_t>(StateSelection::kWindow));
  states.only_selects_output = true;
  return {
      {"m-max", Kind::kInteger, "INT", "The largest m to measure; 0 leaves the measure out [all]",
       set_m_max, [](const RunSpec& spec) { return std::int64_t{get_m_max(spec)}; }, true},
      make_positive_setting("shell-factor", kMaxShellFactor,
                            "A shell's half-width, in units of (E_max - E_min) / L",
                            [](auto& spec) -> auto& { return spec.shells.shell_factor; }),
      {"window-center", Kind::kReal, "NUMBER", "0 to 1 across the spectrum, or mean [mean]",
       set_window_center,
       [](const RunSpec& spec) {
         return spec.shells.window_center ? Attribute(*spec.shells.window_center)
                                          : Attribute(std::string("mean"));
       }},
      make_positive_setting("window-width", kMaxWindowWidth,
                            "The window's full width, as a fraction of E_max - E_min",
                            [](auto& spec) -> auto& { return spec.shells.window_width; }),
      states,
  };
}

std::vector<Setting> make_numeric_settings() {
  Setting precision =
      make_word_setting("precision", {"double", "single"}, "Of the measure's arithmetic",
                        [](auto& spec) -> auto& { return spec.precision; });
  precision.only_selects_output = true;
  return {precision,
          make_draw_setting("seed", "Which series of draws of a random model [0]", &RunSpec::seed),
          make_draw_setting("sample", "Which draw of that series [0]", &RunSpec::sample)};
}

}  // namespace ethmeasure
