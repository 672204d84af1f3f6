#include "analysis/level_statistics/curves.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/level_statistics/random_matrix.hpp"
#include "analysis/level_statistics/unfolding.hpp"
#include "spectrum/gap_ratio.hpp"

namespace ethmeasure {
namespace {

// Equal intervals, the first of which begins at `start`.
struct Bins {
  double start;
  double width;
  int count;
};

constexpr Bins kEnergyBins{0, 0.025, 40};
constexpr Bins kRatioBins{0, 0.05, 20};
constexpr Bins kSpacingBins{0, 0.125, 32};
constexpr double kLengthStep = 0.5;
constexpr int kLengths = 40;

// Four intervals for each doubling of the time.
std::vector<Bins> make_time_bins() {
  std::vector<Bins> octaves;
  for (int power = -8; power < 2; ++power) {
    octaves.push_back({std::ldexp(1, power), std::ldexp(1, power - 2), 4});
  }
  return octaves;
}

// The points of a curve, and the values of the ensembles there.
struct Axis {
  using Function = double (*)(theory::Ensemble, double);

  std::vector<double> x;
  std::vector<Curve::Theory> theory;

  // The function is averaged over each bin, as the data are, at `point_count` points.
  Axis(const std::vector<Bins>& parts, Function function, int point_count = 16) {
    for (const Bins& bins : parts) {
      for (int bin = 0; bin < bins.count; ++bin) {
        x.push_back(bins.start + (bin + 0.5) * bins.width);
        if (function == nullptr) continue;
        Curve::Theory& means = theory.emplace_back();
        for (int point = 0; point < point_count; ++point) {
          const double position = bins.start + (bin + (point + 0.5) / point_count) * bins.width;
          for (std::size_t i = 0; i < means.size(); ++i) {
            means[i] += function(theory::kEnsembles[i], position) / point_count;
          }
        }
      }
    }
  }
};

// A probability density. Values beyond the last bin count in its normalization.
std::vector<double> compute_histogram(const std::vector<double>& values, Bins bins) {
  std::vector<double> density(bins.count, values.empty() ? kNoValue : 0);
  for (const double value : values) {
    const double position = (value - bins.start) / bins.width;
    if (position > bins.count) continue;
    density[std::clamp(static_cast<int>(position), 0, bins.count - 1)] +=
        1 / (bins.width * static_cast<double>(values.size()));
  }
  return density;
}

std::vector<double> scale_energies(const SectorSpectrum& sector, std::span<const double> energies) {
  std::vector<double> scaled;
  if (energies.front() == energies.back()) return scaled;
  for (const double energy : energies) {
    scaled.push_back((energy - sector.energy_min) / sector.get_width());
  }
  return scaled;
}

std::vector<double> compute_spacings(const std::vector<double>& levels) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < levels.size(); ++i) gaps.push_back(levels[i] - levels[i - 1]);
  return gaps;
}

std::vector<double> compute_form_factors(const Unfolded& unfolded) {
  std::vector<double> factors;
  for (const Bins& bins : make_time_bins()) {
    const std::vector<double> octave =
        compute_form_factor(unfolded, bins.start, bins.width, bins.count);
    factors.append_range(octave);
  }
  return factors;
}

}  // namespace

void add_spectral_curves(const SectorSpectrum& sector, std::span<const double> energies,
                         double bulk, std::vector<Curve>& curves) {
  static const Axis energy_axis({kEnergyBins}, nullptr);
  static const Axis ratio_axis({kRatioBins}, theory::get_gap_ratio_density);
  static const Axis spacing_axis({kSpacingBins}, theory::get_spacing_density);
  static const Axis length_axis({{kLengthStep / 2, kLengthStep, kLengths}},
                                theory::get_number_variance, 1);
  static const Axis time_axis(make_time_bins(), theory::get_form_factor);

  const auto add = [&](const char* name, const Axis& axis, const std::vector<double>& values) {
    Curve& curve = find_or_add_curve(curves, name);
    curve.theory = axis.theory;
    curve.add(axis.x, values);
  };
  const IndexRange levels = get_bulk_levels(std::ssize(energies), bulk);
  const Unfolded unfolded = unfold_levels(energies, levels);
  add("density_of_states", energy_axis,
      compute_histogram(scale_energies(sector, energies), kEnergyBins));
  add("gap_ratio", ratio_axis, compute_histogram(compute_gap_ratios(energies, levels), kRatioBins));
  add("spacing", spacing_axis, compute_histogram(compute_spacings(unfolded.levels), kSpacingBins));
  add("number_variance", length_axis, compute_number_variance(unfolded, kLengthStep, kLengths));
  add("form_factor", time_axis, compute_form_factors(unfolded));
}

}  // namespace ethmeasure
