#include "analysis/eth_measure/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/eth_measure/particles/particle_measure.hpp"
#include "analysis/eth_measure/spins/spin_measure.hpp"
#include "basis/sector.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {

std::int64_t choose_workspace_bytes(const Workspace& workspace, std::int64_t available_bytes) {
  if (workspace.min_bytes > static_cast<double>(available_bytes)) {
    throw ResourceError(fmt::format(
        "the measure needs {} besides the eigenvectors, but only {} is available: "
        "raise max-memory, or lower m-max or shell-factor",
        format_bytes(workspace.min_bytes), format_bytes(static_cast<double>(available_bytes))));
  }
  return std::min(available_bytes, static_cast<std::int64_t>(workspace.preferred_bytes));
}

std::unique_ptr<Measure> plan_measure(const Sector& basis, int m_max) {
  if (basis.get_hilbert_space().has_spins()) return spins::plan_spin_measure(basis, m_max);
  return plan_particle_measure(basis, m_max);
}

}  // namespace ethmeasure
