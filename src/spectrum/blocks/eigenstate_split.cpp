#include "spectrum/blocks/eigenstate_split.hpp"

#include <utility>

#include "spectrum/blocks/subspace_search.hpp"
#include "spectrum/blocks/weak_symmetry.hpp"

namespace ethmeasure {
namespace {

class BlockSplitter {
 public:
  BlockSplitter(Algebra& algebra, Eigensolver& host_solver)
      : algebra_(algebra), host_solver_(host_solver) {}

  // Appends the block, or its parts, to `blocks`.
  void split_block(ProbedBlock block, const ProbeSequence& sequence,
                   std::vector<ProbedBlock>& blocks) {
    const Eigenbasis eigenbasis(block.system, algebra_, host_solver_);
    for (const Probe& probe : sequence.probes) {
      if (eigenbasis.get_dimension() == 1) break;
      SubspaceSearch search(eigenbasis, probe);
      if (search.is_trivial()) continue;
      has_informative_probe_ = true;
      const bool is_last = &probe == &sequence.probes.back();
      if (search.is_irreducible()) {
        check_weak_symmetry(block, is_last ? sequence.unbalanced : probe);
        break;
      }
      if (!is_last) continue;
      const std::optional<std::vector<Subspace>> subspaces = search.decompose();
      if (!subspaces) {
        block.is_irreducible = false;
        check_weak_symmetry(block, sequence.unbalanced);
        break;
      }
      for (const Subspace& subspace : *subspaces) {
        blocks.push_back({extract_subspace(eigenbasis, subspace, algebra_), block.is_irreducible});
        check_weak_symmetry(blocks.back(), sequence.unbalanced);
      }
      return;
    }
    blocks.push_back(std::move(block));
  }

  [[nodiscard]] bool has_informative_probe() const { return has_informative_probe_; }

 private:
  void check_weak_symmetry(ProbedBlock& block, const Probe& probe) {
    if (block.weak_symmetry) return;
    block.weak_symmetry = find_weak_symmetry({block.system, algebra_, host_solver_}, probe);
  }

  Algebra& algebra_;
  Eigensolver& host_solver_;
  bool has_informative_probe_ = false;
};

}  // namespace

ProbeResult split_eigenstates(const Eigensystem& system, const CompiledOperator& hamiltonian,
                              const Sector& basis, Algebra& algebra, Eigensolver& host_solver) {
  BlockSplitter splitter(algebra, host_solver);
  std::vector<ProbedBlock> blocks = {{system, true}};
  const SupportDecomposition decomposition(hamiltonian);
  for (const ProbeSequence& sequence : make_probes(hamiltonian, decomposition, basis)) {
    for (ProbedBlock& block : std::exchange(blocks, {})) {
      splitter.split_block(std::move(block), sequence, blocks);
    }
  }
  return {std::move(blocks), !splitter.has_informative_probe(), decomposition.count_subsystems()};
}

}  // namespace ethmeasure
