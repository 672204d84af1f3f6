#include "config/validate_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/read_job.hpp"
#include "config/settings.hpp"
#include "core/toml_text.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

std::string format_flag_value(const Attribute& value) {
  return std::visit([](const auto& scalar) { return fmt::to_string(scalar); }, value);
}

}  // namespace

void validate_spec(const RunSpec& spec) {
  if (!spec.terms || !spec.observables) {
    throw InputError("RunSpec::terms and RunSpec::observables must not be null");
  }
  Flags flags;
  for (const auto& [name, value] : spec.options) flags[name] = {format_flag_value(value)};
  for (const auto& [name, value] : get_setting_values(spec))
    flags[name] = {format_flag_value(value)};
  flags.erase("filling");  // N says the same
  for (const auto& [name, value] : spec.params) {
    flags["param"].push_back(fmt::format("{}={}", name, value));
  }
  std::string text = format_terms(*spec.terms);
  for (const Observable& observable : *spec.observables) {
    if (observable.terms.empty() ||
        std::ranges::count(*spec.observables, observable.name, &Observable::name) > 1) {
      throw InputError(
          fmt::format("the observable \"{}\" needs terms and a name of its own", observable.name));
    }
    text += format_observable(observable.name, observable.terms);
  }
  parse_job(text, flags);
}

}  // namespace ethmeasure
