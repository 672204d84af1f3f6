#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What large spectra of the standard ensembles give, in units of the mean level spacing.
namespace ethmeasure::theory {

enum class Ensemble : std::uint8_t { kPoisson, kGoe, kGue };

inline constexpr std::array kEnsembles = {Ensemble::kPoisson, Ensemble::kGoe, Ensemble::kGue};

std::string_view get_name(Ensemble ensemble);
double get_mean_gap_ratio(Ensemble ensemble);

// For GOE and GUE these two are Wigner-like surmises, good to a few per cent.
double get_gap_ratio_density(Ensemble ensemble, double ratio);
double get_spacing_density(Ensemble ensemble, double spacing);

double get_number_variance(Ensemble ensemble, double length);
// The connected part, with `time` in units of the Heisenberg time.
double get_form_factor(Ensemble ensemble, double time);

}  // namespace ethmeasure::theory
