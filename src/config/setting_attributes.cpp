#include "config/setting_attributes.hpp"

#include "config/digests.hpp"
#include "config/settings.hpp"
#include "core/toml_text.hpp"
#include "models/named_models.hpp"

namespace ethmeasure {

std::map<std::string, Attribute> get_setting_attributes(const RunSpec& spec,
                                                        const QuantumNumbers& sector) {
  RunSpec resolved = add_default_couplings(spec);
  resolved.sector = sector;

  std::map<std::string, Attribute> attributes;
  for (auto& [name, value] : get_setting_values(resolved)) {
    attributes[get_attribute_name(name)] = std::move(value);
  }
  for (const auto& [name, value] : resolved.params) attributes["param_" + name] = value;

  std::string observables;
  for (const Observable& observable : *spec.observables) {
    observables += format_observable(observable.name, observable.terms);
  }
  attributes["terms_id"] = compute_terms_digest(format_terms(*spec.terms));
  attributes["observables_id"] = compute_terms_digest(observables);
  return attributes;
}

}  // namespace ethmeasure
