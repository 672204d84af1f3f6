#include "analysis/stage.hpp"

// The factory of each stage, which its directory defines, in the order of get_stages().
#define ETHMEASURE_FOR_EACH_STAGE(APPLY) \
  APPLY(make_level_statistics_stage)     \
  APPLY(make_eth_measure_stage)          \
  APPLY(make_lambda1_stage)              \
  APPLY(make_participation_stage)        \
  APPLY(make_observables_stage)          \
  APPLY(make_entropy_stage)              \
  APPLY(make_eigenvectors_stage)

namespace ethmeasure {

#define ETHMEASURE_DECLARE_STAGE(factory) std::unique_ptr<const Stage> factory();
ETHMEASURE_FOR_EACH_STAGE(ETHMEASURE_DECLARE_STAGE)

std::vector<std::unique_ptr<const Stage>>& get_stages() {
  static auto stages = [] {
    std::vector<std::unique_ptr<const Stage>> list;
#define ETHMEASURE_ADD_STAGE(factory) list.push_back(factory());
    ETHMEASURE_FOR_EACH_STAGE(ETHMEASURE_ADD_STAGE)
    return list;
  }();
  return stages;
}

}  // namespace ethmeasure
