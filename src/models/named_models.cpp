#include "models/named_models.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/suggest.hpp"
#include "ethmeasure/core/error.hpp"
#include "models/random_models.hpp"

namespace ethmeasure {
namespace {

Term make_coupled_term(std::string_view ops, const std::string& param, double coeff = 1) {
  return {.ops = parse_ops(ops), .coeff = coeff, .param = param};
}

Term make_hopping_term(std::string_view ops, const std::string& param, double coeff) {
  Term term = make_coupled_term(ops, param, coeff);
  term.hc = true;
  return term;
}

void validate_spin_half(const RunSpec& spec) {
  if (spec.chain.twice_spin != 1) {
    throw InputError(
        fmt::format("{} is a model of spins 1/2: leave out `spin`, or use xxz, random-spin or "
                    "custom",
                    spec.model),
        "spin");
  }
}

std::vector<Term> make_ising_terms(const RunSpec& spec) {
  validate_spin_half(spec);
  return {make_coupled_term("X0 X1", "Jx"), make_coupled_term("Z0", "Bz"),
          make_coupled_term("X0", "Bx")};
}

std::vector<Term> make_xxz_terms(const RunSpec& /*spec*/) {
  Term field = make_coupled_term("Sz0", "W");
  field.disorder = Disorder::kUniform;
  // At L = 2 site j + 2 is site j, where Sm Sp is not the conjugate of Sp Sm. The field's index in
  // this list decides its draws.
  return {make_hopping_term("Sp0 Sm1", "J", 0.5),
          make_coupled_term("Sz0 Sz1", "Delta"),
          make_coupled_term("Sp0 Sm2", "J2", 0.5),
          make_coupled_term("Sz0 Sz2", "Delta2"),
          field,
          make_coupled_term("Sm0 Sp2", "J2", 0.5)};
}

std::vector<Term> make_pxp_terms(const RunSpec& spec) {
  validate_spin_half(spec);
  return {{.ops = parse_ops("X0")}};
}

std::vector<Term> make_bose_hubbard_terms(const RunSpec& /*spec*/) {
  return {make_hopping_term("bdag0 b1", "t", -1), make_hopping_term("bdag0 b2", "t2", -1),
          make_coupled_term("n0 n0", "U", 0.5), make_coupled_term("n0", "U", -0.5),
          make_coupled_term("n0 n1", "V")};
}

std::vector<Term> make_fermion_tv_terms(const RunSpec& /*spec*/) {
  return {make_hopping_term("cdag0 c1", "t", -1), make_hopping_term("cdag0 c2", "t2", -1),
          make_coupled_term("n0 n1", "V"), make_coupled_term("n0 n2", "V2")};
}

std::vector<Term> make_no_terms(const RunSpec& /*spec*/) { return {}; }

}  // namespace

const std::vector<NamedModel>& get_named_models() {
  static const std::vector<NamedModel> models = {
      {.name = "random-spin",
       .particles = Particles::kSpin,
       .random = true,
       .make_terms = make_random_spin_terms},
      {.name = "ising",
       .particles = Particles::kSpin,
       .couplings = {{"Jx", 1}, {"Bz", 0.9045}, {"Bx", 0.8090}},
       .make_terms = make_ising_terms},
      {.name = "xxz",
       .particles = Particles::kSpin,
       .couplings = {{"J", 1}, {"Delta", 0.5}, {"J2", 0}, {"Delta2", 0}, {"W", 0}},
       .make_terms = make_xxz_terms},
      {.name = "pxp",
       .particles = Particles::kSpin,
       .constraint = Constraint::kNoAdjacentUp,
       .make_terms = make_pxp_terms},
      {.name = "bose-hubbard",
       .particles = Particles::kBoson,
       .couplings = {{"t", 1}, {"U", 1}, {"t2", 0}, {"V", 0}},
       .make_terms = make_bose_hubbard_terms},
      {.name = "fermion-tv",
       .particles = Particles::kFermion,
       .couplings = {{"t", 1}, {"V", 1}, {"t2", 0.32}, {"V2", 0.32}},
       .make_terms = make_fermion_tv_terms},
      {.name = "random-boson",
       .particles = Particles::kBoson,
       .couplings = {{"range", 3}, {"body", 2}},
       .random = true,
       .make_terms = make_random_particle_terms},
      {.name = "random-fermion",
       .particles = Particles::kFermion,
       .couplings = {{"range", 3}, {"body", 2}},
       .random = true,
       .make_terms = make_random_particle_terms},
      {.name = "custom", .make_terms = make_no_terms},
  };
  return models;
}

const NamedModel& find_model(std::string_view name) {
  std::vector<std::string> names;
  for (const NamedModel& model : get_named_models()) {
    if (model.name == name) return model;
    names.push_back(model.name);
  }
  throw InputError(fmt::format("unknown model '{}'; did you mean '{}'? There are {}", name,
                               find_nearest_name(name, names), fmt::join(names, ", ")),
                   "model");
}

RunSpec add_default_couplings(RunSpec spec) {
  spec.params.insert_range(find_model(spec.model).couplings);
  return spec;
}

}  // namespace ethmeasure
