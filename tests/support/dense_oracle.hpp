#pragma once

#include <Eigen/Core>
#include <vector>

#include "backend/backend.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure::test {

// Returns the Hamiltonian in the basis of its ProductSpace. It is built from textbook one-site
// matrices, independently of CompiledOperator.
Eigen::MatrixXcd build_dense_matrix(const RunSpec& spec);

// Returns the ascending eigenvalues of that matrix.
std::vector<double> compute_dense_spectrum(const RunSpec& spec);

// Returns the library's refined eigensystem of one sector, after checking its residuals.
Eigensystem solve_sector(const RunSpec& spec, const SectorChoice& choice, Backend& backend);

// Returns the ascending energies of all the sectors that the spec requests.
std::vector<double> compute_joint_spectrum(const RunSpec& spec);

}  // namespace ethmeasure::test
