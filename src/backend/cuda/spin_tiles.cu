// The tile kernel. A block keeps one tile's running sums in its registers, and walks the events.

#include <algorithm>

#include "backend/cuda/tile_loader.cuh"
#include "backend/cuda/tile_transform.cuh"

namespace ethmeasure::cuda {
namespace tile {
namespace {

template <class Real>
constexpr int kBlocksPerMultiprocessor = sizeof(Real) == sizeof(float) ? 2 : 1;

template <class Real>
struct Totals {
  Real warp_sums[kWarps][kBins];
  double weight[kPatterns];
};

template <class Real, bool kComplex>
struct Arguments {
  const Value<Real, kComplex>* vectors;
  std::int64_t stride;
  const Tile* tiles;
  Value<Real, kComplex>* sums;
  double* partials;
  std::int64_t partial_stride;  // between measurements
  int m_max;
  int depth;
};

template <class Real>
__device__ Real apply_fold_sign(Real value, std::uint32_t fold, std::uint32_t signs) {
  return __popc(fold & signs) % 2 != 0 ? -value : value;
}

// Adds rows * conj(columns) to the deviations of a quad, which start as its running sums,
// and transforms over sites 0 and 1 once they are complete.
template <class Real, bool kComplex>
__device__ void store_deviations(const Exchange<Real, kComplex>& exchange, int first_entry,
                                 const Value<Real, kComplex> (&rows)[kQuad],
                                 const Value<Real, kComplex> (&columns)[kQuad],
                                 const Value<Real, kComplex> (&sums)[kPatterns][kQuad], bool first,
                                 bool last) {
  constexpr int kComponents = kComplex ? 2 : 1;
  const auto get_element = [&](int pattern, int digits, int component) -> Real& {
    return exchange.get_line(first_entry + pattern * kQuad + digits, threadIdx.x / kWarpSize,
                             component)[threadIdx.x % kWarpSize];
  };
#pragma unroll
  for (int pattern = 0; pattern < kPatterns; ++pattern) {
    Real v[kComponents][kQuad];
#pragma unroll
    for (int digits = 0; digits < kQuad; ++digits) {
      Value<Real, kComplex> deviation = sums[pattern][digits];
#pragma unroll
      for (int component = 0; component < kComponents; ++component) {
        if (!first) deviation.component[component] = get_element(pattern, digits, component);
      }
      deviation.add_product(rows[digits], columns[digits ^ pattern]);
#pragma unroll
      for (int component = 0; component < kComponents; ++component)
        v[component][digits] = deviation.component[component];
    }
#pragma unroll
    for (int component = 0; component < kComponents; ++component) {
      if (last && (pattern & 1) == 0) apply_butterflies<1>(v[component]);
      if (last && (pattern & 2) == 0) apply_butterflies<2>(v[component]);
#pragma unroll
      for (int digits = 0; digits < kQuad; ++digits)
        get_element(pattern, digits, component) = v[component][digits];
    }
  }
}

template <class Real, bool kComplex>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor<Real>)
    walk_tile(const __grid_constant__ Arguments<Real, kComplex> in,
              const __grid_constant__ EventList list) {
  using Number = Value<Real, kComplex>;
  using Quad = typename Loader<Real, kComplex>::Quad;
  extern __shared__ __align__(128) uint4 shared[];
  __shared__ Totals<Real> totals;
  const Exchange<Real, kComplex> exchange{reinterpret_cast<Real*>(
      shared + in.depth * Loader<Real, kComplex>::kBytesPerDepth / kAccessBytes)};
  const Tile& tile = in.tiles[blockIdx.x];
  const std::uint32_t folded = tile.folded;
  const std::uint32_t fold_signs = tile.fold_signs;
  const int bodies = tile.bodies;
  const Sites sites(tile);
  Loader<Real, kComplex> loader(in.vectors, in.stride, list, tile, sites,
                                reinterpret_cast<char*>(shared), in.depth);
  if (threadIdx.x < kPatterns)
    totals.weight[threadIdx.x] = tile.weight[threadIdx.x] / (1 << sites.repeats);

  Number sums[2][kPatterns][kQuad];
  const auto for_each_sum = [&](auto transfer) {
    Number* saved = in.sums + tile.first_sum + threadIdx.x;
#pragma unroll
    for (int index = 0; index < kThreadEntries; ++index) {
      transfer(sums[index / kQuadEntries][index / kQuad % kPatterns][index % kQuad],
               saved[index * kThreads]);
    }
  };
  for_each_sum([](Number& sum, const Number& saved) { sum = saved; });

  // A measurement's sums are written at the next one, whose barrier then also frees the exchange.
  int measured = 0;
  const auto write_last_measurement = [&] {
    __syncthreads();
    if (measured == 0 || threadIdx.x >= in.m_max) return;
    const int bin = static_cast<int>(threadIdx.x) + 1 - bodies;
    double total = 0;
    if (bin >= 0 && bin < kBins) {
#pragma unroll
      for (int warp = 0; warp < kWarps; ++warp)
        total += totals.weight[warp / 2] * totals.warp_sums[warp][bin];
    }
    in.partials[(measured - 1) * in.partial_stride + blockIdx.x * in.m_max + threadIdx.x] = total;
  };

  // Calls visit(quad, rows times factor, columns, digits of the folded sites) for an event's loads.
  const auto for_each_load = [&](Real factor, auto visit) {
#pragma unroll
    for (int quad = 0; quad < 2; ++quad) {
      std::uint32_t fold = 0;
      do {
        Quad rows;
        Quad columns;
        loader.load_next(rows, columns);
#pragma unroll
        for (int index = 0; index < kQuad; ++index)
          rows[index] = rows[index].multiply_by(apply_fold_sign(factor, fold, fold_signs));
        visit(quad, rows, columns, fold);
        fold = get_next_subset(fold, folded);
      } while (fold != 0);
    }
  };

  for (int index = 0; index < list.count; ++index) {
    const ShellEvent& event = list.events[index];
    if (event.kind != ShellEvent::kMeasure) {
      for_each_load(event.kind == ShellEvent::kEnter ? 1 : -1,
                    [&](int quad, const auto& rows, const auto& columns, std::uint32_t) {
#pragma unroll
                      for (int entry = 0; entry < kQuadEntries; ++entry) {
                        const int pattern = entry / kQuad;
                        const int digits = entry % kQuad;
                        sums[quad][pattern][digits].add_product(rows[digits],
                                                                columns[digits ^ pattern]);
                      }
                    });
      continue;
    }
    write_last_measurement();
    for_each_load(-event.shell_size, [&](int quad, const auto& rows, const auto& columns,
                                         std::uint32_t fold) {
      if (folded == 0) {  // by far the most common, and free of branches this way
        store_deviations(exchange, quad * kQuadEntries, rows, columns, sums[quad], true, true);
      } else {
        store_deviations(exchange, quad * kQuadEntries, rows, columns, sums[quad], fold == 0,
                         fold == folded);
      }
    });
    transform_lane_sites(exchange, sites.lane_stages);
    __syncthreads();
    sum_squares(exchange, sites.lane_stages, sites.upper_stages,
                totals.warp_sums[threadIdx.x / kWarpSize]);
    ++measured;
  }
  write_last_measurement();
  for_each_sum([](const Number& sum, Number& saved) { saved = sum; });
}

constexpr int kAddSlices = 32;

// A block for each measurement, a lane for each m. The tiles measured shell_size times Delta.
__global__ void add_partials(const double* partials, int tiles, int m_max,
                             const __grid_constant__ EventList measurements, double* results) {
  __shared__ double slices[kAddSlices][kWarpSize];
  const int m = threadIdx.x;
  const double* column = partials + std::int64_t{blockIdx.x} * tiles * m_max + m;
  double sum = 0;
#pragma unroll 8
  for (int index = threadIdx.y; m < m_max && index < tiles; index += kAddSlices)
    sum += column[index * m_max];
  slices[threadIdx.y][m] = sum;
  __syncthreads();
  if (threadIdx.y != 0 || m >= m_max) return;
  for (int slice = 1; slice < kAddSlices; ++slice) sum += slices[slice][m];
  const ShellEvent& event = measurements.events[blockIdx.x];
  const double size = event.shell_size;
  results[std::int64_t{event.row} * m_max + m] += sum / (size * size);
}

template <class Real, bool kComplex>
int get_shared_bytes(int depth) {
  return Exchange<Real, kComplex>::kBytes + depth * Loader<Real, kComplex>::kBytesPerDepth;
}

// Returns the prefetch depth, in loads, that fits the GPU's shared memory, or 0 if none does.
template <class Real, bool kComplex>
int choose_depth(const cudaDeviceProp& properties) {
  for (const int depth : {Loader<Real, kComplex>::kMaxDepth, 1}) {
    if (get_shared_bytes<Real, kComplex>(depth) + sizeof(Totals<Real>) <=
        properties.sharedMemPerBlockOptin) {
      return depth;
    }
  }
  return 0;
}

// Blocks share their loads through the L2 cache while they are at nearby events, and over a long
// launch they diverge. That matters once the cache holds only a few vectors.
template <class Real>
int choose_tiles_per_launch(const TileBatch& batch, const cudaDeviceProp& properties) {
  constexpr int kMinCachedVectors = 16;
  constexpr int kWaves = 4;
  const std::int64_t vector_bytes = batch.expansion.stride * batch.expansion.type.bytes();
  if (kMinCachedVectors * vector_bytes <= properties.l2CacheSize)
    return static_cast<int>(batch.tile_count);
  return kWaves * properties.multiProcessorCount * kBlocksPerMultiprocessor<Real>;
}

template <class Real, bool kComplex>
void launch(const TileBatch& batch, const Context& context) {
  using Number = Value<Real, kComplex>;
  EventList events{};
  EventList measurements{};
  for (const ShellEvent& event : batch.events) {
    events.events[events.count++] = event;
    if (event.kind == ShellEvent::kMeasure) measurements.events[measurements.count++] = event;
  }
  const int depth = choose_depth<Real, kComplex>(context.get_properties());
  const int bytes = get_shared_bytes<Real, kComplex>(depth);
  check(cudaFuncSetAttribute(walk_tile<Real, kComplex>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             bytes),
        "reserve shared memory");
  const auto tiles = static_cast<int>(batch.tile_count);
  const int step = choose_tiles_per_launch<Real>(batch, context.get_properties());
  for (int first = 0; first < tiles; first += step) {
    walk_tile<Real, kComplex>
        <<<std::min(step, tiles - first), kThreads, bytes, context.get_stream()>>>(
            {reinterpret_cast<const Number*>(batch.expansion.buffer), batch.expansion.stride,
             batch.tiles + first, reinterpret_cast<Number*>(batch.sums),
             batch.partials + std::int64_t{first} * batch.m_max, batch.tile_count * batch.m_max,
             batch.m_max, depth},
            events);
    check_launch("walk tiles");
  }
  if (measurements.count == 0) return;
  add_partials<<<measurements.count, dim3(kWarpSize, kAddSlices), 0, context.get_stream()>>>(
      batch.partials, tiles, batch.m_max, measurements, batch.results);
  check_launch("add up tiles");
}

}  // namespace
}  // namespace tile

std::optional<TileShape> choose_tile_shape(const cudaDeviceProp& properties, ScalarType type) {
  const int depth = dispatch(type, [&]<class Real, bool kComplex>() {
    return tile::choose_depth<Real, kComplex>(properties);
  });
  if (depth == 0) return {};
  return TileShape{kPatternSites, tile::kSites, tile::kSites};
}

void launch_tile_walk(const TileBatch& batch, const Context& context) {
  dispatch(batch.expansion.type,
           [&]<class Real, bool kComplex>() { tile::launch<Real, kComplex>(batch, context); });
}

}  // namespace ethmeasure::cuda
