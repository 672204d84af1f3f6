#include "analysis/lambda1/irreps.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <stdexcept>

#include "core/hash.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure::lambda1 {
namespace {

double get_sign(SignedIndex index) { return index.negative ? -1 : 1; }

// A pseudo-random Hermitian sum of right multiplications commutes with the left ones, so its
// eigenspaces are irreducible over its number field. Eigen keeps the vectors of a real matrix real.
std::vector<Irrep> split_regular_representation(const OrbitBasis& basis, bool real) {
  const int order = basis.get_order();
  Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(order, order);
  for (int g = 0; g < order; ++g) {
    const std::uint64_t bits = mix_bits(g);
    const Complex weight(to_unit_interval(bits), real ? 0 : to_unit_interval(mix_bits(bits)));
    for (int h = 0; h < order; ++h) {
      sum(basis.multiply(h, g).index, h) += weight * get_sign(basis.multiply(h, g));
    }
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver(sum + sum.adjoint());
  std::vector<Irrep> parts;
  for (const IndexRange level :
       find_clusters({solver.eigenvalues().data(), std::size_t(order)}, 1e-9 * order)) {
    const auto vectors = solver.eigenvectors().middleCols(level.first, level.size());
    Irrep& part = parts.emplace_back(Irrep{.real = real});
    Eigen::MatrixXcd images(order, level.size());
    for (int g = 0; g < order; ++g) {
      for (int h = 0; h < order; ++h) {
        images.row(basis.multiply(g, h).index) = get_sign(basis.multiply(g, h)) * vectors.row(h);
      }
      part.matrices.emplace_back(vectors.adjoint().lazyProduct(images));
    }
  }
  return parts;
}

// The inner product of the characters of two representations.
bool has_overlap(const Irrep& left, const Irrep& right, bool conjugate, double min_overlap = 0.5) {
  Complex sum = 0;
  for (std::size_t g = 0; g < left.matrices.size(); ++g) {
    const Complex trace = left.matrices[g].trace();
    sum += (conjugate ? trace : std::conj(trace)) * right.matrices[g].trace();
  }
  return sum.real() > min_overlap * static_cast<double>(left.matrices.size());
}

}  // namespace

std::vector<Irrep> find_irreps(const OrbitBasis& basis, bool real_operators) {
  std::vector<Irrep> irreps;
  const auto find_equivalent = [&](const Irrep& irrep) {
    const auto is_equivalent = [&](const Irrep& known) {
      return has_overlap(known, irrep, false) ||
             (real_operators && has_overlap(known, irrep, true));
    };
    return std::ranges::find_if(irreps, is_equivalent) - irreps.begin();
  };
  int component_count = 0;
  for (const bool real : {true, false}) {
    if (real && !real_operators) continue;
    for (Irrep& part : split_regular_representation(basis, real)) {
      if (has_overlap(part, part, false, 1.5) || find_equivalent(part) < std::ssize(irreps))
        continue;
      if (real_operators && !has_overlap(part, part, true)) part.copy_count = 2;
      component_count += part.copy_count * part.get_dimension() * part.get_dimension();
      irreps.push_back(std::move(part));
    }
  }
  if (component_count != basis.get_order()) {
    throw std::logic_error("the irreps of a symmetry group are incomplete");
  }
  for (Irrep& irrep : irreps) {
    Irrep partner = irrep;
    for (int g = 0; g < basis.get_order(); ++g) {
      if (basis.get_operations()[g].flip) partner.matrices[g] *= -1;
    }
    irrep.flip_partner = find_equivalent(partner);
  }
  return irreps;
}

Eigen::MatrixXcd find_orbit_vectors(const OrbitBasis& basis, const Irrep& irrep,
                                    std::int64_t orbit) {
  const std::span<const int> stabilizer = basis.get_stabilizer(orbit);
  if (stabilizer.size() == 1) {
    return Eigen::MatrixXcd::Identity(irrep.get_dimension(), irrep.get_dimension());
  }
  Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(irrep.get_dimension(), irrep.get_dimension());
  for (const int g : stabilizer) {
    sum += get_sign(basis.get_image(orbit * basis.get_order() + g)) * irrep.matrices[g];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver(sum);
  return solver.eigenvectors().rightCols((solver.eigenvalues().array() > 0.5).count());
}

}  // namespace ethmeasure::lambda1
