#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "ethmeasure/core/record.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure::test {

// Returns the spec with these settings of the stage, and with saved eigenvectors.
RunSpec enable_lambda1(RunSpec spec, const std::string& mode, double tolerance = 0.01);

// Returns the terms of a run's stored witness.
std::vector<Term> read_witness(const Record& record, int m);

// Returns an eigenstate's Delta on the whole space, from a run's saved eigenvectors.
Eigen::MatrixXcd build_dense_deviation(const RunSpec& spec, const Record& record,
                                       std::int64_t state);

// Returns the matrix of an observable on the whole space.
Eigen::MatrixXcd build_dense_observable(const RunSpec& spec, std::vector<Term> terms);

// Expects each stored witness to have at most m bodies and a half-range of 1, and to attain its
// lower bound.
void expect_attained_bounds(const RunSpec& spec, const Record& record);

}  // namespace ethmeasure::test
