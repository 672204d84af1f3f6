#include "analysis/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/observables/deviation.hpp"
#include "analysis/observables/observables.hpp"
#include "analysis/observables/pair_bins.hpp"
#include "models/expanded_terms.hpp"
#include "operators/operator_probe.hpp"

namespace ethmeasure {
namespace {

constexpr std::string_view kGroup = "observables/";
constexpr std::string_view kDiagonal = "/diagonal";

// Rounding errors, relative to the observable's norm. An eigenvector's error exceeds the machine
// epsilon by the ratio of the spectrum's width to a gap.
constexpr double kDeviationNoise = 1e-11;
constexpr double kElementNoise = 1e-14;

std::string get_path(const std::string& name, std::string_view suffix) {
  return std::string(kGroup).append(name).append(suffix);
}

std::vector<std::string> find_observable_names(const StoredRun& run) {
  std::vector<std::string> names;
  for (const auto& [path, dataset] : run.get_record().datasets) {
    if (!path.starts_with(kGroup) || !path.ends_with(kDiagonal)) continue;
    const std::size_t length = path.size() - kDiagonal.size();
    if (length > kGroup.size()) names.push_back(path.substr(kGroup.size(), length - kGroup.size()));
  }
  return names;
}

CompiledOperator compile_observable(const RunSpec& spec, const Observable& observable) {
  return compile_terms(spec, expand_observable_terms(spec, observable), SiteReduction::kAverage);
}

// Returns 0 for an observable that the run's config lacks.
double get_norm_bound(const StoredRun& run, const std::string& name) {
  const RunSpec& spec = run.get_spec();
  const auto observable = std::ranges::find(*spec.observables, name, &Observable::name);
  if (observable == spec.observables->end()) return 0;
  return compile_observable(spec, *observable).get_norm_bound();
}

bool is_constant(const RunSpec& spec, const Observable& observable) {
  const CompiledOperator op = compile_observable(spec, observable);
  const Charges charges = get_resolved_charges(op.get_hilbert_space(), spec.sector);
  return OperatorProbe(op, charges).estimate_variation() == 0;
}

// Returns the advice to take a constant site average on one site, where that would help.
std::string suggest_single_site(const RunSpec& spec, Observable observable) {
  if (spec.sector[Symmetry::kMomentum].mode == QuantumNumber::Mode::kFixed) return "";
  Term& term = observable.terms.front();
  const std::vector<int> sites = get_term_sites(term, make_hilbert_space(spec.chain).lattice);
  term.at = std::vector{sites.front()};
  term.every = 0;
  if (sites.size() < 2 || is_constant(spec, observable)) return "";
  return fmt::format(". It is an average over sites; for one site, write `{0} @ {1}` (at = [{1}])",
                     format_ops(term.ops) + (term.hc ? " + hc" : ""), sites.front());
}

class ObservablesStage final : public Stage {
 public:
  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    const auto by_state = [](const RunSize& size) {
      return static_cast<double>(size.spec.observables->size()) * estimate_column_bytes(size);
    };
    const auto by_bin = [](const RunSize&) { return 8.0 * kFrequencyBins; };
    return {
        {"observables/*/diagonal", by_state, SummaryUse::kMeans},
        {"observables/*/microcanonical", by_state, SummaryUse::kMeans},
        {"observables/*/offdiagonal_variance",
         [](const RunSize& size) { return 8.0 * kFrequencyBins * size.spec.observables->size(); },
         SummaryUse::kCurves},
        {"frequency", by_bin, SummaryUse::kCurves},
        {"frequency_pairs", by_bin}};
  }

  [[nodiscard]] bool is_enabled(const RunSpec& spec) const override {
    return !spec.observables->empty();
  }

  void validate(const RunSpec& spec) const override {
    for (const Observable& observable : *spec.observables) {
      if (OperatorProbe(compile_observable(spec, observable)).is_hermitian()) continue;
      const std::string& origin = observable.terms.front().origin;
      throw InputError(fmt::format(
          "{}{}the observable \"{}\" is not Hermitian: add hc = true to its terms, or their "
          "conjugates",
          origin, origin.empty() ? "" : ": ", observable.name));
    }
  }

  [[nodiscard]] std::vector<std::string> find_warnings(const RunSpec& spec) const override {
    std::vector<std::string> warnings;
    for (const Observable& observable : *spec.observables) {
      if (!is_constant(spec, observable)) continue;
      warnings.push_back(fmt::format(
          "the observable \"{}\" is constant in this sector, so it cannot deviate from its "
          "microcanonical value{}",
          observable.name, suggest_single_site(spec, observable)));
    }
    return warnings;
  }

  [[nodiscard]] StageCost estimate_cost(const RunSize& size) const override {
    return estimate_observables_cost(size.spec, size.choice);
  }

  void compute(const StageInput& input, Record& record) const override {
    const PairBins bins(input.system, input.shells.window);
    std::vector<ObservableStatistics> results =
        compute_observables(input, *input.spec.observables, &bins);
    record.datasets["frequency"] = make_column(bins.frequency);
    record.datasets["frequency_pairs"] = make_column(bins.pairs);
    for (std::size_t index = 0; index < results.size(); ++index) {
      const std::string& name = (*input.spec.observables)[index].name;
      ObservableStatistics& result = results[index];
      record.datasets[get_path(name, kDiagonal)] = make_column(std::move(result.diagonal));
      record.datasets[get_path(name, "/microcanonical")] =
          make_column(std::move(result.microcanonical));
      record.datasets[get_path(name, "/offdiagonal_variance")] =
          make_column(std::move(result.offdiagonal_variance));
    }
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    return {"Deviations from the microcanonical average in the window",
            {{"largest_deviation", "largest"}, {"rms_deviation", "r.m.s."}}};
  }

  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    std::vector<QuantityValue> values;
    for (const std::string& name : find_observable_names(run)) {
      const Deviation deviation =
          compute_deviation(run.get_window_rows(get_path(name, kDiagonal)),
                            run.get_window_rows(get_path(name, "/microcanonical")),
                            run.get_window_rows<std::int64_t>("shell_size"));
      values.push_back({{"largest_deviation", 0, name}, deviation.largest});
      values.push_back({{"rms_deviation", 0, name}, deviation.rms});
    }
    return values;
  }

  [[nodiscard]] double get_noise_floor(const StoredRun& run,
                                       const Quantity& quantity) const override {
    return kDeviationNoise * get_norm_bound(run, quantity.observable);
  }

  [[nodiscard]] std::vector<std::string> get_summary_notes(const StoredRun& run) const override {
    if (find_observable_names(run).empty()) return {};
    return find_warnings(run.get_spec());
  }

  void add_curves(const StoredRun& run, std::vector<Curve>& curves) const override {
    // The matrix elements are not stored, so their variance holds only for the run's own window.
    if (!run.has_own_window()) return;
    for (const std::string& name : find_observable_names(run)) {
      Curve& curve = find_or_add_curve(curves, "offdiagonal_variance", name);
      if (curve.x.empty())
        curve.noise_floor = std::pow(kElementNoise * get_norm_bound(run, name), 2);
      const std::span<const double> frequency = run.get_array("frequency");
      curve.add(frequency,
                run.get_array(get_path(name, "/offdiagonal_variance"), std::ssize(frequency)));
    }
  }
};

}  // namespace

std::unique_ptr<const Stage> make_observables_stage() {
  return std::make_unique<ObservablesStage>();
}

}  // namespace ethmeasure
