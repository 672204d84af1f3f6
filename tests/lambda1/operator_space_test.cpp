#include <numeric>

#include "analysis/eth_measure/measure.hpp"
#include "analysis/lambda1/block_space.hpp"
#include "analysis/lambda1/lanczos.hpp"
#include "analysis/lambda1/run_solver.hpp"
#include "config/read_job.hpp"
#include "core/sizes.hpp"
#include "lambda1/seeded_models.hpp"
#include "support/backends.hpp"
#include "support/dense_oracle.hpp"
#include "support/metered_algebra.hpp"

namespace ethmeasure::test {
namespace {

using namespace lambda1;

// The kernels of a back end, with an allocator that fills new memory with NaN.
class OperatorSpaces : public BackendTest {
 protected:
  KernelSet get_kernels() {
    KernelSet kernels = backend().get_kernels();
    kernels.algebra = &algebra.emplace(backend().get_algebra());
    return kernels;
  }

  std::optional<MeteredAlgebra> algebra;
};

// The measure computes these norms by other means.
TEST_P(OperatorSpaces, ProjectDeltaOntoTheNormsOfTheMeasure) {
  for_each_seeded_sector(20, [&](const RunSpec& spec, const SectorChoice& choice) {
    const KernelSet kernels = get_kernels();
    const Eigensystem system = solve_sector(spec, choice, backend());
    const std::int64_t state = choice.dimension / 2;
    const Shells shells =
        select_shells(find_shells(system, spec.chain.sites, spec.shells), {state, state + 1});
    const int m_max = get_m_max(spec);
    const auto measure = plan_measure(*choice.basis, m_max);
    const std::vector<double> w = measure->evaluate({0, std::ssize(measure->get_unit_costs())},
                                                    {.vectors = system.vectors,
                                                     .shells = shells,
                                                     .kernels = backend().get_kernels(),
                                                     .workspace_bytes = kGiB});
    const OrbitBasis basis(choice.spec);
    for (int m = 1; m <= m_max; ++m) {
      std::vector<double> half_ranges;
      for (const bool dense : {true, false}) {
        OperatorSpace operators(basis, *choice.basis, system.vectors, dense ? m_max : m, dense,
                                kernels);
        const Array rows(*algebra, operators.get_operator_size());
        operators.set_deviation(rows.data(), state, shells.members.front());
        operators.project(rows.data(), m);
        const double squared_norm = operators.compute_trace(rows.data(), rows.data());
        ASSERT_NEAR(squared_norm, std::accumulate(w.begin(), w.begin() + m, 0.0), 1e-12) << m;
        if (squared_norm < 1e-20) continue;
        half_ranges.push_back(compute_half_range(operators, rows.data()));
        if (!dense) continue;
        const BlockSpace blocks(operators, 2);
        const Array array = blocks.make_array();
        blocks.convert_from_rows(rows.data(), array.data(), {1, 2});
        blocks.project(array.data(), array.data(), m, {1, 2});
        ASSERT_NEAR(blocks.compute_traces(array.data(), array.data(), {1, 2}).front(), squared_norm,
                    1e-12);
        const SpectrumNorms norms = blocks.compute_norms(array.data(), {1, 2}).front();
        EXPECT_GE(half_ranges.front(), norms.get_half_range() * (1 - 1e-12));
        EXPECT_LE(half_ranges.front(), norms.get_half_range() * (1 + 3e-7));
        if (m < m_max) continue;
        EXPECT_NEAR(norms.trace_norm, 2 - 2.0 / shells.members.front().size(), 1e-12);
      }
      if (!half_ranges.empty()) {
        EXPECT_NEAR(half_ranges.back(), half_ranges.front(), 3e-7 * half_ranges.front());
      }
    }
  });
}

TEST_P(OperatorSpaces, StayWithinThePlansWorkspace) {
  for (const char* settings :
       {"model = 'ising'\nL = 10\nm-max = 2\nlambda1 = 'exact'\nlambda1-tolerance = 0.5",
        "model = 'xxz'\nL = 10\nm-max = 2\nlambda1 = 'exact'\nlambda1-tolerance = 0.5",
        "model = 'fermion-tv'\nL = 11\nm-max = 3\nlambda1 = 'exact'\nlambda1-tolerance = 0.5",
        "model = 'bose-hubbard'\nL = 7\nm-max = 3\nlambda1 = 'bounds'",
        "model = 'bose-hubbard'\nL = 3\nN = 24\nm-max = 1\nlambda1 = 'bounds'",
        "model = 'ising'\nL = 12\nm-max = 2\nlambda1 = 'bounds'",
        "L = 10\nm-max = 4\nlambda1 = 'bounds'"}) {
    SCOPED_TRACE(settings);
    const RunSpec spec =
        parse_job(std::string("shell-factor = 1\n") + settings).points.front().spec;
    const SectorChoice choice = find_sectors(spec).front();
    const Eigensystem system = solve_sector(spec, choice, backend());
    const Shells shells = find_shells(system, spec.chain.sites, spec.shells);
    const Plan plan(spec, *choice.basis);
    const bool gpu = GetParam() == Device::kGpu;
    const auto min_bytes = static_cast<std::int64_t>(
        plan.estimate_workspace(system.vectors.get_type(), choice.dimension,
                                get_max_shell_size(shells), gpu)
            .min_bytes);
    std::any cache;
    const WorkStep step{plan, {}, shells, cache, min_bytes, gpu};
    const StageInput input{.spec = spec,
                           .basis = *choice.basis,
                           .system = system,
                           .shells = shells,
                           .kernels = get_kernels(),
                           .step = &step};
    const std::vector<Result> results = RunSolver(input).solve(
        input, get_m_max(spec), {0, plan.get_subset_count()}, input.progress);
    EXPECT_GT(results.front().lower, 0.1);
    EXPECT_LE(algebra->get_peak_bytes(), min_bytes);
    EXPECT_GE(algebra->get_peak_bytes(), min_bytes / 3);
  }
}

ETHMEASURE_TEST_ON_BOTH_BACKENDS(OperatorSpaces);

}  // namespace
}  // namespace ethmeasure::test
