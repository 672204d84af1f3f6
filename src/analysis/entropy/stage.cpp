#include "analysis/stage.hpp"

#include "analysis/entropy/entropy.hpp"

namespace ethmeasure {
namespace {

class EntropyStage final : public Stage {
 public:
  [[nodiscard]] std::vector<Setting> get_settings() const override {
    return {{.name = "entropy",
             .kind = Setting::Kind::kSwitch,
             .help = "Also store half-chain entanglement entropies",
             .set = [](RunSpec& spec,
                       const SettingValue& value) { spec.entropy = value.parse_boolean(); },
             .get = [](const RunSpec& spec) { return spec.entropy; },
             .only_selects_output = true}};
  }

  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"entropy", estimate_column_bytes, SummaryUse::kMeans}};
  }

  [[nodiscard]] bool is_enabled(const RunSpec& spec) const override { return spec.entropy; }

  [[nodiscard]] StageCost estimate_cost(const RunSize& size) const override {
    return estimate_entropy_cost(size.choice);
  }

  void compute(const StageInput& input, Record& record) const override {
    record.datasets["entropy"] = make_column(compute_entropies(input));
  }

  [[nodiscard]] SummaryLayout get_summary_layout() const override {
    return {"Mean half-chain entropy in the window", {{"window_entropy", "entropy"}}};
  }

  [[nodiscard]] std::vector<QuantityValue> summarize(const StoredRun& run) const override {
    if (!run.get_attribute<bool>("entropy")) return {};
    return {{{"window_entropy"}, compute_mean(run.get_window_rows("entropy"))}};
  }
};

}  // namespace

std::unique_ptr<const Stage> make_entropy_stage() { return std::make_unique<EntropyStage>(); }

}  // namespace ethmeasure
