#include "config/config_text.hpp"

#include "config/settings.hpp"
#include "core/toml_text.hpp"
#include "models/expanded_terms.hpp"

namespace ethmeasure {

std::string format_config(const RunSpec& spec, const QuantumNumbers& sector) {
  RunSpec standalone = spec;
  standalone.model = "custom";
  standalone.sector = sector;

  std::string text;
  for (const auto& [name, value] : get_setting_values(standalone)) {
    if (name != "filling") text += name + " = " + format_toml_value(value) + '\n';  // N is exact
  }

  // A file needs at least one term, even where every coupling is zero.
  const auto add_zero_term_if_empty = [&](std::vector<Term> terms) {
    const bool spins = spec.chain.particles == Particles::kSpin;
    if (terms.empty()) terms.push_back({{{spins ? SiteOperator::kSz : SiteOperator::kN}}, 0.0});
    return terms;
  };
  text += format_terms(add_zero_term_if_empty(expand_hamiltonian_terms(spec)));
  for (const Observable& observable : *spec.observables) {
    text += format_observable(observable.name,
                              add_zero_term_if_empty(expand_observable_terms(spec, observable)));
  }
  return text;
}

}  // namespace ethmeasure
