#include "analysis/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "analysis/lambda1/run_solver.hpp"
#include "core/hash.hpp"
#include "core/stopwatch.hpp"

namespace ethmeasure {
namespace lambda1 {
namespace {

// Only unfinished results have these datasets: the upper bounds by m, and witnesses whose names go
// on with "m state lower_bound".
constexpr const char* kUpperBounds = "lambda1_step_upper";
constexpr std::string_view kWitnessPrefix = "lambda1_step_witness ";

// The best lower bound at one m.
struct Witness {
  double lower = 0;
  std::int64_t state = -1;
  std::string text = format_witness({});
};

// Removes the steps' witnesses from the record. An operator of fewer bodies also serves a larger m.
std::vector<Witness> extract_best_witnesses(Record& record, std::size_t m_max) {
  std::vector<Witness> best(m_max);
  std::erase_if(record.datasets, [&](const auto& dataset) {
    if (!dataset.first.starts_with(kWitnessPrefix)) return false;
    std::size_t m = 0;
    Witness witness{.text = std::get<std::string>(dataset.second.values)};
    std::istringstream(dataset.first.substr(kWitnessPrefix.size())) >> m >> witness.state >>
        witness.lower;
    if (witness.lower > best.at(m - 1).lower) best[m - 1] = std::move(witness);
    return true;
  });
  for (std::size_t index = 1; index < m_max; ++index) {
    if (best[index - 1].lower > best[index].lower) best[index] = best[index - 1];
  }
  return best;
}

double estimate_witness_bytes(const RunSize& size) {
  const SectorSpec& sector = size.choice.spec;
  const HilbertSpace& space = sector.hilbert_space;
  double bytes = 0;
  for (int m = 1; m <= get_m_max(size.spec); ++m) {
    const double terms = count_operators(space, m) * get_unit_cell(sector) / size.spec.chain.sites;
    bytes += std::min<double>(terms, TermCollector::kMaxTermCount) * (80 + 8 * m);
  }
  return bytes;
}

class Lambda1Stage final : public Stage {
 public:
  [[nodiscard]] std::vector<Setting> get_settings() const override { return make_settings(); }

  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"lambda1", [](const RunSize& size) { return 16.0 * get_m_max(size.spec); },
             SummaryUse::kMeans},
            {"lambda1_state", [](const RunSize& size) { return 8.0 * get_m_max(size.spec); }},
            {"witness/*", estimate_witness_bytes},
            {.name = "lambda1_converged", .summary = SummaryUse::kMeans},
            {.name = "seconds_lambda1", .merge = MergeRule::kSum},
            {.name = kUpperBounds, .merge = MergeRule::kMax}};
  }

  [[nodiscard]] bool is_enabled(const RunSpec& spec) const override {
    return get_mode(spec) != Mode::kNone;
  }

  void validate(const RunSpec& spec) const override {
    if (get_m_max(spec) > 0) return;
    throw InputError("lambda1 needs operators of at least one body, and m-max is 0 here",
                     "lambda1");
  }

  [[nodiscard]] std::optional<std::string> reduce_memory(RunSpec& spec) const override {
    if (get_mode(spec) != Mode::kExact) return {};
    spec.options["lambda1"] = std::string("bounds");
    return "lambda1 = bounds";
  }

  [[nodiscard]] std::optional<std::int64_t> get_plan_key(const RunSpec& spec) const override {
    return std::bit_cast<std::int64_t>(hash_text(
        fmt::format("{} {} {} {} {} {}", std::to_underlying(get_mode(spec)), get_tolerance(spec),
                    get_m_max(spec), spec.shells.window_width,
                    std::to_underlying(spec.shells.states), std::to_underlying(spec.precision))));
  }
  [[nodiscard]] std::shared_ptr<const WorkPlan> make_plan(const RunSpec& spec,
                                                          const Sector& basis) const override {
    return std::make_shared<Plan>(spec, basis);
  }

  void compute(const StageInput& input, Record& record) const override {
    const Stopwatch stopwatch;
    const WorkStep& step = *input.step;
    if (!step.cache.has_value()) step.cache = std::make_shared<RunSolver>(input);
    RunSolver& solver = *std::any_cast<std::shared_ptr<RunSolver>&>(step.cache);
    const std::int64_t subset_count = static_cast<const Plan&>(step.plan).get_subset_count();
    std::vector<double> upper(get_m_max(input.spec));
    for (std::int64_t unit = step.units.first; unit < step.units.last;) {
      const auto m = static_cast<int>(unit / subset_count + 1);
      const IndexRange units{unit, std::min(m * subset_count, step.units.last)};
      const Progress progress = [&](double fraction) {
        input.progress((units.first - step.units.first + fraction * units.size()) /
                       step.units.size());
      };
      const IndexRange subsets{unit % subset_count, unit % subset_count + units.size()};
      for (const Result& result : solver.solve(input, m, subsets, progress)) {
        upper[m - 1] = std::max(upper[m - 1], result.upper);
        if (result.state < 0) continue;
        record.datasets[fmt::format("{}{} {} {}", kWitnessPrefix, m, result.state, result.lower)] =
            {{}, format_witness(result.witness)};
      }
      unit = units.last;
    }
    record.datasets[kUpperBounds] = make_column(std::move(upper));
    record.attributes["seconds_lambda1"] = stopwatch.get_seconds();
  }

  [[nodiscard]] std::optional<std::string> finalize(Record& record) const override {
    if (!record.datasets.contains(kUpperBounds)) return {};
    const std::vector<double> uppers = record.array(kUpperBounds);
    record.datasets.erase(kUpperBounds);
    const std::int64_t m_max = std::ssize(uppers);
    std::vector<Witness> witnesses = extract_best_witnesses(record, m_max);
    const bool is_defined = !std::isnan(record.array("lambda2").front());
    const auto own_tolerance = record.attributes.find("lambda1_tolerance");
    const double tolerance = own_tolerance == record.attributes.end()
                                 ? kDefaultTolerance
                                 : std::get<double>(own_tolerance->second);
    std::vector<double> bounds;
    std::vector<std::int64_t> states;
    bool converged = true;
    for (std::int64_t m = 1; m <= m_max; ++m) {
      Witness& witness = witnesses[m - 1];
      const double upper = *std::min_element(uppers.begin() + m - 1, uppers.end());
      if (!(witness.lower <= upper + kNegligibleDeviation)) {
        return fmt::format("at m = {} the lower bound {} on Λ₁ is above the upper bound {}", m,
                           witness.lower, upper);
      }
      converged = converged && is_within_tolerance(witness.lower, upper, tolerance);
      bounds.push_back(is_defined ? witness.lower : kNoValue);
      bounds.push_back(is_defined ? std::max(upper, witness.lower) : kNoValue);
      states.push_back(witness.state);
      record.datasets[fmt::format("witness/{}", m)] = {{}, std::move(witness.text)};
    }
    record.datasets["lambda1"] = {{m_max, 2}, std::move(bounds)};
    record.datasets["lambda1_state"] = make_column(std::move(states));
    if (record.attribute<std::string>("lambda1") == "exact") {
      record.attributes["lambda1_converged"] = converged;
    }
    return {};
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    return {"Λ₁, the worst deviation of any operator of up to m bodies",
            {{"lambda1_min", "Λ₁ at least"}, {"lambda1_max", "Λ₁ at most"}}};
  }

  // The bounds hold for the run's own window alone.
  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    if (!run.get_record().attributes.contains("lambda1") || !run.has_own_window()) return {};
    const std::int64_t m_max = run.get_attribute<std::int64_t>("m_max");
    const std::span<const double> bounds = run.get_array("lambda1", 2 * m_max);
    std::vector<QuantityValue> values;
    for (int m = 1; m <= m_max; ++m) {
      values.push_back({{"lambda1_min", m}, bounds[2 * m - 2]});
      values.push_back({{"lambda1_max", m}, bounds[2 * m - 1]});
    }
    return values;
  }

  [[nodiscard]] std::vector<std::string> get_summary_notes(const StoredRun& run) const override {
    if (!run.get_record().attributes.contains("lambda1") || run.has_own_window()) return {};
    return {"Λ₁ is left out, since it was computed for the runs' own window"};
  }

  [[nodiscard]] double get_noise_floor(const StoredRun& /*run*/,
                                       const Quantity& /*quantity*/) const override {
    return kNegligibleDeviation;
  }
};

}  // namespace
}  // namespace lambda1

std::unique_ptr<const Stage> make_lambda1_stage() {
  return std::make_unique<lambda1::Lambda1Stage>();
}

}  // namespace ethmeasure
