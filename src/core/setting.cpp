#include "core/setting.hpp"

#include <fmt/format.h>

namespace ethmeasure {

double parse_positive(const SettingValue& value, double max) {
  const double number = value.parse_real();
  if (number <= 0 || number > max) {
    value.throw_error(fmt::format("is out of range: use a number above 0, up to {}", max));
  }
  return number;
}

std::string append_default(const std::string& help, double value) {
  return fmt::format("{} [{}]", help, value);
}

Setting make_option_setting(Setting setting, const Attribute& default_value,
                            const std::function<Attribute(const SettingValue&)>& parse) {
  setting.unstored_default = default_value;
  setting.set = [=, name = setting.name](RunSpec& spec, const SettingValue& value) {
    spec.options[name] = parse(value);
    if (spec.options[name] == default_value) spec.options.erase(name);
  };
  setting.get = [=, name = setting.name](const RunSpec& spec) -> std::optional<Attribute> {
    const auto option = spec.options.find(name);
    if (option == spec.options.end() || option->second == default_value) return {};
    return option->second;
  };
  return setting;
}

}  // namespace ethmeasure
