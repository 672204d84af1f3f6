#pragma once

#include <cub/block/block_reduce.cuh>

#include "backend/cuda/check.hpp"
#include "core/sizes.hpp"

// Distributes the sums and maps that both back ends share over the GPU's threads.
namespace ethmeasure::cuda {

inline constexpr int kFunctorThreads = 128;

// One block for each result, so the order of the additions is fixed.
template <class Sum>
__global__ void add_results(Sum sum, double* results) {
  using Reduce = cub::BlockReduce<double, kFunctorThreads>;
  __shared__ typename Reduce::TempStorage storage;
  const double total = Reduce(storage).Sum(sum.sum_lane(blockIdx.x, threadIdx.x, kFunctorThreads));
  if (threadIdx.x == 0) results[blockIdx.x] += total;
}

template <class Map>
__global__ void run_items(Map map, std::int64_t items, std::int64_t total) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kFunctorThreads + threadIdx.x;
  if (index < total) map.run(index % items, index / items);
}

template <class Sum>
void launch_sum(const Sum& sum, double* results, cudaStream_t stream) {
  const int blocks =
      checked_size<int>(sum.get_result_count(), "the number of sums in one GPU call");
  if (blocks == 0) return;
  add_results<<<blocks, kFunctorThreads, 0, stream>>>(sum, results);
  check_launch("add up an array");
}

template <class Map>
void launch_map(const Map& map, cudaStream_t stream) {
  const std::int64_t total = map.get_item_count() * map.get_group_count();
  const int blocks =
      checked_size<int>(divide_up(total, kFunctorThreads), "the size of one GPU call");
  if (blocks == 0) return;
  run_items<<<blocks, kFunctorThreads, 0, stream>>>(map, map.get_item_count(), total);
  check_launch("transform an array");
}

}  // namespace ethmeasure::cuda
