#pragma once

#include <vector>

#include "ethmeasure/core/run_spec.hpp"
#include "operators/compiled_operator.hpp"

// *Expanded* terms have only `ops`, `coeff`, `hc` and `at`: couplings and random draws are
// multiplied in. These functions throw InputError for a term that does not suit the system.
namespace ethmeasure {

// Returns the named model's terms and the user's own.
std::vector<Term> expand_hamiltonian_terms(const RunSpec& spec);

// Returns the terms of one of spec.observables, not yet divided by their numbers of sites.
std::vector<Term> expand_observable_terms(const RunSpec& spec, const Observable& observable);

// Places expanded terms on the run's lattice, and compiles them.
CompiledOperator compile_terms(const RunSpec& spec, const std::vector<Term>& terms,
                               SiteReduction reduction = SiteReduction::kSum);

// Whether `sample` and `seed` change the Hamiltonian or an observable.
bool is_random(const RunSpec& spec);

}  // namespace ethmeasure
