#include "spectrum/blocks/block_selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

constexpr const char* kName = "block";

Attribute parse_block(const SettingValue& value) {
  for (const char* word : {"auto", "all", "none"}) {
    if (value.matches(word)) return word;
  }
  if (value.text.find_first_of("0123456789") == std::string::npos) {
    value.throw_error("is not a block: use a whole number from 0, auto, all or none");
  }
  return value.parse_integer(0, std::numeric_limits<std::int32_t>::max());
}

}  // namespace

Setting make_block_setting() {
  return make_option_setting(
      {kName, Setting::Kind::kInteger, "BLOCK",
       "Invariant block of the sector, by falling dimension: 0, 1, ..., all or none [auto]"},
      "auto", parse_block);
}

BlockSelection get_block_selection(const RunSpec& spec) {
  using enum BlockSelection::Mode;
  Attribute value = "auto";
  if (const auto option = spec.options.find(kName); option != spec.options.end()) {
    const auto* text = std::get_if<std::string>(&option->second);
    value = text != nullptr ? parse_block({kName, *text}) : option->second;
  }
  if (value == Attribute("none")) return {kNone};
  if (const auto* index = std::get_if<std::int64_t>(&value)) return {kOne, *index};
  const bool has_all = std::ranges::contains(spec.sector.numbers, QuantumNumber::all());
  return {has_all || value == Attribute("all") ? kAll : kOne};
}

BlockSelection get_block_selection(const RunSpec& spec, const SectorChoice& choice) {
  const BlockSelection selection = get_block_selection(spec);
  if (!selection.searches() || choice.unresolved.empty()) return selection;
  if (selection.index > 0) {
    throw InputError(
        fmt::format("block = {} does not exist: a sector with an unresolved symmetry ({}) is not "
                    "split. Resolve it, or leave out block",
                    selection.index, fmt::join(choice.unresolved, ", ")),
        kName);
  }
  return {BlockSelection::Mode::kUnresolved};
}

RunSpec select_block(RunSpec spec, std::optional<std::int64_t> index) {
  const bool searches = get_block_selection(spec).searches();
  spec.options.erase(kName);
  if (!searches) spec.options[kName] = "none";
  if (searches && index) spec.options[kName] = *index;
  return spec;
}

}  // namespace ethmeasure
