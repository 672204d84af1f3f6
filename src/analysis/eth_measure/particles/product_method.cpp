#include <algorithm>
#include <cmath>

#include "analysis/eth_measure/particles/norm_method.hpp"
#include "analysis/eth_measure/shell_table.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::particles {
namespace {

struct Tuning {
  std::int64_t outputs;  // entries of Gamma that one batch of products should produce
  std::int64_t min_states;
  std::int64_t max_states;
  std::int64_t gathered_bytes;
};
constexpr Tuning kCpuTuning{1 << 20, 16, 32, 16 * kMiB};
constexpr Tuning kGpuTuning{1 << 24, 8, 256, 512 * kMiB};

constexpr std::int64_t kMinEdge = 4;
constexpr std::int64_t kMinChunk = 16;
constexpr std::int64_t kEfficientChunk = 128;
constexpr std::int64_t kMaxChunk = 2048;  // longer sums would cost single precision a digit

// Returns the edge that divides `size` evenly into tiles of about max_edge. It is a multiple of 32,
// the width of the BLAS kernels, or `size` itself.
std::int64_t choose_even_edge(std::int64_t size, std::int64_t max_edge) {
  return std::min(size, divide_up(size, 32 * divide_up(size, max_edge)) * 32);
}

std::int64_t get_unit_edge(const Splitting& splitting, int kept) {
  constexpr std::int64_t kMaxTilesPerSide = 256;
  const std::int64_t rows = splitting.get_row_count(kept);
  const std::int64_t default_edge = splitting.get_shift_count() >= 4 ? 256 : 512;
  return choose_even_edge(rows, std::max(default_edge, rows / kMaxTilesPerSide));
}

// Returns the number of reals from one block's tile to the next.
std::int64_t get_feature_stride(std::int64_t entries, ScalarType type) {
  return divide_up(entries * type.components(), 4) * 4;
}

// The sizes of one batch of products.
struct Batching {
  std::int64_t edge = 0;
  std::int64_t states = 0;
  std::int64_t chunk = 0;  // columns of M

  [[nodiscard]] std::int64_t get_orbit_count(const BlockProblem& problem) const {
    return std::min(2 * edge, problem.get_row_count());
  }
  [[nodiscard]] double get_gathered_bytes(const BlockProblem& problem) const {
    return static_cast<double>(states * problem.blocks * problem.get_block_type().bytes() *
                               BlockGather::get_block_stride(get_orbit_count(problem) * chunk));
  }
  [[nodiscard]] double estimate_bytes(const BlockProblem& problem) const {
    const ScalarType type = problem.get_block_type();
    const std::int64_t row =
        problem.blocks * get_feature_stride(edge * edge, type) * type.real_bytes();
    return BlockGather::estimate_bytes(problem, get_orbit_count(problem), states) +
           get_gathered_bytes(problem) +
           static_cast<double>(count_table_rows(problem.states, problem.shell_size, states) * row +
                               get_table_overhead_bytes(problem.states, problem.blocks));
  }
};

Batching make_batching(const BlockProblem& problem, std::int64_t edge) {
  const Tuning& tuning = problem.gpu ? kGpuTuning : kCpuTuning;
  const std::int64_t padded = divide_up(edge, 64) * 64;
  const std::int64_t packs = tuning.outputs / (problem.blocks * padded * padded * kStatesPerPack);
  Batching batching{edge, std::clamp(packs * kStatesPerPack, tuning.min_states, tuning.max_states)};
  const std::int64_t column_bytes = batching.states * problem.blocks *
                                    batching.get_orbit_count(problem) *
                                    problem.get_block_type().bytes();
  const std::int64_t max_chunk =
      std::clamp(tuning.gathered_bytes / column_bytes, kEfficientChunk, kMaxChunk);
  batching.chunk =
      divide_up(problem.get_column_count(), divide_up(problem.get_column_count(), max_chunk));
  batching.states = std::min(batching.states, std::max<std::int64_t>(problem.states, 1));
  return batching;
}

// Returns the largest batching that fits `bytes`, or else the smallest of all.
Batching choose_batching(const BlockProblem& problem, double bytes) {
  // The first choice ignores the actual shells, so that smaller ones never take more memory.
  BlockProblem typical = problem;
  typical.states = problem.splitting.get_dimension();
  typical.shell_size = estimate_typical_shell_size(problem.splitting);
  std::int64_t edge = get_unit_edge(problem.splitting, problem.kept);
  // With few columns the time goes into moving Gamma, and small tiles stay in a CPU's cache.
  if (!problem.gpu)
    edge = choose_even_edge(edge, std::max<std::int64_t>(64, 2 * problem.get_column_count()));
  while (edge > 32 &&
         make_batching(typical, edge).estimate_bytes(typical) > get_default_budget(typical)) {
    edge = divide_up(edge, 2);
  }
  Batching batching = make_batching(problem, edge);

  const auto halve = [](std::int64_t& size, std::int64_t min_size) {
    if (size <= min_size) return false;
    size = std::max(divide_up(size, 2), min_size);
    return true;
  };
  while (batching.estimate_bytes(problem) > bytes) {
    const bool tiles_first =
        2 * batching.get_gathered_bytes(problem) < batching.estimate_bytes(problem);
    if (!(tiles_first && halve(batching.edge, 32)) && !halve(batching.chunk, kEfficientChunk) &&
        !halve(batching.states, kStatesPerPack) && !halve(batching.chunk, kMinChunk) &&
        !halve(batching.edge, kMinEdge)) {
      break;
    }
  }
  return batching;
}

// Returns the squared norm of the tile, without its copies, for each measured state and momentum.
std::vector<double> compute_tile_deviations(const BlockProblem& problem, const Batching& batching,
                                            BlockGather& gather, const Tile& tile,
                                            std::int64_t blocks, const MeasureInput& input) {
  const ScalarType type = problem.get_block_type();
  const std::int64_t entries = tile.rows.size() * tile.columns.size();
  const std::int64_t stride = get_feature_stride(entries, type);
  FeatureLayout layout{type.precision, blocks * stride, {}, batching.states};
  for (std::int64_t block = 0; block < blocks; ++block) {
    layout.segments.push_back({block * stride, entries * type.components()});
  }

  Algebra& algebra = *input.kernels.algebra;
  const std::int64_t block_stride =
      BlockGather::get_block_stride(tile.get_orbit_count() * batching.chunk);
  const Buffer gathered = algebra.allocate(batching.states * blocks * block_stride * type.bytes());
  std::byte* column_orbits =
      gathered.get() + (tile.get_orbit_count() - tile.columns.size()) * type.bytes();
  double done = 0;
  const auto fill = [&](IndexRange states, std::byte* rows) {
    gather.load_states(states);
    for (std::int64_t first = 0; first < problem.get_column_count(); first += batching.chunk) {
      if (first > 0) input.progress(done);
      const IndexRange columns{first, std::min(first + batching.chunk, problem.get_column_count())};
      gather.gather_columns(columns, block_stride, gathered.get());
      algebra.multiply({.type = type,
                        .rows = tile.rows.size(),
                        .columns = tile.columns.size(),
                        .inner = columns.size(),
                        .batch = states.size() * blocks,
                        .left = {gathered.get(), tile.get_orbit_count(), block_stride},
                        .right = {column_orbits, tile.get_orbit_count(), block_stride},
                        .right_form = Form::kAdjoint,
                        .result = {rows, tile.rows.size(), stride / type.components()},
                        .accumulate = first > 0});
    }
  };
  return compute_segment_deviations(layout, fill, input.shells, input.kernels,
                                    [&](double fraction) { input.progress(done = fraction); });
}

class ProductMethod final : public NormMethod {
 public:
  [[nodiscard]] std::vector<Tile> make_tiles(const Splitting& splitting, int kept) const override {
    const IndexRange all{0, splitting.get_row_count(kept)};
    return Tile{all, all}.split(get_unit_edge(splitting, kept));
  }

  [[nodiscard]] double estimate_cost(const Splitting& splitting, int kept,
                                     const Tile& tile) const override {
    const auto entries = static_cast<double>(tile.rows.size() * tile.columns.size());
    const auto columns = static_cast<double>(splitting.get_column_count(kept));
    return entries * (8 * columns + 2 * kTrafficFlops) +
           static_cast<double>(tile.get_orbit_count()) * columns * 2 * kTrafficFlops;
  }

  [[nodiscard]] Workspace estimate_workspace(const BlockProblem& problem) const override {
    return {choose_batching(problem, 0).estimate_bytes(problem),
            choose_batching(problem, HUGE_VAL).estimate_bytes(problem)};
  }

  [[nodiscard]] std::vector<double> compute_norms(const BlockProblem& problem,
                                                  const MergeTables& tables, const Tile& tile,
                                                  std::span<const Momentum> momenta,
                                                  const MeasureInput& input) const override {
    const Batching batching = choose_batching(problem, static_cast<double>(input.workspace_bytes));
    const std::vector<Tile> subtiles = tile.split(batching.edge);
    std::vector<double> norms(input.shells.measured.size());
    for (std::size_t index = 0; index < subtiles.size(); ++index) {
      const Tile& subtile = subtiles[index];
      BlockGather gather(problem, tables, subtile, momenta, batching.states, input);
      const std::vector<double> deviations =
          compute_tile_deviations(problem, batching, gather, subtile, std::ssize(momenta),
                                  make_subtask_input(input, index, 1, subtiles.size()));
      for (std::size_t offset = 0; offset < deviations.size(); ++offset) {
        norms[offset / momenta.size()] +=
            subtile.get_copy_count() * momenta[offset % momenta.size()].copies * deviations[offset];
      }
    }
    return norms;
  }
};

}  // namespace

const NormMethod& get_product_method() {
  static const ProductMethod method;
  return method;
}

}  // namespace ethmeasure::particles
