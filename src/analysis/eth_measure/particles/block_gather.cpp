#include "analysis/eth_measure/particles/block_gather.hpp"

#include <algorithm>
#include <numbers>

#include "core/sizes.hpp"

namespace ethmeasure::particles {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return divide_up(value, step) * step;
}

std::int64_t get_term_buffer_bytes(const BlockProblem& problem, std::int64_t orbits) {
  return round_up(orbits * problem.get_column_count(), kCellsPerGroup) *
         problem.splitting.get_shift_count() * get_term_bytes(problem.psi_type);
}

std::int64_t get_pack_buffer_bytes(const BlockProblem& problem, std::int64_t states) {
  return round_up(states, kStatesPerPack) * problem.splitting.get_dimension() *
         problem.psi_type.bytes();
}

Buffer upload_phases(const BlockProblem& problem, std::span<const Momentum> momenta,
                     Algebra& algebra) {
  const int shifts = problem.splitting.get_shift_count();
  return dispatch(problem.psi_type, [&]<class Real, bool>() {
    std::vector<std::complex<Real>> phases;
    for (const Momentum& momentum : momenta) {
      for (int shift = 0; shift < shifts; ++shift) {
        const double turns = static_cast<double>(momentum.q * shift % shifts) / shifts;
        phases.emplace_back(std::polar(1.0, 2 * std::numbers::pi * turns));
      }
    }
    phases.resize(round_up(std::ssize(momenta), kBlocksPerPass) * shifts);
    return algebra.upload_copy(phases);
  });
}

}  // namespace

std::vector<Tile> Tile::split(std::int64_t edge) const {
  std::vector<Tile> tiles;
  for (std::int64_t row = rows.first; row < rows.last; row += edge) {
    for (auto column = std::max(row, columns.first); column < columns.last; column += edge) {
      tiles.push_back({{row, std::min(row + edge, rows.last)},
                       {column, std::min(column + edge, columns.last)}});
    }
  }
  return tiles;
}

BlockGather::BlockGather(const BlockProblem& problem, const MergeTables& tables, const Tile& tile,
                         std::span<const Momentum> momenta, std::int64_t max_states,
                         const MeasureInput& input)
    : input_(input),
      orbits_(tile.get_orbit_count()),
      terms_(input.kernels.algebra->allocate(get_term_buffer_bytes(problem, orbits_))),
      phases_(upload_phases(problem, momenta, *input.kernels.algebra)),
      packs_(input.kernels.algebra->allocate(get_pack_buffer_bytes(problem, max_states))),
      task_{.packed = {.type = problem.psi_type,
                       .complex_vectors = input.vectors.complex,
                       .length = input.vectors.length,
                       .packs = packs_.get()},
            .complex_blocks = problem.get_block_type().complex,
            .shifts = tables.shifts,
            .blocks = static_cast<int>(momenta.size()),
            .phases = phases_.get(),
            .terms = terms_.get()} {
  input.kernels.particle->list_terms({.type = problem.psi_type,
                                      .tables = tables,
                                      .first_orbit = tile.rows.first,
                                      .first_rows = tile.rows.size(),
                                      .second_orbit = tile.columns.first,
                                      .rows = orbits_,
                                      .cells = orbits_ * problem.get_column_count(),
                                      .terms = terms_.get()});
}

double BlockGather::estimate_bytes(const BlockProblem& problem, std::int64_t orbits,
                                   std::int64_t max_states) {
  const std::int64_t phases =
      round_up(problem.blocks, kBlocksPerPass) * problem.splitting.get_shift_count();
  return problem.splitting.get_uploaded_bytes(problem.kept) +
         static_cast<double>(get_term_buffer_bytes(problem, orbits) +
                             get_pack_buffer_bytes(problem, max_states) + phases * sizeof(Complex));
}

void BlockGather::load_states(IndexRange states) {
  task_.packed.vectors = reinterpret_cast<const double*>(input_.vectors.get_vector(states.first));
  task_.packed.states = states.size();
  input_.kernels.particle->pack_vectors(task_.packed);
}

void BlockGather::gather_columns(IndexRange columns, std::int64_t block_stride, std::byte* result) {
  task_.first_cell = columns.first * orbits_;
  task_.cells = columns.size() * orbits_;
  task_.block_stride = block_stride;
  task_.result = result;
  input_.kernels.particle->gather_blocks(task_);
}

}  // namespace ethmeasure::particles
