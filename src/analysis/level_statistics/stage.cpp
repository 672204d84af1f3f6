#include "analysis/stage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/level_statistics/curves.hpp"
#include "analysis/level_statistics/random_matrix.hpp"
#include "spectrum/gap_ratio.hpp"

namespace ethmeasure {
namespace {

std::vector<QuantityValue> compute_mean_ratios(std::span<const double> energies, double bulk,
                                               IndexRange window) {
  return {{{"mean_gap_ratio"},
           compute_mean_gap_ratio(energies, get_bulk_levels(std::ssize(energies), bulk))},
          {{"window_gap_ratio"}, compute_mean_gap_ratio(energies, window)}};
}

class LevelStatisticsStage final : public Stage {
 public:
  [[nodiscard]] std::vector<Setting> get_settings() const override {
    return {make_positive_setting("bulk", 1,
                                  "The central fraction of the levels that level statistics use",
                                  [](auto& spec) -> auto& { return spec.bulk; })};
  }

  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"mean_gap_ratio"},
            {"window_gap_ratio"},
            {"degenerate_levels"},
            {"multiplicity", estimate_column_bytes}};
  }

  [[nodiscard]] bool needs_vectors() const override { return false; }

  void compute(const StageInput& input, Record& record) const override {
    const std::vector<double>& energies = input.system.energies;
    for (const auto& [quantity, value] :
         compute_mean_ratios(energies, input.spec.bulk, input.shells.window.states)) {
      record.attributes[quantity.name] = value;
    }
    record.attributes["degenerate_levels"] = count_degenerate_states(energies);
    const std::vector<std::int64_t> multiplicity = compute_multiplicities(energies);
    record.datasets["multiplicity"] =
        make_column(std::vector(multiplicity.begin() + input.shells.measured.first,
                                multiplicity.begin() + input.shells.measured.last));
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    std::vector<std::string> expected;
    expected.reserve(theory::kEnsembles.size());
    for (const theory::Ensemble ensemble : theory::kEnsembles) {
      expected.push_back(fmt::format("{} {:.4f}", theory::get_name(ensemble),
                                     theory::get_mean_gap_ratio(ensemble)));
    }
    return {fmt::format("Mean gap ratio ({})", fmt::join(expected, ", ")),
            {{"mean_gap_ratio", "in the bulk"}, {"window_gap_ratio", "in the window"}}};
  }

  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    return compute_mean_ratios(run.get_energies(), run.get_attribute<double>("bulk"),
                               run.get_window());
  }

  void add_curves(const StoredRun& run, std::vector<Curve>& curves) const override {
    add_spectral_curves(run.get_spectrum(), run.get_energies(), run.get_attribute<double>("bulk"),
                        curves);
  }
};

}  // namespace

std::unique_ptr<const Stage> make_level_statistics_stage() {
  return std::make_unique<LevelStatisticsStage>();
}

}  // namespace ethmeasure
