#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "spectrum/blocks/eigenbasis.hpp"

namespace ethmeasure {

// A subspace that is invariant under H. Each part is a set of orthonormal combinations of the
// eigenvectors of one cluster of close levels.
struct Subspace {
  struct Part {
    IndexRange states;
    Eigen::MatrixXcd coefficients;  // states.size() rows
  };
  std::vector<Part> parts;  // ascending
};

// Finds the minimal subspaces that are invariant under both H and a probe V, without forming V:
// each is the closure of one vector under the two.
class SubspaceSearch {
 public:
  // Both arguments must outlive the search.
  SubspaceSearch(const Eigenbasis& eigenbasis, const Probe& probe);

  // Whether V commutes with H, so that it carries no information.
  [[nodiscard]] bool is_trivial() const { return trivial_; }
  // Whether the whole space is minimal. Not for a trivial probe.
  bool is_irreducible();
  // Returns all minimal subspaces, or nothing if V couples them by more than rounding error
  // explains. Of equivalent copies, each is one subspace. Not for a trivial probe.
  std::optional<std::vector<Subspace>> decompose();

 private:
  // A cluster of close levels, and its directions that are assigned to a subspace.
  struct Cluster {
    IndexRange states;
    Eigen::MatrixXcd assigned;  // orthonormal columns; unused for a single state
    std::vector<int> owners;    // the subspace of each column

    [[nodiscard]] std::int64_t count_unassigned() const {
      return states.size() - std::ssize(owners);
    }
  };

  Eigen::MatrixXcd apply_probe(const Eigen::MatrixXcd& coefficients);
  void choose_start_vectors();
  void find_next_subspace();
  void assign_directions(Cluster& cluster, const Eigen::MatrixXcd& directions);
  [[nodiscard]] Eigen::MatrixXcd combine_members(std::int64_t column_count) const;
  [[nodiscard]] Eigen::MatrixXcd get_unassigned_component(const Cluster& cluster,
                                                          const Eigen::MatrixXcd& combinations,
                                                          const Eigen::MatrixXcd& images) const;
  std::int64_t absorb_images(const Eigen::MatrixXcd& combinations, const Eigen::MatrixXcd& images);
  [[nodiscard]] double estimate_mixing(bool between_subspaces) const;

  const Eigenbasis& eigenbasis_;
  const Probe& probe_;
  std::vector<Cluster> clusters_;
  double probe_norm_ = 0;  // the r.m.s. eigenvalue of V, less its mean
  double commutator_ = 0;  // the r.m.s. singular value of [H, V], over the spectrum's width
  bool trivial_ = false;
  double threshold_ = 0;  // smaller amplitudes in an image may be rounding error

  std::vector<std::int64_t> dimensions_;  // of the subspaces found so far
  std::int64_t unassigned_count_;
  double leakage_ = 0;  // the largest norm of an image outside its finished subspace
  // Eigenspaces, within one cluster, each of whose vectors lies in a single minimal subspace.
  std::size_t start_cluster_ = 0;
  std::vector<Eigen::MatrixXcd> start_spaces_;

  std::int64_t application_count_ = 0;
  Eigen::MatrixXcd probe_matrix_;  // V in the eigenbasis, once that is cheaper than applying it
};

// Returns the eigenpairs within a subspace. Their vectors are new, and in `algebra`'s memory.
Eigensystem extract_subspace(const Eigenbasis& eigenbasis, const Subspace& subspace,
                             Algebra& algebra);

}  // namespace ethmeasure
