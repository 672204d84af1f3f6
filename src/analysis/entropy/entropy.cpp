#include "analysis/entropy/entropy.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics_kernels.hpp"
#include "linalg/backend_array.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {
namespace {

constexpr double kMinBatchBytes = 16 * kMiB;
constexpr double kMaxBatchBytes = 256 * kMiB;
constexpr double kMaxBlockEntries = 0x1p31;

// The amplitudes psi(left half, right half) form a matrix, which fixed charges split into blocks.
// Fermions bring no sign: a product state has the creators of its left half first.
struct SchmidtBlock {
  ProductSpace left;
  ProductSpace right;

  // The smaller half gives the rows, and so the reduced density matrix.
  [[nodiscard]] bool has_left_rows() const { return left.get_count() <= right.get_count(); }
  [[nodiscard]] double count_rows() const { return std::min(left.get_count(), right.get_count()); }
  [[nodiscard]] double count_entries() const { return left.get_count() * right.get_count(); }
  [[nodiscard]] double count_flops() const {
    return 2 * count_rows() * count_entries() + 8 * std::pow(count_rows(), 3);
  }
  [[nodiscard]] double get_state_bytes(ScalarType type) const {
    return (count_entries() + count_rows() * count_rows()) * static_cast<double>(type.bytes());
  }
  // A batch takes about as much memory as the eigenvectors, within bounds.
  [[nodiscard]] std::int64_t get_batch_size(ScalarType type, std::int64_t length,
                                            std::int64_t state_count) const {
    const double bytes = std::clamp(std::pow(length, 2) * static_cast<double>(type.bytes()),
                                    kMinBatchBytes, kMaxBatchBytes);
    return std::clamp<std::int64_t>(std::llround(bytes / get_state_bytes(type)), 1, state_count);
  }
};

std::vector<SchmidtBlock> find_schmidt_blocks(const SectorSpec& sector) {
  HilbertSpace left = sector.hilbert_space;
  HilbertSpace right = left;
  std::tie(left.lattice, right.lattice) = sector.hilbert_space.lattice.bisect();
  std::vector<std::pair<Charges, Charges>> divisions(1);  // of the charges between the halves
  for (int charge = 0; charge < kMaxCharges; ++charge) {
    const std::optional<int> total =
        sector.charges[charge] ? sector.charges[charge] : sector.hilbert_space.charges[charge];
    if (!total) continue;
    for (auto division : std::exchange(divisions, {})) {
      for (int left_total = 0; left_total <= *total; ++left_total) {
        division.first[charge] = left_total;
        division.second[charge] = *total - left_total;
        divisions.push_back(division);
      }
    }
  }
  std::vector<SchmidtBlock> blocks;
  for (const auto& [left_charges, right_charges] : divisions) {
    SchmidtBlock block{ProductSpace(left, left_charges), ProductSpace(right, right_charges)};
    if (block.count_entries() > 0) blocks.push_back(std::move(block));
  }
  return blocks;
}

// For each entry of a block, in column-major order: its basis vector and its amplitude there.
struct BlockSources {
  std::vector<std::int32_t> index;
  std::vector<Complex> amplitude;

  BlockSources(const SchmidtBlock& block, const Sector& basis)
      : index(block.left.size() * block.right.size()), amplitude(index.size()) {
    const int left_sites = block.left.get_hilbert_space().lattice.site_count;
    const int right_sites = block.right.get_hilbert_space().lattice.site_count;
    const std::int64_t left_stride = block.has_left_rows() ? 1 : block.right.size();
    const std::int64_t right_stride = block.has_left_rows() ? block.left.size() : 1;
    std::vector<ProductState> left_states(block.left.size());
    for (std::int64_t i = 0; i < block.left.size(); ++i) left_states[i] = block.left.get_state(i);
    for (std::int64_t j = 0; j < block.right.size(); ++j) {
      ProductState state{};
      std::copy_n(block.right.get_state(j).begin(), right_sites, &state[left_sites]);
      for (std::int64_t i = 0; i < std::ssize(left_states); ++i) {
        std::copy_n(left_states[i].begin(), left_sites, state.begin());
        const std::int64_t whole = basis.get_product_space().find_index(state);
        if (whole == ProductSpace::kAbsent || basis.get_basis_index(whole) == Sector::kOutside) {
          continue;
        }
        index[i * left_stride + j * right_stride] = basis.get_basis_index(whole);
        amplitude[i * left_stride + j * right_stride] = basis.get_amplitude(whole);
      }
    }
  }
};

// Adds -p ln p, over the block's part of the reduced density matrix, to each state's entropy.
void add_block_entropy(const SchmidtBlock& block, const StageInput& input, const Progress& progress,
                       std::vector<double>& entropies) {
  Algebra& algebra = *input.kernels.algebra;
  const Eigenvectors& vectors = input.system.vectors;
  const IndexRange states = input.shells.measured;
  const ScalarType type{vectors.complex || !input.basis.is_real()};
  const BlockSources sources(block, input.basis);
  const BackendArray index(algebra, sources.index);
  const BackendArray amplitude(algebra, sources.amplitude);
  const auto row_count = static_cast<std::int64_t>(block.count_rows());
  const std::int64_t entry_count = std::ssize(sources.index);
  const std::int64_t batch_size = block.get_batch_size(type, vectors.length, states.size());
  const Buffer matrices = algebra.allocate(batch_size * entry_count * type.bytes());
  const Buffer densities = algebra.allocate(batch_size * row_count * row_count * type.bytes());

  for (std::int64_t first = 0; first < states.size(); first += batch_size) {
    progress(static_cast<double>(first) / static_cast<double>(states.size()));
    const std::int64_t count = std::min(batch_size, states.size() - first);
    input.kernels.statistics->run(
        GatheredAmplitudes{index.data(),
                           {amplitude.get_bytes(), true},
                           {vectors.get_vector(states.first + first), vectors.complex},
                           {matrices.get(), type.complex},
                           vectors.length,
                           entry_count,
                           count});
    const MatrixView matrix{matrices.get(), row_count, entry_count};
    algebra.multiply({.type = type,
                      .rows = row_count,
                      .columns = row_count,
                      .inner = entry_count / row_count,
                      .batch = count,
                      .left = matrix,
                      .right = matrix,
                      .right_form = Form::kAdjoint,
                      .result = {densities.get(), row_count, row_count * row_count}});
    const std::vector<double> weights = input.kernels.eigensolver->solve_dense(
        densities.get(), row_count, count, type.complex, false);
    for (std::int64_t i = 0; i < count * row_count; ++i) {
      const double weight = weights[i];
      if (weight > 0 && weight < 1) entropies[first + i / row_count] -= weight * std::log(weight);
    }
  }
}

}  // namespace

std::vector<double> compute_entropies(const StageInput& input) {
  std::vector<double> entropies(input.shells.measured.size());
  if (entropies.empty()) return entropies;
  const std::vector<SchmidtBlock> blocks = find_schmidt_blocks(input.basis.get_spec());
  double total_flops = 0;
  for (const SchmidtBlock& block : blocks) total_flops += block.count_flops();
  double completed_flops = 0;
  for (const SchmidtBlock& block : blocks) {
    const Progress block_progress = [&](double fraction) {
      input.progress((completed_flops + fraction * block.count_flops()) / total_flops);
    };
    add_block_entropy(block, input, block_progress, entropies);
    completed_flops += block.count_flops();
  }
  return entropies;
}

StageCost estimate_entropy_cost(const SectorChoice& choice) {
  const ScalarType type{!choice.real};
  StageCost cost;
  for (const SchmidtBlock& block : find_schmidt_blocks(choice.spec)) {
    if (block.count_entries() >= kMaxBlockEntries) {
      throw ResourceError("the entropy of one eigenstate needs " +
                          format_bytes(block.get_state_bytes(type)) +
                          ", in a matrix of more than 2^31 entries: leave out entropy, or lower L");
    }
    const double source_bytes = block.count_entries() * (sizeof(std::int32_t) + sizeof(Complex));
    const auto batch_size =
        static_cast<double>(block.get_batch_size(type, choice.matrix_dimension, choice.dimension));
    cost.host_bytes =
        std::max(cost.host_bytes, source_bytes + block.left.get_count() * sizeof(ProductState));
    // The factor 2 allows for the eigensolver's workspace.
    cost.backend_bytes =
        std::max(cost.backend_bytes, source_bytes + 2 * batch_size * block.get_state_bytes(type));
    cost.flops +=
        (choice.real ? 1 : 4) * block.count_flops() * static_cast<double>(choice.dimension);
  }
  return cost;
}

}  // namespace ethmeasure
