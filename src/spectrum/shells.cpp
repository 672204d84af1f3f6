#include "spectrum/shells.hpp"

#include <algorithm>

namespace ethmeasure {
namespace {

IndexRange find_states(std::span<const double> energies, double min, double max, double tolerance) {
  return {std::ranges::lower_bound(energies, min - tolerance) - energies.begin(),
          std::ranges::upper_bound(energies, max + tolerance) - energies.begin()};
}

}  // namespace

Window find_window(const SectorSpectrum& sector, std::span<const double> energies,
                   const ShellSettings& settings) {
  const double center = settings.window_center
                            ? sector.energy_min + *settings.window_center * sector.get_width()
                            : sector.energy_mean;
  const double min = center - settings.window_width * sector.get_width() / 2;
  const double max = center + settings.window_width * sector.get_width() / 2;
  return {min, max, find_states(energies, min, max, sector.rounding_error)};
}

Shells find_shells(const Eigensystem& system, int site_count, const ShellSettings& settings) {
  const std::vector<double>& energies = system.energies;
  Shells shells;
  shells.half_width = settings.shell_factor * system.sector.get_width() / site_count;
  shells.window = find_window(system.sector, energies, settings);
  shells.measured = settings.states == StateSelection::kWindow
                        ? shells.window.states
                        : IndexRange{0, std::ssize(energies)};
  shells.members.reserve(shells.measured.size());
  for (std::int64_t state = shells.measured.first; state < shells.measured.last; ++state) {
    shells.members.push_back(find_states(energies, energies[state] - shells.half_width,
                                         energies[state] + shells.half_width,
                                         system.sector.rounding_error));
  }
  return shells;
}

Shells select_shells(const Shells& shells, IndexRange states) {
  const auto members = shells.members.begin() + (states.first - shells.measured.first);
  return {shells.half_width, shells.window, states, {members, members + states.size()}};
}

std::int64_t get_max_shell_size(const Shells& shells) {
  std::int64_t max_size = 0;
  for (const IndexRange& shell : shells.members) max_size = std::max(max_size, shell.size());
  return max_size;
}

}  // namespace ethmeasure
