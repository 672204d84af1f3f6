#pragma once

#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "models/expanded_terms.hpp"
#include "models/named_models.hpp"
#include "symmetry/model_sectors.hpp"

namespace ethmeasure::test {

inline RunSpec make_model_spec(const std::string& model, int sites,
                               const std::map<std::string, double>& params = {},
                               int particle_count = 0) {
  const NamedModel& named = find_model(model);
  return {.model = model,
          .chain = {.particles = named.particles.value_or(Particles::kSpin),
                    .sites = sites,
                    .particle_count = particle_count,
                    .constraint = named.constraint},
          .params = params};
}

inline Term make_term(const std::string& ops, Complex coeff = 1, bool hc = false) {
  return {.ops = parse_ops(ops), .coeff = coeff, .hc = hc};
}

// Returns a term on the sites first, first + every, ...
inline Term make_periodic_term(const std::string& ops, Complex coeff, int first, int every,
                               bool hc = false) {
  Term result = make_term(ops, coeff, hc);
  result.at = std::vector{first};
  result.every = every;
  return result;
}

inline Term make_local_term(const std::string& ops, Complex coeff, int site, bool hc = false) {
  return make_periodic_term(ops, coeff, site, 0, hc);
}

inline RunSpec replace_terms(RunSpec spec, const std::vector<Term>& terms) {
  spec.terms = std::make_shared<const std::vector<Term>>(terms);
  return spec;
}

inline RunSpec fix_quantum_number(RunSpec spec, Symmetry symmetry, double value) {
  spec.sector[symmetry] = QuantumNumber::fixed(value);
  return spec;
}

inline RunSpec fill_quantum_numbers(RunSpec spec, QuantumNumber number) {
  spec.sector.numbers.fill(number);
  return spec;
}

inline CompiledOperator compile_hamiltonian(const RunSpec& spec) {
  return compile_terms(spec, expand_hamiltonian_terms(spec));
}

inline std::vector<SectorChoice> find_sectors(const RunSpec& spec) {
  return find_model_sectors(spec).choices;
}

// Returns a model with a few terms from a pool, uniform, dimerized or staggered, so that every kind
// of symmetry and combination of symmetries occurs among the seeds.
inline RunSpec make_random_model(const ChainSpec& chain, unsigned seed) {
  using Family = std::vector<std::string>;  // products that share a coefficient
  std::vector<Family> pool = {{"Sx0 Sx1", "Sy0 Sy1", "Sz0 Sz1"},
                              {"Sx0 Sx2", "Sy0 Sy2", "Sz0 Sz2"},
                              {"Sp0 Sm1"},
                              {"Sz0 Sz1"},
                              {"Sz0"},
                              {"Sx0"},
                              {"Sy0"},
                              {"Sx0 Sx1"},
                              {"Sx0 Sy1"},
                              {"Sp0 Sz1 Sm2"}};
  if (chain.particles == Particles::kBoson) {
    pool = {{"bdag0 b1"}, {"b0 bdag2"}, {"n0 n0"}, {"n0 n1"}, {"n0"}, {"bdag0 bdag0 b1 b2"}};
  } else if (chain.particles == Particles::kFermion) {
    pool = {{"cdag0 c1"}, {"c0 cdag2"}, {"n0 n1"}, {"n0"}, {"cdag0 n1 c2"}, {"cdag0 c2 cdag3 c1"}};
  }
  std::mt19937 random(seed);
  std::vector<Term> terms;
  for (auto remaining = 2 + random() % 2; remaining > 0; --remaining) {
    const Family& family = pool[random() % (random() % 3 == 0 ? 2 : pool.size())];
    Complex coeff = 0.3 + static_cast<double>(random() % 1000) / 1000;
    if (random() % 6 == 0) coeff *= Complex(random() % 2 == 0 ? 0 : 0.6, 0.8);
    const auto pattern = random() % 6;
    const Complex odd_coeff = coeff * (pattern == 0 ? -1 : pattern == 1 ? 0.4 : 1);
    for (const std::string& ops : family) {
      terms.push_back(make_periodic_term(ops, coeff, 0, 2, true));
      terms.push_back(make_periodic_term(ops, odd_coeff, 1, 2, true));
    }
  }
  return replace_terms({.model = "custom", .chain = chain}, terms);
}

}  // namespace ethmeasure::test
