#pragma once

#include <cstdint>
#include <vector>

#include "config/job.hpp"

namespace ethmeasure {

// What one shard of a job takes, roughly and with no margin.
struct ShardEstimate {
  std::int64_t runs = 0;  // whole ones, and parts of split ones
  double seconds = 0;
  double host_bytes = 0;
  double device_bytes = 0;  // zero without job.gpu
  double result_bytes = 0;  // what it adds to the output
};

// Validates the whole job, as run_job does, and estimates each of `shards` shards on `threads`
// cores. It is meant for a login node: it needs no GPU, and does not compare the estimates with
// this machine's memory. Throws InputError, or ResourceError if a run exceeds max-memory or its
// sector cannot even be built here.
std::vector<ShardEstimate> estimate_shards(const Job& job, int shards, int threads);

}  // namespace ethmeasure
