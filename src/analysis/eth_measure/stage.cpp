#include "analysis/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/eth_measure/bounds.hpp"
#include "analysis/eth_measure/measure.hpp"
#include "core/stopwatch.hpp"

namespace ethmeasure {
namespace {

// Only unfinished results have this attribute.
constexpr const char* kSumRuleToleranceAttribute = "piece_sum_rule_tolerance";

double get_sum_rule_tolerance(Precision precision, bool is_whole_run) {
  if (precision == Precision::kSingle) return 1e-3;
  // Steps may come from different eigensolvers, whose vectors differ by rounding error over gap.
  return is_whole_run ? 1e-9 : 1e-5;
}

double compute_sum_rule_error(const Record& record, std::int64_t m_max) {
  double max_error = 0;
  auto row = record.array("deviation_sq").begin();
  for (const std::int64_t shell_size : record.array<std::int64_t>("shell_size")) {
    const double sum = std::accumulate(row, row + m_max, 0.0);
    max_error = std::max(max_error, std::abs(sum - (1 - 1 / static_cast<double>(shell_size))));
    row += m_max;
  }
  return max_error;
}

Bounds compute_stored_bounds(const StoredRun& run) {
  const std::int64_t m_max = run.get_attribute<std::int64_t>("m_max");
  if (m_max < 0 || m_max > kAllBodyCounts)
    run.throw_error("has been altered: m_max is out of range");
  if (m_max == 0) return {};
  return compute_bounds(run.get_window_rows("deviation_sq", m_max), static_cast<int>(m_max),
                        run.get_window_rows<std::int64_t>("shell_size"),
                        run.get_number("space_dimension"));
}

class EthMeasureStage final : public Stage {
 public:
  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"deviation_sq",
             [](const RunSize& size) { return get_m_max(size.spec) * estimate_column_bytes(size); },
             SummaryUse::kMeans, MergeRule::kSum},
            {"lambda2", [](const RunSize& size) { return 8.0 * get_m_max(size.spec); }},
            {"lambda1_upper", [](const RunSize& size) { return 8.0 * get_m_max(size.spec); }},
            {"sum_rule_error"},
            {.name = "seconds_measure", .merge = MergeRule::kSum}};
  }

  [[nodiscard]] std::optional<std::int64_t> get_plan_key(const RunSpec& spec) const override {
    const int m_max = get_m_max(spec);
    return m_max > 0 ? std::optional<std::int64_t>(m_max) : std::nullopt;
  }
  [[nodiscard]] std::shared_ptr<const WorkPlan> make_plan(const RunSpec& spec,
                                                          const Sector& basis) const override {
    return plan_measure(basis, get_m_max(spec));
  }

  void compute(const StageInput& input, Record& record) const override {
    const Stopwatch stopwatch;
    const int m_max = get_m_max(input.spec);
    std::vector<double> deviation_sq(input.shells.measured.size() * m_max);
    if (const WorkStep* const step = input.step) {
      const auto& measure = static_cast<const Measure&>(step->plan);
      if (step->shells.measured.size() > 0) {
        const std::int64_t first_row = step->shells.measured.first - input.shells.measured.first;
        std::ranges::copy(measure.evaluate(step->units, {.vectors = input.system.vectors,
                                                         .shells = step->shells,
                                                         .kernels = input.kernels,
                                                         .precision = input.spec.precision,
                                                         .workspace_bytes = step->workspace_bytes,
                                                         .progress = input.progress}),
                          deviation_sq.begin() + first_row * m_max);
      }
      if (m_max == input.basis.get_hilbert_space().get_max_bodies() && measure.checks_sum_rule()) {
        record.attributes[kSumRuleToleranceAttribute] =
            get_sum_rule_tolerance(input.spec.precision, step->is_whole_run);
      }
    }
    record.datasets["deviation_sq"] = {{input.shells.measured.size(), m_max},
                                       std::move(deviation_sq)};
    record.attributes["seconds_measure"] = stopwatch.get_seconds();
  }

  [[nodiscard]] std::optional<std::string> finalize(Record& record) const override {
    Dataset& deviation_sq = record.datasets.at("deviation_sq");
    for (double& value : std::get<std::vector<double>>(deviation_sq.values)) {
      if (!std::isfinite(value)) return "the measure is not a finite number";
      value = std::max(value, 0.0);  // rounding, where symmetry makes a w_m vanish
    }
    if (const auto tolerance = record.attributes.extract(kSumRuleToleranceAttribute)) {
      const double error = compute_sum_rule_error(record, deviation_sq.shape.at(1));
      if (error > std::get<double>(tolerance.mapped())) {
        return fmt::format("the w_m violate their sum rule by {:.2g}", error);
      }
      record.attributes["sum_rule_error"] = error;
    }
    Bounds bounds = compute_stored_bounds(StoredRun(record));
    record.datasets["lambda2"] = make_column(std::move(bounds.lambda2));
    record.datasets["lambda1_upper"] = make_column(std::move(bounds.lambda1_upper));
    return {};
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    return {"Bounds Λ₂ ≤ Λ₁ ≤ √D Λ₂ for operators of up to m bodies",
            {{"lambda2", "Λ₂"}, {"lambda1_upper", "√D Λ₂"}}};
  }

  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    const Bounds bounds = compute_stored_bounds(run);
    std::vector<QuantityValue> values;
    for (int m = 1; m <= std::ssize(bounds.lambda2); ++m) {
      values.push_back({{"lambda2", m}, bounds.lambda2[m - 1]});
      values.push_back({{"lambda1_upper", m}, bounds.lambda1_upper[m - 1]});
    }
    return values;
  }

  // The bounds apply to operators of norm 1, so these cutoffs are relative.
  [[nodiscard]] double get_noise_floor(const StoredRun& run,
                                       const Quantity& quantity) const override {
    const double floor = run.get_attribute<std::string>("precision") == "single" ? 1e-5 : 1e-11;
    return quantity.name == "lambda2" ? floor / std::sqrt(run.get_number("space_dimension"))
                                      : floor;
  }
};

}  // namespace

std::unique_ptr<const Stage> make_eth_measure_stage() {
  return std::make_unique<EthMeasureStage>();
}

}  // namespace ethmeasure
