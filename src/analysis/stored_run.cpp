#include "analysis/stored_run.hpp"

#include <algorithm>
#include <cmath>

namespace ethmeasure {

double read_rounding_error(const Record& record) {
  if (const auto stored = record.attributes.find("rounding_error");
      stored != record.attributes.end() && std::holds_alternative<double>(stored->second)) {
    return std::get<double>(stored->second);
  }
  const std::vector<double>& energies = record.array("energy");
  return std::max(1e-10 * (energies.back() - energies.front()),
                  1e-13 * std::max(-energies.front(), energies.back()));
}

StoredRun::StoredRun(const Record& record, std::string label, std::function<RunSpec()> read_spec,
                     bool own_window)
    : record_(record),
      label_(std::move(label)),
      read_spec_(std::move(read_spec)),
      own_window_(own_window),
      energies_(std::from_range, get_array("energy")) {
  if (energies_.empty() || !std::ranges::is_sorted(energies_) ||
      !std::ranges::all_of(energies_, [](double energy) { return std::isfinite(energy); })) {
    throw_error("has been altered: its energies are not finite and ascending");
  }
  spectrum_ = describe_spectrum(energies_, read_rounding_error(record));

  ShellSettings settings{.window_width = get_attribute<double>("window_width")};
  const auto center = record.attributes.find("window_center");
  if (center == record.attributes.end() || center->second != Attribute("mean")) {
    settings.window_center = get_attribute<double>("window_center");
  }
  window_ = find_window(spectrum_, energies_, settings).states;
  if (!record.attributes.contains("rounding_error")) {
    equalize_levels(energies_, spectrum_.rounding_error);
  }

  const std::span<const std::int64_t> states = get_array<std::int64_t>("state");
  if (!states.empty()) measured_ = {states.front(), states.front() + std::ssize(states)};
  if (window_.size() > 0 && (window_.first < measured_.first || window_.last > measured_.last)) {
    throw_error(
        "measured only the eigenstates in its own window (states = window), and this window holds "
        "others: choose one within it, or run with states = all");
  }
}

const RunSpec& StoredRun::get_spec() const {
  if (!spec_) spec_ = read_spec_();
  return *spec_;
}

std::int64_t StoredRun::get_min_shell_size() const {
  return window_.size() == 0 ? 0 : std::ranges::min(get_window_rows<std::int64_t>("shell_size"));
}

double StoredRun::get_number(const std::string& name) const {
  const auto found = record_.attributes.find(name);
  if (found != record_.attributes.end() && std::holds_alternative<std::int64_t>(found->second)) {
    return static_cast<double>(std::get<std::int64_t>(found->second));
  }
  return get_attribute<double>(name);
}

void StoredRun::throw_error(const std::string& problem) const {
  throw InputError(label_ + ' ' + problem);
}

}  // namespace ethmeasure
