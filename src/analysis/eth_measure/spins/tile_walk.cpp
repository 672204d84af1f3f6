#include "analysis/eth_measure/spins/tile_walk.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "analysis/eth_measure/spins/tiles.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::spins {
namespace {

constexpr std::int64_t kDoubleBytes = sizeof(double);
constexpr std::int64_t kMaxGpuTileEntries = 8192;  // entries

// With few events, tiles find the vectors in the cache. With too few, they spend their time saving
// and restoring their running sums.
std::int64_t choose_events_per_batch(const HilbertSpace& space, ScalarType type,
                                     std::int64_t states, bool gpu) {
  const std::int64_t cached_vectors = (gpu ? 96 : 12) * kMiB / get_expanded_bytes(space, type);
  return std::min(3 * states,
                  std::clamp<std::int64_t>(cached_vectors, gpu ? 160 : 96, kMaxExpandedStates));
}

// Enough tiles that expanding the vectors for them takes a small fraction of the time.
std::int64_t get_max_chunk_bytes(const HilbertSpace& space, ScalarType type, bool gpu) {
  return std::max(gpu ? kGiB : 128 * kMiB, (gpu ? 512 : 128) * get_expanded_bytes(space, type));
}

std::int64_t get_partial_bytes(std::int64_t events, int m_max, bool gpu) {
  return gpu ? events * m_max * kDoubleBytes : 0;
}

std::int64_t get_tile_bytes(std::int64_t entries, ScalarType type, std::int64_t partials) {
  return entries * type.bytes() + std::int64_t{sizeof(Tile)} + partials;
}

std::int64_t get_fixed_bytes(const SpinSector& sector, std::int64_t states) {
  return std::ssize(sector.entries) * std::int64_t{sizeof(ExpansionEntry)} +
         states * sector.m_max * kDoubleBytes;
}

struct EventBatch {
  std::vector<ShellEvent> events;
  std::vector<std::int32_t> states;
};

std::vector<EventBatch> split_into_batches(const std::vector<ShellEvent>& walk,
                                           std::int64_t max_events) {
  const std::int64_t size = divide_up(std::ssize(walk), divide_up(std::ssize(walk), max_events));
  std::vector<EventBatch> batches;
  std::unordered_map<std::int32_t, std::int32_t> slots;
  for (ShellEvent event : walk) {
    if (batches.empty() || std::ssize(batches.back().events) == size) {
      batches.emplace_back();
      slots.clear();
    }
    const auto [slot, inserted] = slots.try_emplace(event.state, slots.size());
    if (inserted) batches.back().states.push_back(event.state);
    event.state = slot->second;
    batches.back().events.push_back(event);
  }
  return batches;
}

}  // namespace

Workspace estimate_tile_workspace(std::span<const MaskGroup> groups, const SpinSector& sector,
                                  ScalarType type, std::int64_t states, bool gpu) {
  const HilbertSpace& space = sector.space;
  const std::int64_t events = choose_events_per_batch(space, type, states, gpu);
  const std::int64_t vector_bytes = get_expanded_bytes(space, type);
  std::int64_t max_entries = kMaxGpuTileEntries;
  double entries = 0;
  for (const MaskGroup& group : groups) {
    const std::int64_t group_entries = std::int64_t{kPatterns} << space.lattice.site_count;
    if (!gpu)
      max_entries =
          std::max(max_entries, group_entries >> std::max(0, std::popcount(group.flips) - 2));
    entries +=
        gpu ? static_cast<double>(std::max(kMaxGpuTileEntries, group_entries / 2))
            : static_cast<double>(group_entries) / 2 * estimate_cpu_nonzero_fraction(group, sector);
  }
  const auto tile = static_cast<double>(
      get_tile_bytes(max_entries, type, get_partial_bytes(events, sector.m_max, gpu)));
  const std::int64_t min_entries = gpu ? kMaxGpuTileEntries : kMaxGpuTileEntries / 8;
  const double total_tile_bytes =
      entries / static_cast<double>(min_entries) *
      static_cast<double>(
          get_tile_bytes(min_entries, type, get_partial_bytes(events, sector.m_max, gpu)));
  const auto fixed = static_cast<double>(get_fixed_bytes(sector, states));
  const double min_bytes = fixed + 2 * std::max(tile, static_cast<double>(vector_bytes));
  const auto max_chunk_bytes = static_cast<double>(get_max_chunk_bytes(space, type, gpu));
  const double chunk = gpu ? std::min(total_tile_bytes, max_chunk_bytes)
                           : total_tile_bytes / std::ceil(total_tile_bytes / max_chunk_bytes);
  return {min_bytes,
          std::max(min_bytes, fixed + static_cast<double>(events * vector_bytes) + chunk + tile)};
}

std::vector<double> measure_by_tiles(std::span<const MaskGroup> groups, const SpinSector& sector,
                                     const TileShape& shape, const MeasureInput& input) {
  const std::int64_t rows = input.shells.measured.size();
  std::vector<double> w(rows * sector.m_max);
  const std::vector<ShellEvent> walk = make_shell_events(input.shells);
  std::vector<Tile> tiles = split_into_tiles(groups, sector, shape);
  if (walk.empty() || tiles.empty()) return w;

  // With little memory, half of it goes to the expanded vectors and the rest to the tiles.
  const ScalarType type = get_working_type(input);
  const std::int64_t vector_bytes = get_expanded_bytes(sector.space, type);
  const std::int64_t available_bytes = input.workspace_bytes - get_fixed_bytes(sector, rows);
  const bool gpu = input.kernels.spin->is_gpu();
  const auto count_bytes = [&](const Tile& tile, std::int64_t events) {
    return get_tile_bytes(count_tile_entries(tile, shape), type,
                          get_partial_bytes(events, sector.m_max, gpu));
  };
  std::int64_t events = choose_events_per_batch(sector.space, type, std::ssize(walk), gpu);
  std::int64_t total_tile_bytes = 0;
  for (const Tile& tile : tiles) total_tile_bytes += count_bytes(tile, events);
  events = std::clamp<std::int64_t>(
      std::max(available_bytes / 2, available_bytes - total_tile_bytes) / vector_bytes, 1, events);
  const std::vector<EventBatch> batches = split_into_batches(walk, events);
  events = std::ssize(batches.front().events);
  const std::int64_t max_bytes = std::min(available_bytes - events * vector_bytes,
                                          get_max_chunk_bytes(sector.space, type, gpu));
  const std::int64_t target_bytes =
      divide_up(total_tile_bytes, divide_up(total_tile_bytes, max_bytes));

  Algebra& algebra = *input.kernels.algebra;
  const Expander expander(sector, input, events);
  const Buffer results = algebra.allocate(std::ssize(w) * kDoubleBytes);
  algebra.zero(results.get(), std::ssize(w) * kDoubleBytes);
  for (std::span<Tile> remaining = tiles; !remaining.empty();) {
    std::int64_t count = 0;
    std::int64_t entries = 0;
    for (std::int64_t bytes = 0; count < std::ssize(remaining) && bytes < target_bytes; ++count) {
      bytes += count_bytes(remaining[count], events);
      if (count > 0 && bytes > max_bytes) break;
      remaining[count].first_sum = entries;
      entries += count_tile_entries(remaining[count], shape);
    }
    const Buffer chunk = algebra.upload_copy(std::span<const Tile>(remaining.first(count)));
    const Buffer partials = algebra.allocate(count * get_partial_bytes(events, sector.m_max, gpu));
    const Buffer sums = algebra.allocate(entries * type.bytes());
    algebra.zero(sums.get(), entries * type.bytes());
    for (std::size_t batch = 0; batch < batches.size(); ++batch) {
      input.kernels.spin->walk_tiles({.expansion = expander.get_expansion(batches[batch].states),
                                      .events = batches[batch].events,
                                      .tiles = get_data<Tile>(chunk),
                                      .tile_count = count,
                                      .sums = sums.get(),
                                      .m_max = sector.m_max,
                                      .partials = get_data<double>(partials),
                                      .results = get_data<double>(results)});
      algebra.download(w.data(), results.get(),
                       kDoubleBytes);  // synchronizes before reporting progress
      const double batch_fraction =
          static_cast<double>(batch + 1) / static_cast<double>(batches.size());
      input.progress((static_cast<double>(tiles.size() - remaining.size()) +
                      batch_fraction * static_cast<double>(count)) /
                     static_cast<double>(tiles.size()));
    }
    remaining = remaining.subspan(count);
  }
  algebra.download(w.data(), results.get(), std::ssize(w) * kDoubleBytes);
  return w;
}

}  // namespace ethmeasure::spins
