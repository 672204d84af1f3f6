#include "analysis/stage.hpp"

#include "analysis/statistics_kernels.hpp"
#include "linalg/backend_array.hpp"

namespace ethmeasure {
namespace {

// Returns the sum of |psi(s)|^4 over the product states s, for each measured eigenstate.
std::vector<double> compute_inverse_participation_ratios(const StageInput& input) {
  const IndexRange states = input.shells.measured;
  if (states.size() == 0) return {};
  const Eigenvectors& vectors = input.system.vectors;
  // The product states of a basis vector have equal moduli.
  std::vector<double> weights(vectors.length);
  for (std::int64_t i = 0; i < vectors.length; ++i)
    weights[i] = 1.0 / input.basis.get_orbit_size(i);
  const BackendArray weight(*input.kernels.algebra, weights);
  const BackendArray ratios(*input.kernels.algebra, std::vector<double>(states.size()));
  const Numbers first(vectors.get_vector(states.first), vectors.complex);
  input.kernels.statistics->add(FourthPowers{first, weight.data(), vectors.length, states.size()},
                                ratios.data());
  return ratios.download();
}

class ParticipationStage final : public Stage {
 public:
  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"ipr", estimate_column_bytes}};
  }

  void compute(const StageInput& input, Record& record) const override {
    record.datasets["ipr"] = make_column(compute_inverse_participation_ratios(input));
  }
};

}  // namespace

std::unique_ptr<const Stage> make_participation_stage() {
  return std::make_unique<ParticipationStage>();
}

}  // namespace ethmeasure
