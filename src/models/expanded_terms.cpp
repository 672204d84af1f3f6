#include "models/expanded_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/named_models.hpp"
#include "models/random_stream.hpp"

namespace ethmeasure {
namespace {

bool acts_on(SiteOperator op, const ChainSpec& chain) {
  using enum SiteOperator;
  if (op == kN) return chain.particles != Particles::kSpin;
  if (op == kB || op == kBdag) return chain.particles == Particles::kBoson;
  if (op == kC || op == kCdag) return chain.particles == Particles::kFermion;
  const bool pauli = op == kX || op == kY || op == kZ;
  return chain.particles == Particles::kSpin && (!pauli || chain.twice_spin == 1);
}

const char* describe_operators(const ChainSpec& chain) {
  if (chain.particles == Particles::kBoson) return "bosons have b, bdag and n";
  if (chain.particles == Particles::kFermion) return "fermions have c, cdag and n";
  return chain.twice_spin == 1 ? "spins 1/2 have X, Y, Z, Sx, Sy, Sz, Sp and Sm"
                               : "spins above 1/2 have Sx, Sy, Sz, Sp and Sm";
}

void validate_operators(const Term& term, const ChainSpec& chain) {
  using enum SiteOperator;
  constexpr int kMaxBranchings = 12;  // above spin 1/2, each Sx or Sy doubles the products
  int created = 0;
  int branchings = 0;
  for (const Factor& factor : term.ops) {
    if (!acts_on(factor.op, chain)) {
      throw_term_error(term,
                       fmt::format("does not suit these particles: {}", describe_operators(chain)));
    }
    if (factor.op == kBdag || factor.op == kCdag) ++created;
    if (factor.op == kB || factor.op == kC) --created;
    if ((factor.op == kSx || factor.op == kSy) && chain.twice_spin > 1) ++branchings;
  }
  if (branchings > kMaxBranchings) {
    throw_term_error(term, fmt::format("has more than {} factors Sx or Sy", kMaxBranchings));
  }
  if (created != 0) {
    throw_term_error(term,
                     "changes the number of particles N: give it as many creators as annihilators");
  }
}

Complex get_coefficient(const Term& term, const RunSpec& spec) {
  if (term.param.empty()) return term.coeff;
  const auto coupling = spec.params.find(term.param);
  if (coupling == spec.params.end()) {
    throw_term_error(
        term, fmt::format("uses the coupling '{0}', which has no value: give it under [params] "
                          "or as --param {0}=VALUE",
                          term.param));
  }
  return term.coeff * coupling->second;
}

bool is_disordered(const Term& term, const RunSpec& spec) {
  return term.disorder != Disorder::kNone && get_coefficient(term, spec) != 0.0;
}

double draw_site_factor(const Term& term, const RunSpec& spec, const std::string& draw, int site) {
  if (term.disorder == Disorder::kQuasiPeriodic) {
    const double turns = term.frequency * site + RandomStream(spec, draw).draw_unit();
    return std::cos(2 * std::numbers::pi * turns);
  }
  RandomStream random(spec, draw, site);
  return term.disorder == Disorder::kNormal ? random.draw_normal() : random.draw_symmetric();
}

// `owner` separates the random streams of different lists of terms.
void append_expanded(std::vector<Term>& expanded, const std::vector<Term>& terms,
                     const RunSpec& spec, const std::string& owner, bool averaged) {
  const Lattice lattice = make_hilbert_space(spec.chain).lattice;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const Term& term = terms[index];
    validate_operators(term, spec.chain);
    const std::vector<int> sites = get_term_sites(term, lattice);
    if (averaged && sites.empty()) throw_term_error(term, "fits nowhere on this open chain");
    if (sites.empty()) continue;
    Term result{.ops = term.ops, .coeff = get_coefficient(term, spec), .hc = term.hc};
    result.origin = term.origin;
    if (!is_disordered(term, spec)) {
      if (term.at || term.every > 0) result.at = sites;
      expanded.push_back(std::move(result));
      continue;
    }
    // A term for each site, which later counts as an average over that one site.
    if (averaged) result.coeff /= static_cast<double>(sites.size());
    const std::string draw =
        term.draw.empty() ? fmt::format("{} {}", owner, index) : "draw " + term.draw;
    for (const int site : sites) {
      expanded.push_back(result);
      expanded.back().coeff *= draw_site_factor(term, spec, draw, site);
      expanded.back().at = std::vector{site};
    }
  }
}

}  // namespace

std::vector<Term> expand_hamiltonian_terms(const RunSpec& spec) {
  const RunSpec complete = add_default_couplings(spec);
  std::vector<Term> expanded;
  append_expanded(expanded, find_model(spec.model).make_terms(complete), complete, "model", false);
  append_expanded(expanded, *spec.terms, complete, "term", false);
  return expanded;
}

std::vector<Term> expand_observable_terms(const RunSpec& spec, const Observable& observable) {
  std::vector<Term> expanded;
  append_expanded(expanded, observable.terms, add_default_couplings(spec),
                  "observable " + observable.name, true);
  return expanded;
}

CompiledOperator compile_terms(const RunSpec& spec, const std::vector<Term>& terms,
                               SiteReduction reduction) {
  const HilbertSpace space = make_hilbert_space(spec.chain);
  return {space, place_terms(terms, space.lattice, reduction)};
}

bool is_random(const RunSpec& spec) {
  const NamedModel& model = find_model(spec.model);
  const RunSpec complete = add_default_couplings(spec);
  const auto disordered = [&](const std::vector<Term>& terms) {
    return std::ranges::any_of(terms,
                               [&](const Term& term) { return is_disordered(term, complete); });
  };
  return model.random || disordered(model.make_terms(complete)) || disordered(*spec.terms) ||
         std::ranges::any_of(*spec.observables, disordered, &Observable::terms);
}

}  // namespace ethmeasure
