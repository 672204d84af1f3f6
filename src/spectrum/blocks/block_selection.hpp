#pragma once

#include <cstdint>
#include <optional>

#include "core/setting.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure {

// The meaning of the setting `block` for one sector.
struct BlockSelection {
  enum class Mode : std::uint8_t {
    kOne,
    kAll,
    kNone,       // as requested
    kUnresolved  // a symmetry is left unresolved, so the sector stays whole
  };
  Mode mode = Mode::kOne;
  std::int64_t index = 0;  // with kOne

  [[nodiscard]] bool searches() const { return mode == Mode::kOne || mode == Mode::kAll; }
};

Setting make_block_setting();

// Returns what the settings request, before the sector is known.
BlockSelection get_block_selection(const RunSpec& spec);
// Throws InputError if a block beyond the first is requested in a sector that stays whole.
BlockSelection get_block_selection(const RunSpec& spec, const SectorChoice& choice);

// Returns the settings of the run that is one block of the sector: with `block` = `index`, or with
// its default for nothing. `block` = "none" stays.
RunSpec select_block(RunSpec spec, std::optional<std::int64_t> index);

}  // namespace ethmeasure
