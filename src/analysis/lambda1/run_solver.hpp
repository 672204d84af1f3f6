#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/lambda1/block_space.hpp"
#include "analysis/lambda1/one_spin.hpp"
#include "analysis/lambda1/plan.hpp"

namespace ethmeasure::lambda1 {

// Computes the units of one run, and keeps what they share. Its results do not depend on earlier
// calls. Each call takes an input with that run's eigensystem and a work step.
class RunSolver {
 public:
  // Ranks the window's eigenstates.
  explicit RunSolver(const StageInput& input);

  // Returns results that cover the eigenstates in some subsets of the plan, and perhaps others.
  std::vector<Result> solve(const StageInput& input, int m, IndexRange subsets,
                            const Progress& progress);

 private:
  // Returns the window's eigenstates that share their shell, by falling Lambda_2.
  [[nodiscard]] std::vector<Candidate> rank_candidates(const StageInput& input, int m) const;
  OperatorSpace& prepare_operators(const StageInput& input, int m);
  Result solve_problem(const StageInput& input, const Problem& problem, double known_lower);

  const Plan& plan_;
  int m_max_;
  std::vector<double> deviation_sq_;  // the window's rows
  std::optional<OrbitBasis> basis_;
  std::optional<OperatorSpace> operators_;
  int sparse_m_ = 0;  // for which operators_ was built, or 0 if it is dense
  std::optional<BlockSpace> blocks_;
  std::vector<double> host_rows_;
  std::map<int, Result> leading_results_;  // by m
};

}  // namespace ethmeasure::lambda1
