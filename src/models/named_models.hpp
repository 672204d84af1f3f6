#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

struct NamedModel {
  std::string name;
  std::optional<Particles> particles;  // none for `custom`
  Constraint constraint = Constraint::kNone;
  std::map<std::string, double> couplings;  // with their defaults
  bool random = false;                      // the terms themselves depend on the sample
  // Takes a spec in which every coupling has its value.
  std::vector<Term> (*make_terms)(const RunSpec& spec) = nullptr;
};

const std::vector<NamedModel>& get_named_models();

// Takes the exact name. Throws InputError.
const NamedModel& find_model(std::string_view name);

// Returns `spec` with the model's default for each coupling that it lacks.
RunSpec add_default_couplings(RunSpec spec);

}  // namespace ethmeasure
