#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <vector>

#include "execution/diagonalization.hpp"

namespace ethmeasure {

// Moves the eigenvectors from the memory of one back end to that of another. Unless they are the
// same, one of the two must be on the host.
void move_vectors(Eigensystem& system, Backend& from, Backend& to);

// Runs the stages on one eigensystem, and assembles their partial results.
class RunAnalysis {
 public:
  explicit RunAnalysis(SolvedRun run);

  void move_vectors(Backend& from, Backend& to);

  // Returns the task's work items in steps of about `step_flops`.
  [[nodiscard]] std::vector<IndexRange> make_steps(double step_flops) const;
  // Returns the step's fraction of the cost of the task's units.
  [[nodiscard]] double get_cost_fraction(IndexRange step) const;

  // The following take the back end that holds the eigenvectors, and are called in this order.

  // Throws SelfCheckError.
  void check_eigenvectors(Backend& backend);
  // Needed only before the step that starts at work item 0.
  void run_unsplit_stages(Backend& backend, const Progress& progress);
  // Returns a finished run if the step is its only one. Throws SelfCheckError.
  [[nodiscard]] PartialResult run_step(IndexRange step, Backend& backend,
                                       std::int64_t workspace_bytes, const Progress& progress);
  // Frees what the stages kept between the steps.
  void release_caches() { caches_.clear(); }

 private:
  void add_description();

  SolvedRun run_;
  Shells shells_;
  double residual_ = 0;
  Record unsplit_record_;
  std::map<const Stage*, std::any> caches_;  // see WorkStep::cache
};

}  // namespace ethmeasure
