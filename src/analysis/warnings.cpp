#include "analysis/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/expanded_terms.hpp"
#include "spectrum/blocks/block_solver.hpp"
#include "spectrum/gap_ratio.hpp"
#include "spectrum/residual.hpp"

namespace ethmeasure {
namespace {

std::optional<std::string> check_window(const StoredRun& run) {
  if (run.get_window().size() > 0) return {};
  return "the window holds no eigenstate: raise window-width, or L";
}

std::optional<std::string> check_shells(const StoredRun& run) {
  const std::int64_t size = run.get_min_shell_size();
  if (size == 0 || size >= kMinShellSize) return {};
  return fmt::format(
      "shells in the window hold fewer than {} states (the smallest {}), a poor microcanonical "
      "average{}: raise shell-factor, or L",
      kMinShellSize, size, size == 1 ? ", and one state alone gives w_m = 0" : "");
}

std::optional<std::string> check_degeneracy(const StoredRun& run) {
  const std::int64_t count = count_degenerate_states(run.get_energies());
  if (count == 0) return {};
  return fmt::format(
      "{} of {} eigenstates are degenerate, so their results depend on the basis chosen within "
      "each level",
      count, run.get_spectrum().dimension);
}

std::optional<std::string> check_symmetries(const StoredRun& run) {
  return check_unresolved_symmetries(run.get_attribute<std::string>("unresolved_symmetries"));
}

std::optional<std::string> check_weak_symmetry(const StoredRun& run) {
  if (!run.get_record().attributes.contains("weak_symmetry")) return {};
  return fmt::format(
      "a symmetry is broken only weakly, by about {:.0e} of the Hamiltonian. Its sectors barely "
      "mix, which makes a chaotic chain look integrable: restore the symmetry exactly, or break it "
      "more strongly",
      run.get_attribute<double>("weak_symmetry"));
}

std::optional<std::string> check_block_test(const StoredRun& run) {
  if (!run.get_record().attributes.contains("block_test")) {
    return "it was stored without the test for hidden blocks, so it may mix sectors: delete it "
           "from the file, and compute it again";
  }
  const auto outcome = run.get_attribute<std::string>("block_test");
  if (outcome.starts_with(kInconclusivePrefix)) {
    return "it may mix sectors, since the test for hidden blocks is " + outcome;
  }
  if (outcome != kBlocksNotRequested) return {};
  return "with block = none it is not tested for hidden blocks, so it may mix sectors";
}

// A run that stores its rounding error has passed this check, with the norm of its matrix.
std::optional<std::string> check_stored_residual(const StoredRun& run) {
  if (run.get_record().attributes.contains("rounding_error")) return {};
  const double residual = run.get_attribute<double>("residual");
  const SectorSpectrum& spectrum = run.get_spectrum();
  const auto get_limit = [&](double min_scale) {
    const double scale = std::max({-spectrum.energy_min, spectrum.energy_max, min_scale});
    return get_residual_limit(scale, estimate_rounding_error(scale, spectrum.dimension));
  };
  if (residual <= get_limit(0)) return {};
  const RunSpec& spec = run.get_spec();
  const double limit = get_limit(compile_terms(spec, expand_hamiltonian_terms(spec)).get_scale());
  if (residual <= limit) return {};
  return fmt::format(
      "its stored eigenvectors are inaccurate: their residual is {:.2g}, above the limit of "
      "{:.2g}. Delete the run from the file, and compute it again",
      residual, limit);
}

std::optional<std::string> check_lambda1(const StoredRun& run) {
  if (!run.get_record().attributes.contains("lambda1_converged") || !run.has_own_window() ||
      run.get_attribute<bool>("lambda1_converged"))
    return {};
  return "the iteration for Λ₁ stalled: the stored bounds hold, but are further apart than "
         "lambda1-tolerance";
}

}  // namespace

const std::array<WarningKind, kWarningCount> kWarningKinds = {{
    {"empty_window", "empty window", check_window},
    {"small_shells", "small shells", check_shells},
    {"degenerate", "degenerate levels", check_degeneracy},
    {"unresolved", "unresolved symmetry", check_symmetries},
    {"weak_symmetry", "weak symmetry", check_weak_symmetry},
    {"untested", "not tested for blocks", check_block_test},
    {"inaccurate", "inaccurate vectors", check_stored_residual},
    {"stalled", "stalled Λ₁", check_lambda1},
}};

std::optional<std::string> check_unresolved_symmetries(const std::string& names) {
  if (names.empty()) return {};
  return fmt::format(
      "symmetry left unresolved: {}. Its sectors are mixed, which makes a chaotic chain look "
      "integrable",
      names);
}

}  // namespace ethmeasure
