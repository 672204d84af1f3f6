#pragma once

#include <optional>

#include "basis/sector.hpp"

namespace ethmeasure {

// A symmetry whose square is a scalar within a sector, which it therefore splits in two.
struct Involution {
  SymmetryOperation operation;
  Sector::Action action;
  Phase plus_eigenvalue;  // the eigenvalue that is labelled +1
};

// Returns nothing unless the operation maps the sector onto itself, and its square is a scalar.
std::optional<Involution> find_involution(const Sector& sector, const SymmetryOperation& operation);

// Whether the action multiplies every state by one phase.
bool is_scalar(const Sector::Action& action);

}  // namespace ethmeasure
