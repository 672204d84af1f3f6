#include "analysis/eth_measure/spins/tiles.hpp"

#include <gtest/gtest.h>

#include "support/models.hpp"

namespace ethmeasure::test {
namespace {

using namespace spins;

TEST(Tiles, EstimatedNonzeroFractionMatchesSzSectorsAndConstraints) {
  constexpr int kSites = 12;
  const TileShape shape{.low_sites = 3, .min_spanned = 5, .max_spanned = 32};
  const auto make_sector = [](const char* model) {
    return SpinSector(*find_sectors(make_model_spec(model, kSites)).at(0).basis, kSites);
  };
  const SpinSector unfiltered = make_sector("ising");
  for (const char* model : {"xxz", "pxp"}) {
    const SpinSector sector = make_sector(model);
    int filtered_groups = 0;
    for (Mask flips = 0; flips < make_site_mask(kSites); flips += kPatterns) {
      const std::array groups = {MaskGroup{flips, {1, 1, 1, 1}}};
      const auto total_count =
          static_cast<double>(split_into_tiles(groups, unfiltered, shape).size());
      const auto nonzero_count =
          static_cast<double>(split_into_tiles(groups, sector, shape).size());
      ASSERT_DOUBLE_EQ(estimate_cpu_nonzero_fraction(groups[0], sector),
                       nonzero_count / total_count)
          << model << ' ' << flips;
      filtered_groups += nonzero_count < total_count ? 1 : 0;
    }
    EXPECT_GT(filtered_groups, 0) << model;
  }
}

}  // namespace
}  // namespace ethmeasure::test
