#pragma once

#include <string>
#include <vector>

#include "analysis/stage.hpp"
#include "backend/backend.hpp"
#include "config/read_job.hpp"
#include "support/dense_oracle.hpp"
#include "symmetry/model_sectors.hpp"

namespace ethmeasure::test {

// One sector, diagonalized, with the outputs of the stages that have no work plan.
struct AnalyzedRun {
  AnalyzedRun(const std::string& toml, Backend& backend,
              const std::vector<std::string>& observables = {})
      : spec(parse_job(toml, observables.empty() ? Flags{} : Flags{{"observable", observables}})
                 .points.front()
                 .spec),
        algebra(backend.get_algebra()) {
    choice = find_model_sectors(spec).choices.front();
    system = solve_sector(spec, choice, backend);
    shells = find_shells(system, spec.chain.sites, spec.shells);
    record = run_stages(backend);
  }

  [[nodiscard]] Record run_stages(Backend& backend) const {
    Record outputs;
    for (const auto& stage : get_stages()) {
      if (!stage->is_enabled(spec) || stage->get_plan_key(spec)) continue;
      stage->compute({spec, *choice.basis, system, shells, backend.get_kernels()}, outputs);
    }
    return outputs;
  }

  [[nodiscard]] const ProductSpace& get_space() const { return choice.basis->get_product_space(); }

  // Returns an eigenvector in the product basis.
  [[nodiscard]] std::vector<Complex> expand_eigenvector(std::int64_t state) const {
    const std::vector<Complex> vector =
        download_vectors(system.vectors, {state, state + 1}, algebra);
    std::vector<Complex> psi(get_space().size());
    for (std::int64_t s = 0; s < get_space().size(); ++s) {
      const std::int32_t index = choice.basis->get_basis_index(s);
      if (index != Sector::kOutside) psi[s] = choice.basis->get_amplitude(s) * vector[index];
    }
    return psi;
  }

  RunSpec spec;
  Algebra& algebra;
  SectorChoice choice;
  Eigensystem system;
  Shells shells;
  Record record;
};

}  // namespace ethmeasure::test
