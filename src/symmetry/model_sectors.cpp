#include "symmetry/model_sectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ethmeasure/core/error.hpp"
#include "models/expanded_terms.hpp"
#include "symmetry/symmetry_finder.hpp"

namespace ethmeasure {
namespace {

void validate_scale(const CompiledOperator& hamiltonian) {
  const double scale = hamiltonian.get_scale();
  if (scale == 0 || std::isnormal(scale * scale)) return;
  throw InputError(fmt::format(
      "the square of the Hamiltonian's largest term, {:.1g}, is outside the range of double "
      "precision: rescale the coefficients",
      scale));
}

void validate_hermiticity(const RunSpec& spec, const std::vector<Term>& terms,
                          const OperatorProbe& probe) {
  if (probe.is_hermitian()) return;
  std::string message =
      "the Hamiltonian's matrix is not Hermitian: add the missing conjugate terms, for example "
      "with hc = true";
  const auto suspect = std::ranges::find_if(terms, [&](const Term& term) {
    return !term.origin.empty() && !OperatorProbe(compile_terms(spec, {term})).is_hermitian();
  });
  if (suspect != terms.end()) {
    message += fmt::format(". The first term that needs a conjugate is \"{}\" ({})",
                           format_ops(suspect->ops), suspect->origin);
  }
  throw InputError(message);
}

// A large constant only costs digits, and the user can remove it.
void validate_constant(const CompiledOperator& hamiltonian, const OperatorProbe& probe) {
  constexpr double kMaxRatio = 1e8;
  const double variation = probe.estimate_variation();
  if (variation == 0 || hamiltonian.get_scale() <= kMaxRatio * variation) return;
  throw InputError(fmt::format(
      "the Hamiltonian's largest term, {:.3g}, is constant in this sector, and the others are of "
      "size {:.3g} (the limit of the ratio is {:.0e}): remove it, as it only shifts the energies",
      hamiltonian.get_scale(), variation, kMaxRatio));
}

}  // namespace

ModelSectors find_model_sectors(const RunSpec& spec, const SizeGuard& guard, bool may_fragment) {
  const std::vector<Term> terms = expand_hamiltonian_terms(spec);
  ModelSectors model{compile_terms(spec, terms), {}};
  validate_scale(model.hamiltonian);
  SymmetryFinder finder(model.hamiltonian);
  validate_hermiticity(spec, terms, finder.get_probe());
  model.choices = choose_sectors(finder, spec.sector, guard, may_fragment);

  if (finder.get_probe().get_scale_classes().size() < 2) return model;
  std::set<Charges> all_charges;
  for (const SectorChoice& choice : model.choices) all_charges.insert(choice.spec.charges);
  for (const Charges& charges : all_charges) {
    validate_constant(model.hamiltonian, OperatorProbe(model.hamiltonian, charges));
  }
  return model;
}

}  // namespace ethmeasure
