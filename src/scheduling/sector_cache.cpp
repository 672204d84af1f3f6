#include "scheduling/sector_cache.hpp"

#include <algorithm>

namespace ethmeasure {
namespace {

// The newest sector is kept whatever its size.
constexpr std::size_t kMaxSectors = 64;
constexpr double kMaxProductStates = 1 << 20;

// Returns the enabled stages that divide their work, without their plans.
std::vector<SplitStage> find_split_stages(const RunSpec& spec) {
  std::vector<SplitStage> stages;
  for (const auto& stage : get_stages()) {
    if (!stage->is_enabled(spec)) continue;
    if (const auto key = stage->get_plan_key(spec)) stages.push_back({stage.get(), *key});
  }
  return stages;
}

}  // namespace

SectorContext::SectorContext(std::shared_ptr<const Sector> sector, const RunSpec& spec)
    : basis(std::move(sector)), split_stages(find_split_stages(spec)) {
  for (SplitStage& split : split_stages) {
    split.plan = split.stage->make_plan(spec, *basis);
    split.units.first = std::ssize(unit_costs);
    unit_costs.append_range(split.plan->get_unit_costs());
    split.units.last = std::ssize(unit_costs);
  }
}

std::shared_ptr<const SectorContext> SectorCache::get_context(const SectorChoice& choice,
                                                              const RunSpec& spec) {
  const std::vector<SplitStage> stages = find_split_stages(spec);
  const auto get_key = [](const SplitStage& split) {
    return std::pair(split.stage, split.plan_key);
  };
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Sector> basis = choice.basis;
  for (const auto& context : contexts_) {
    if (context->basis->get_spec() != choice.spec) continue;
    if (std::ranges::equal(context->split_stages, stages, {}, get_key, get_key)) return context;
    basis = context->basis;
  }
  double state_count = ProductSpace(choice.spec.hilbert_space, choice.spec.charges).get_count();
  const auto first_evicted = std::ranges::find_if(contexts_, [&](const auto& context) {
    return (state_count += context->basis->get_product_space().get_count()) > kMaxProductStates;
  });
  contexts_.resize(std::min<std::size_t>(first_evicted - contexts_.begin(), kMaxSectors - 1));
  if (!basis) basis = std::make_shared<Sector>(choice.spec);
  return contexts_.emplace_front(std::make_shared<SectorContext>(std::move(basis), spec));
}

}  // namespace ethmeasure
