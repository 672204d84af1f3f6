#include "analysis/eth_measure/particles/particle_measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/eth_measure/particles/body_system.hpp"
#include "analysis/eth_measure/particles/norm_method.hpp"
#include "analysis/eth_measure/shell_table.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace particles {
namespace {

constexpr double kMaxErrorAmplification = 1e6;
constexpr double kMaxErrorAmplificationInSingle = 300;
constexpr std::int64_t kMinRowsForOverlaps = 8;
constexpr double kCpuFraction = 0.4;  // measured; it varies by a factor of two

// One tile of Gamma_j. Its units are the pairs of momenta (q, -q), from q = 0 up. Those of one
// tile are evaluated together, since they gather the same amplitudes.
struct TileTask {
  int kept = 0;
  Tile tile;
  IndexRange units;
};

class ParticleMeasure final : public Measure {
 public:
  ParticleMeasure(const Sector& basis, int m_max)
      : splitting_(basis, m_max),
        m_max_(m_max),
        allows_single_precision_(
            estimate_error_amplification(splitting_.get_hilbert_space(), m_max) <=
            kMaxErrorAmplificationInSingle) {
    for (int kept = 1; kept <= get_max_kept(); ++kept) {
      for (const Tile& tile : choose_method(kept).make_tiles(splitting_, kept)) {
        tasks_.push_back({kept, tile, {std::ssize(costs_), std::ssize(costs_) + get_pair_count()}});
        const double cost = choose_method(kept).estimate_cost(splitting_, kept, tile);
        for (int q = 0; q < get_pair_count(); ++q) {
          costs_.push_back(cost * static_cast<double>(list_momenta({q, q + 1}, true).size()));
        }
      }
    }
    if (uses_sum_rule()) costs_.push_back(1);
  }

  [[nodiscard]] bool checks_sum_rule() const override { return false; }
  [[nodiscard]] const std::vector<double>& get_unit_costs() const override { return costs_; }
  [[nodiscard]] double get_cpu_fraction() const override { return kCpuFraction; }

  [[nodiscard]] Workspace estimate_workspace(ScalarType type, std::int64_t states,
                                             std::int64_t shell_size, bool gpu) const override {
    Workspace combined;
    for (int kept = 1; kept <= get_max_kept(); ++kept) {
      const Workspace required =
          choose_method(kept).estimate_workspace(make_problem(kept, type, states, shell_size, gpu));
      combined = {std::max(combined.min_bytes, required.min_bytes),
                  std::max(combined.preferred_bytes, required.preferred_bytes)};
    }
    return combined;
  }

  [[nodiscard]] std::vector<double> evaluate(IndexRange units,
                                             const MeasureInput& input) const override {
    std::vector<double> w(input.shells.measured.size() * m_max_);
    const std::int64_t shell_size = get_max_shell_size(input.shells);
    if (shell_size < 2) return w;
    const ScalarType type{input.vectors.complex, input.precision};
    const std::int64_t states = get_shell_span(input.shells).size();
    const bool gpu = input.kernels.particle->is_gpu();
    MeasureInput bounded = input;
    bounded.workspace_bytes = choose_workspace_bytes(
        estimate_workspace(type, states, shell_size, gpu), input.workspace_bytes);

    const double total = sum_costs(units);
    double done = 0;
    auto task = std::ranges::upper_bound(
        tasks_, units.first, {}, [](const TileTask& candidate) { return candidate.units.last; });
    const auto has_next_task = [&] {
      return task != tasks_.end() && task->units.first < units.last;
    };
    while (has_next_task()) {
      const int kept = task->kept;
      BlockProblem blocks = make_problem(kept, type, states, shell_size, gpu);
      const Splitting::Uploaded uploaded = splitting_.upload(kept, *input.kernels.algebra);
      for (; has_next_task() && task->kept == kept; ++task) {
        const IndexRange task_units{std::max(units.first, task->units.first),
                                    std::min(units.last, task->units.last)};
        if (task_units.size() == 0) continue;
        const auto task_momenta = list_momenta(
            {task_units.first - task->units.first, task_units.last - task->units.first},
            blocks.psi_type.complex);
        blocks.blocks =
            std::ssize(task_momenta);  // fewer blocks allow larger tiles, which gather less
        const MeasureInput subtask =
            make_subtask_input(bounded, done, sum_costs(task_units), total);
        add_norms(kept,
                  choose_method(kept).compute_norms(blocks, uploaded.tables, task->tile,
                                                    task_momenta, subtask),
                  w);
        done += sum_costs(task_units);
      }
    }
    if (uses_sum_rule() && units.contains(std::ssize(costs_) - 1)) {
      std::vector<double> norms;  // Gamma_N is Delta itself
      norms.reserve(input.shells.members.size());
      for (const IndexRange& shell : input.shells.members) {
        norms.push_back(1 - 1 / static_cast<double>(shell.size()));
      }
      add_norms(m_max_, norms, w);
    }
    return w;
  }

 private:
  [[nodiscard]] bool uses_sum_rule() const {
    return m_max_ == splitting_.get_hilbert_space().get_particle_count();
  }
  [[nodiscard]] int get_max_kept() const { return uses_sum_rule() ? m_max_ - 1 : m_max_; }
  [[nodiscard]] int get_pair_count() const { return splitting_.get_shift_count() / 2 + 1; }

  [[nodiscard]] double sum_costs(IndexRange units) const {
    return std::accumulate(costs_.begin() + units.first, costs_.begin() + units.last, 0.0);
  }

  [[nodiscard]] const NormMethod& choose_method(int kept) const {
    const bool rank_one = splitting_.get_column_count(kept) == 1;
    return rank_one && splitting_.get_row_count(kept) >= kMinRowsForOverlaps ? get_overlap_method()
                                                                             : get_product_method();
  }

  // Complex conjugation or a reflection maps block q onto block -q.
  [[nodiscard]] std::vector<Momentum> list_momenta(IndexRange pairs, bool complex) const {
    std::vector<Momentum> list;
    for (auto q = static_cast<int>(pairs.first); q < pairs.last; ++q) {
      const int opposite = (splitting_.get_shift_count() - q) % splitting_.get_shift_count();
      const bool separate = opposite != q && complex && !splitting_.has_reflection();
      list.push_back({q, opposite == q || separate ? 1 : 2});
      if (separate) list.push_back({opposite, 1});
    }
    return list;
  }

  [[nodiscard]] BlockProblem make_problem(int kept, ScalarType vectors, std::int64_t states,
                                          std::int64_t shell_size, bool gpu) const {
    // Gamma_1 is cheap, and deviates so little from its mean that it needs double precision.
    const ScalarType type{
        vectors.complex || !splitting_.has_real_basis(),
        kept > 1 && allows_single_precision_ ? vectors.precision : Precision::kDouble};
    const std::int64_t blocks = std::ssize(list_momenta({0, get_pair_count()}, type.complex));
    return {splitting_, kept, type, blocks, states, shell_size, gpu};
  }

  void add_norms(int kept, const std::vector<double>& norms, std::vector<double>& w) const {
    for (int m = kept; m <= m_max_; ++m) {
      const double weight = compute_norm_weights(splitting_.get_hilbert_space(), m)[kept];
      for (std::size_t row = 0; row < norms.size(); ++row) {
        w[row * m_max_ + m - 1] += weight * norms[row];
      }
    }
  }

  Splitting splitting_;
  int m_max_;
  bool allows_single_precision_;
  std::vector<TileTask> tasks_;
  std::vector<double> costs_;
};

void validate_error_amplification(const HilbertSpace& space, int m_max) {
  for (int m = 1; m <= m_max; ++m) {
    if (estimate_error_amplification(get_measured_space(space), m) <= kMaxErrorAmplification)
      continue;
    throw InputError(
        fmt::format("with N = {} on L = {} sites, the {}-body part would lose more than six "
                    "digits to rounding errors: set m-max to {} or less",
                    space.get_particle_count(), space.lattice.site_count, m, m - 1),
        "m-max");
  }
}

}  // namespace
}  // namespace particles

std::unique_ptr<Measure> plan_particle_measure(const Sector& basis, int m_max) {
  particles::validate_error_amplification(basis.get_hilbert_space(), m_max);
  return std::make_unique<particles::ParticleMeasure>(basis, m_max);
}

}  // namespace ethmeasure
