#include "spectrum/residual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kStatesPerBlock = 4096;
constexpr double kNormTolerance = 1e-9;

struct SquaredNorms {
  double residual = 0;
  double vector = 0;
};

// Returns the vectors in the product basis, interleaved: entry [state * pairs.size() + pair].
std::vector<Complex> expand_vectors(const Sector& basis, std::span<const Eigenpair> pairs) {
  const std::int64_t state_count = basis.get_product_space().size();
  std::vector<Complex> psi(state_count * pairs.size());
  for_each_block(state_count, kStatesPerBlock, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t state = first; state < last; ++state) {
      const std::int32_t index = basis.get_basis_index(state);
      if (index == Sector::kOutside) continue;
      for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        psi[state * pairs.size() + pair] = basis.get_amplitude(state) * pairs[pair].vector[index];
      }
    }
  });
  return psi;
}

// Returns the norms by pair. Residuals are in units of `unit`, so that their squares stay in range.
std::vector<SquaredNorms> compute_norms(const CompiledOperator& hamiltonian, const Sector& basis,
                                        std::span<const Eigenpair> pairs, double unit) {
  const ProductSpace& space = basis.get_product_space();
  const ProductSpace whole_space(basis.get_hilbert_space());
  const bool restricted = space.get_charges() != whole_space.get_charges();
  const std::int64_t count = std::ssize(pairs);
  const std::vector<Complex> psi = expand_vectors(basis, pairs);
  std::vector<SquaredNorms> block_norms(divide_up(space.size(), kStatesPerBlock) * count);
  for_each_block(space.size(), kStatesPerBlock, [&](std::int64_t first, std::int64_t last) {
    std::vector<Complex> h_psi(count);
    std::vector<SquaredNorms> sums(count);
    for (auto cursor = space.get_cursor(first); cursor.index < last; space.advance(cursor)) {
      std::ranges::fill(h_psi, 0);
      double leakage = 0;  // to states with other charges
      hamiltonian.for_each_target(cursor.state, [&](const ProductState& target, Complex element,
                                                    int low_site, int high_site) {
        const std::int64_t index = space.find_index_near(cursor, target, low_site, high_site);
        if (index == ProductSpace::kAbsent) {
          if (restricted && whole_space.contains(target)) leakage += std::norm(element / unit);
          return;
        }
        for (std::int64_t pair = 0; pair < count; ++pair) {
          h_psi[pair] += std::conj(element) * psi[index * count + pair];
        }
      });
      for (std::int64_t pair = 0; pair < count; ++pair) {
        const Complex amplitude = psi[cursor.index * count + pair];
        sums[pair].residual += std::norm((h_psi[pair] - pairs[pair].energy * amplitude) / unit) +
                               leakage * std::norm(amplitude);
        sums[pair].vector += std::norm(amplitude);
      }
    }
    std::ranges::copy(sums, block_norms.begin() + first / kStatesPerBlock * count);
  });
  std::vector<SquaredNorms> norms(count);
  for (std::int64_t index = 0; index < std::ssize(block_norms); ++index) {
    norms[index % count].residual += block_norms[index].residual;
    norms[index % count].vector += block_norms[index].vector;
  }
  return norms;
}

}  // namespace

double get_residual_limit(double scale, double rounding_error) {
  constexpr double kSymmetryViolation = 4e-13;  // the most that OperatorProbe admits
  return kSymmetryViolation * scale + 4 * rounding_error;
}

double check_residual(const CompiledOperator& hamiltonian, const Sector& basis,
                      std::span<const Eigenpair> pairs, double limit) {
  const double unit = limit > 0 ? limit : 1;
  const std::vector<SquaredNorms> norms = compute_norms(hamiltonian, basis, pairs, unit);
  double max_residual = 0;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const double residual = unit * std::sqrt(norms[pair].residual);
    const bool passed =  // false for NaN
        residual <= limit && std::abs(norms[pair].vector - 1) <= kNormTolerance;
    if (!passed) {
      throw SelfCheckError(fmt::format(
          "self-check failed: the eigenvector with energy {} has the residual {:.3g} (limit "
          "{:.3g}) and the squared norm {} in the whole space",
          pairs[pair].energy, residual, limit, norms[pair].vector));
    }
    max_residual = std::max(max_residual, residual);
  }
  return max_residual;
}

std::vector<Eigenpair> sample_eigenpairs(const Eigensystem& system, Algebra& algebra) {
  const std::int64_t last = std::ssize(system.energies) - 1;
  const std::int64_t interval_count = std::min<std::int64_t>(last, 3);
  std::vector<Eigenpair> pairs;
  for (std::int64_t index = 0; index <= interval_count; ++index) {
    const std::int64_t state = index == 0 ? 0 : index * last / interval_count;
    pairs.push_back(
        {system.energies[state], download_vectors(system.vectors, {state, state + 1}, algebra)});
  }
  return pairs;
}

}  // namespace ethmeasure
