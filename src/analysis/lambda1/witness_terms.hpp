#pragma once

#include "analysis/lambda1/operator_space.hpp"
#include "analysis/lambda1/term_collector.hpp"

namespace ethmeasure::lambda1 {

// Expands the rows of an operator of up to m bodies in products of one-site operators, and leaves
// out the identity for spins. For particles each product has m creators and m annihilators.
// `buffer` receives the rows on the host; reusing it saves the time to map gigabytes of new memory.
WitnessTerms expand_in_terms(const OperatorSpace& operators, const double* rows, int m,
                             std::vector<double>& buffer);

}  // namespace ethmeasure::lambda1
