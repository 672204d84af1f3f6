#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ethmeasure::bench {

enum class Figure : std::uint8_t {
  kMeasureSeconds,
  kProcessSeconds,
  kFlopsPerEntry,      // the measure's time for an entry, in DGEMM flops
  kOverZgemm,          // the measure's time over ZGEMM's for 4.5e11 flops
  kOverhead,           // the process's time beyond diagonalizing and measuring, over those two
  kOverDiagonalizing,  // all stages of a run over its diagonalization
  kShardedOverWhole,   // the measure's time in 16 shards over that in one
  kDoubleOverSingle,   // the measure's time
  kScalingOverDgemm,   // the measure's speed-up on all cores over DGEMM's
  kGrowthWithRuns,     // the process's time for each of 20,000 samples over that for each of 2,000
  kOverUntested,       // the process's time over that with `block` = none: the best of three each
  kDiagonalizations,   // the process's time over that of one real dense matrix of dimension 1024
};

struct Case {
  std::string name;  // starts with the device; ends in "/long" if it takes more than 10 s
  std::string arguments;
  Figure figure;
  double goal;  // 0 for none
};

const std::vector<Case>& get_cases();

}  // namespace ethmeasure::bench
