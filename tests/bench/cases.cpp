#include "bench/cases.hpp"

namespace ethmeasure::bench {

const std::vector<Case>& get_cases() {
  using enum Figure;
  const std::string fermions = "--model fermion-tv ";
  const std::string bosons = "--model bose-hubbard ";
  const std::string observables =
      "--L 16 --m-max 0 --observable x=X0 --observable y=Y0 --observable z=Z0 "
      "--observable 'xx=X0 X1' --observable 'yy=Y0 Y1' --observable 'zz=Z0 Z1' "
      "--observable 'xz=X0 Z1' --observable 'xy=X0 Y1' --observable 'zz2=Z0 Z2' "
      "--observable 'zxz=Z0 X1 Z2'";
  const std::string tiny_sweep = fermions + "--L 12 --m-max 0 --param V=0.1:2.1:0.002";
  static const std::vector<Case> all = {
      {"gpu/spin/L11/process", "--L 11", kProcessSeconds, 1.5},
      {"gpu/spin/L13", "--L 13", kMeasureSeconds, 0.03},
      {"gpu/spin/L14", "--L 14", kMeasureSeconds, 0.0755},
      {"gpu/spin/L16", "--L 16", kMeasureSeconds, 3.7},
      {"gpu/spin/L16/m3", "--L 16 --m-max 3", kMeasureSeconds, 0.06},
      {"gpu/spin/L16/single", "--L 16", kDoubleOverSingle, 1.6},
      {"gpu/spin/L16/shards/long", "--L 16", kShardedOverWhole, 1.25},
      {"gpu/spin/L18/m6/long", "--L 18 --m-max 6", kMeasureSeconds, 30},
      {"gpu/spin/L18/long", "--L 18", kMeasureSeconds, 240},
      {"gpu/ising/L16/single", "--model ising --L 16", kDoubleOverSingle, 1.6},
      {"gpu/ising/L18/long", "--model ising --L 18", kMeasureSeconds, 60},
      {"gpu/ising/L20/m3/long", "--model ising --L 20 --m-max 3", kProcessSeconds, 0},
      {"gpu/fermions/L14", fermions + "--L 14", kMeasureSeconds, 0.1},
      {"gpu/fermions/L18/m3", fermions + "--L 18 --m-max 3", kMeasureSeconds, 0.3},
      {"gpu/fermions/L18", fermions + "--L 18", kMeasureSeconds, 8},
      {"gpu/fermions/L22/m3/long", fermions + "--L 22 --m-max 3", kMeasureSeconds, 30},
      {"gpu/bosons/L7", bosons + "--L 7", kMeasureSeconds, 0.05},
      {"gpu/bosons/L10", bosons + "--L 10", kMeasureSeconds, 30},
      {"gpu/bosons/L11/m3", bosons + "--L 11 --m-max 3", kMeasureSeconds, 5},
      {"gpu/bosons/L11/m6/long", bosons + "--L 11 --m-max 6", kMeasureSeconds, 30},
      {"gpu/sweep/1000", "--L 10 --sample 0:999", kProcessSeconds, 5},
      {"gpu/observables", observables, kOverDiagonalizing, 3},
      {"gpu/blocks/sweep", tiny_sweep, kOverUntested, 1.1},
      {"gpu/blocks/L18/long", "--L 18 --m-max 0", kOverUntested, 1.1},
      {"gpu/lambda1/exact/L12/long", "--model ising --L 12 --lambda1 exact", kProcessSeconds, 60},
      {"gpu/lambda1/exact/L14/m3/long", "--model ising --L 14 --m-max 3 --lambda1 exact",
       kProcessSeconds, 600},
      {"gpu/lambda1/bounds/L16/long", "--L 16 --lambda1 bounds", kProcessSeconds, 60},
      {"gpu/lambda1/bounds/ising/L18/m4/long", "--model ising --L 18 --m-max 4 --lambda1 bounds",
       kProcessSeconds, 120},
      {"gpu/lambda1/bounds/fermions/L18/m3/long", fermions + "--L 18 --m-max 3 --lambda1 bounds",
       kProcessSeconds, 120},
      {"cpu/spin/L13", "--L 13", kFlopsPerEntry, 120},
      {"cpu/spin/L14", "--L 14", kFlopsPerEntry, 80},
      {"cpu/spin/L14/single", "--L 14", kDoubleOverSingle, 1.6},
      {"cpu/spin/L14/scaling/long", "--L 14", kScalingOverDgemm, 0.7},
      {"cpu/ising/L14/single", "--model ising --L 14", kDoubleOverSingle, 1.6},
      {"cpu/fermions/L18/m3", fermions + "--L 18 --m-max 3", kOverZgemm, 4},
      {"cpu/sweep/1000", "--L 10 --sample 0:999 --threads 1", kOverhead, 0.2},
      {"cpu/sweep/20000/long", "--L 7", kGrowthWithRuns, 1.2},
      {"cpu/observables/long", observables, kOverDiagonalizing, 3},
      {"cpu/blocks/sweep", tiny_sweep, kOverUntested, 1.1},
      {"cpu/blocks/localized", "--model xxz --L 10 --param W=5 --sample 0:199 --m-max 0",
       kOverUntested, 1.1},
      {"cpu/blocks/L16/long", "--model ising --L 16 --m-max 0", kOverUntested, 1.1},
      {"cpu/lambda1/exact/L10/long", "--model ising --L 10 --lambda1 exact", kDiagonalizations,
       200},
  };
  return all;
}

}  // namespace ethmeasure::bench
