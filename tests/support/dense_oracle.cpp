#include "support/dense_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "spectrum/level_refinement.hpp"
#include "spectrum/residual.hpp"
#include "spectrum/sector_hamiltonian.hpp"
#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

using Digits = std::vector<int>;
using Ket = std::map<Digits, Complex>;

Ket apply_site_operator(SiteOperator op, int site, const ChainSpec& chain, const Ket& ket) {
  using enum SiteOperator;
  const double spin = chain.twice_spin / 2.0;
  const double pauli = op == kX || op == kY || op == kZ ? 2 : 1;
  Ket result;
  for (const auto& [digits, amplitude] : ket) {
    const auto add = [&, &from = digits, value = amplitude](int change, Complex factor) {
      Digits to = from;
      to[site] += change;
      if (factor != 0.0) result[to] += value * factor * pauli;
    };
    const double n = digits[site];
    const double m = n - spin;
    const double up = std::sqrt(spin * (spin + 1) - m * (m + 1));
    const double down = std::sqrt(spin * (spin + 1) - m * (m - 1));
    const double sign = std::accumulate(digits.begin(), digits.begin() + site, 0) % 2 == 0 ? 1 : -1;
    if (op == kZ || op == kSz) add(0, m);
    if (op == kX || op == kSx) add(1, up / 2), add(-1, down / 2);
    if (op == kY || op == kSy) add(1, up / Complex(0, 2)), add(-1, -down / Complex(0, 2));
    if (op == kSp) add(1, up);
    if (op == kSm) add(-1, down);
    if (op == kN) add(0, n);
    if (op == kBdag) add(1, std::sqrt(n + 1));
    if (op == kB) add(-1, std::sqrt(n));
    if (op == kCdag) add(1, sign * (1 - n));
    if (op == kC) add(-1, sign * n);
  }
  return result;
}

}  // namespace

Eigen::MatrixXcd build_dense_matrix(const RunSpec& spec) {
  const ChainSpec& chain = spec.chain;
  const ProductSpace space(make_hilbert_space(chain));
  std::map<Digits, std::int64_t> index;
  for (std::int64_t i = 0; i < space.size(); ++i) {
    const ProductState state = space.get_state(i);
    index[Digits(state.begin(), state.begin() + chain.sites)] = i;
  }
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Zero(space.size(), space.size());
  for (const Term& term : expand_hamiltonian_terms(spec)) {
    for (const int j : get_term_sites(term, space.get_hilbert_space().lattice)) {
      for (const auto& [digits, column] : index) {
        Ket ket = {{digits, term.coeff}};
        for (auto factor = term.ops.rbegin(); factor != term.ops.rend(); ++factor) {
          ket = apply_site_operator(factor->op, (j + factor->offset) % chain.sites, chain, ket);
        }
        for (const auto& [target, value] : ket) {
          if (!index.contains(target)) continue;
          matrix(index[target], column) += value;
          if (term.hc) matrix(column, index[target]) += std::conj(value);
        }
      }
    }
  }
  return matrix;
}

std::vector<double> compute_dense_spectrum(const RunSpec& spec) {
  Eigen::MatrixXcd matrix = build_dense_matrix(spec);
  return make_backend(Device::kCpu)
      ->get_eigensolver()
      .solve_dense(reinterpret_cast<std::byte*>(matrix.data()), matrix.rows(), 1, true, false);
}

Eigensystem solve_sector(const RunSpec& spec, const SectorChoice& choice, Backend& backend) {
  const CompiledOperator hamiltonian = compile_hamiltonian(spec);
  const Sector basis(choice.spec);
  const SectorHamiltonian matrix(hamiltonian, choice, basis);
  Eigensystem system = backend.get_eigensolver().solve(std::array{matrix.get_eigenproblem()})[0];
  refine_levels(system, matrix.get_operator(), matrix.get_scale(), backend.get_algebra(),
                make_backend(Device::kCpu)->get_eigensolver());
  check_residual(hamiltonian, basis, sample_eigenpairs(system, backend.get_algebra()),
                 get_residual_limit(matrix.get_scale(), system.sector.rounding_error));
  return system;
}

std::vector<double> compute_joint_spectrum(const RunSpec& spec) {
  const auto backend = make_backend(Device::kCpu);
  std::vector<double> energies;
  for (const SectorChoice& choice : find_sectors(spec)) {
    energies.append_range(solve_sector(spec, choice, *backend).energies);
  }
  std::ranges::sort(energies);
  return energies;
}

}  // namespace ethmeasure::test
