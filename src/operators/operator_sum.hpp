#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ethmeasure/core/term.hpp"
#include "lattice/lattice.hpp"

namespace ethmeasure {

struct SiteFactor {
  SiteOperator op = SiteOperator::kZ;
  int site = 0;
};

// A product of one-site operators on explicit sites. The rightmost factor acts first.
struct OperatorProduct {
  Complex coefficient = 1;
  std::vector<SiteFactor> factors;
};

using OperatorSum = std::vector<OperatorProduct>;

// Whether each term is summed over its sites j, as in a Hamiltonian, or averaged over them, as in
// an observable.
enum class SiteReduction : std::uint8_t { kSum, kAverage };

// Returns the sites j at which a term is placed. Throws InputError if `at` is invalid.
std::vector<int> get_term_sites(const Term& term, const Lattice& lattice);

// Places expanded terms (models/expanded_terms.hpp), and their conjugates, on the lattice.
OperatorSum place_terms(const std::vector<Term>& terms, const Lattice& lattice,
                        SiteReduction reduction = SiteReduction::kSum);

// Throws an InputError that names the term and its origin. `problem` continues "the term ...".
[[noreturn]] void throw_term_error(const Term& term, const std::string& problem);

}  // namespace ethmeasure
