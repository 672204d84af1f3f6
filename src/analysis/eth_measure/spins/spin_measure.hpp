#pragma once

#include <memory>

#include "analysis/eth_measure/measure.hpp"

namespace ethmeasure::spins {

// Plans the measure for spins. See plan_measure() for the arguments and errors.
std::unique_ptr<Measure> plan_spin_measure(const Sector& basis, int m_max);

}  // namespace ethmeasure::spins
