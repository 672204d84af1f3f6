#include "spectrum/blocks/probe.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <set>

#include "operators/sector_matrix.hpp"
#include "operators/support.hpp"

namespace ethmeasure {
namespace {

using Component = SupportDecomposition::Component;

// Returns a probe that calls make_probe() when first applied.
Probe defer_probe(std::function<Probe()> make_probe) {
  return [make_probe = std::move(make_probe),
          probe = std::make_shared<Probe>()](const Eigen::MatrixXcd& vectors) {
    if (!*probe) *probe = make_probe();
    return (*probe)(vectors);
  };
}

// Eigen multiplies by the adjoint of a column-major matrix in parallel.
Eigen::MatrixXcd multiply_hermitian(const SparseMatrix& matrix, const Eigen::MatrixXcd& vectors) {
  return matrix.adjoint() * vectors;
}

Probe make_matrix_probe(SparseMatrix&& matrix) {
  auto stored = std::make_shared<SparseMatrix>();
  stored->swap(matrix);
  return [stored](const Eigen::MatrixXcd& vectors) { return multiply_hermitian(*stored, vectors); };
}

// Constructs the probes that are functions of the components h_S of H.
class SiteProbes {
 public:
  SiteProbes(const CompiledOperator& hamiltonian, const SupportDecomposition& decomposition,
             const Sector& basis)
      : hamiltonian_(hamiltonian), basis_(basis), decomposition_(decomposition) {
    for (const Component& component : decomposition_.get_components()) {
      max_norm_ = std::max(max_norm_, component.norm);
    }
  }

  // The sum of the h_S, with weights that depend on their sizes and norms.
  [[nodiscard]] Probe make_reweighted() const {
    const CompiledOperator sum = decomposition_.sum_components([&](const Component& component) {
      return (std::popcount(component.sites) - 3 * component.norm / max_norm_ + 0.5) / max_norm_;
    });
    return make_matrix_probe(build_symmetric_matrix(sum, basis_));
  }

  // The sum over the sites of the square of the interactions that involve the site.
  [[nodiscard]] Probe make_local_squares() const {
    std::vector<CompiledOperator> interactions;
    const int site_count = basis_.get_hilbert_space().lattice.site_count;
    interactions.reserve(site_count);
    for (int site = 0; site < site_count; ++site) {
      interactions.push_back(decomposition_.sum_components([&](const Component& component) {
        return is_interaction(component) && (component.sites >> site) % 2 != 0 ? 1 / max_norm_ : 0;
      }));
    }
    return make_matrix_probe(build_sum_of_squares(interactions, basis_));
  }

  // The sum over the interactions of h_S H^2 h_S. Single components break the resolved symmetries,
  // so it acts on all product states. With `is_balanced`, the h_S are first brought to similar
  // norms.
  [[nodiscard]] Probe make_generic(bool is_balanced) const {
    const auto get_weight = [&](const Component& component) {
      return is_balanced ? get_balancing_weight(component) : 1 / max_norm_;
    };
    struct Matrices {
      SparseMatrix embedding;  // of the sector's basis
      SparseMatrix hamiltonian;
      std::vector<SparseMatrix> components;
    };
    const Sector product_basis({basis_.get_hilbert_space(), basis_.get_spec().charges, {}});
    auto matrices = std::make_shared<Matrices>();
    matrices->embedding = build_embedding(basis_);
    matrices->hamiltonian =
        build_symmetric_matrix(decomposition_.sum_components(get_weight), product_basis);
    for (const auto& [component, orbit_size] : find_interaction_orbits()) {
      matrices->components.emplace_back(
          build_symmetric_matrix(decomposition_.compile_component(*component), product_basis) *
          (std::sqrt(orbit_size) * get_weight(*component)));
    }
    return [matrices](const Eigen::MatrixXcd& vectors) {
      Eigen::MatrixXcd images(vectors.rows(), vectors.cols());
      for (std::int64_t column = 0; column < vectors.cols(); ++column) {
        const Eigen::MatrixXcd expanded = matrices->embedding * vectors.col(column);
        Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(expanded.rows(), 1);
        for (const SparseMatrix& component : matrices->components) {
          Eigen::MatrixXcd image = multiply_hermitian(component, expanded);
          image = multiply_hermitian(matrices->hamiltonian, image);
          image = multiply_hermitian(matrices->hamiltonian, image);
          sum += multiply_hermitian(component, image);
        }
        images.col(column) = matrices->embedding.adjoint() * sum;
      }
      return images;
    };
  }

 private:
  // Scales the components to similar norms, since the rounding error of a large one would otherwise
  // exceed the matrix elements of the others. Weights that depend only on the norms preserve the
  // symmetries. Returns 0 if the norm is below max_norm_ / kMaxRatio, the level of rounding error.
  [[nodiscard]] double get_balancing_weight(const Component& component) const {
    constexpr double kMaxRatio = 1e14;
    const double ratio = max_norm_ / component.norm;
    return ratio > kMaxRatio ? 0 : 1 / (component.norm * (1 + std::log10(ratio) / 2));
  }

  // One-site terms are left out, since a uniform field would hide the conservation of total spin.
  // Under a constraint they interact.
  [[nodiscard]] bool is_interaction(const Component& component) const {
    return std::popcount(component.sites) > 1 ||
           hamiltonian_.get_hilbert_space().constraint != Constraint::kNone;
  }

  // Components that a resolved symmetry relates have the same projection onto the sector. Returns
  // one of each orbit, with the orbit's size.
  [[nodiscard]] std::vector<std::pair<const Component*, double>> find_interaction_orbits() const {
    std::vector<std::pair<const Component*, double>> orbits;
    std::set<std::uint64_t> visited;
    for (const Component& component : decomposition_.get_components()) {
      if (!is_interaction(component) || !visited.insert(component.sites).second) continue;
      std::vector orbit = {component.sites};
      for (std::size_t next = 0; next < orbit.size(); ++next) {
        for (const ResolvedSymmetry& symmetry : basis_.get_spec().symmetries) {
          const std::uint64_t image = permute_sites(orbit[next], symmetry.operation.site_image);
          if (visited.insert(image).second) orbit.push_back(image);
        }
      }
      orbits.emplace_back(&component, orbit.size());
    }
    return orbits;
  }

  const CompiledOperator& hamiltonian_;
  const Sector& basis_;
  const SupportDecomposition& decomposition_;
  double max_norm_ = 0;
};

// Between different levels, the one-body part of H has the opposite elements of the interacting
// part. The smaller of the two shows them best.
Probe make_one_body_probe(const CompiledOperator& hamiltonian, const Sector& basis) {
  const CompiledOperator one_body(hamiltonian.get_hilbert_space(),
                                  extract_one_body_part(hamiltonian));
  SparseMatrix matrix = build_symmetric_matrix(one_body, basis);
  if (one_body.get_norm_bound() > 0.99 * hamiltonian.get_norm_bound()) {
    SparseMatrix interaction = build_symmetric_matrix(hamiltonian, basis) - matrix;
    // In a free model, rounding error is all that remains.
    constexpr double kMinInteraction = 1e-12;
    if (compute_norm_bound(interaction) > kMinInteraction * compute_norm_bound(matrix)) {
      matrix.swap(interaction);
    }
  }
  if (hamiltonian.get_scale() > 0) matrix /= hamiltonian.get_scale();
  return make_matrix_probe(std::move(matrix));
}

}  // namespace

std::vector<ProbeSequence> make_probes(const CompiledOperator& hamiltonian,
                                       const SupportDecomposition& decomposition,
                                       const Sector& basis) {
  std::vector<ProbeSequence> sequences;
  if (!hamiltonian.get_hilbert_space().has_spins()) {
    const Probe one_body = defer_probe([&] { return make_one_body_probe(hamiltonian, basis); });
    sequences.push_back({{one_body}, one_body});
  }
  const SiteProbes sites(hamiltonian, decomposition, basis);
  sequences.push_back({{defer_probe([sites] { return sites.make_reweighted(); }),
                        defer_probe([sites] { return sites.make_local_squares(); }),
                        defer_probe([sites] { return sites.make_generic(true); })},
                       defer_probe([sites] { return sites.make_generic(false); })});
  return sequences;
}

}  // namespace ethmeasure
