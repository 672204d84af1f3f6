#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "scheduling/plan.hpp"

namespace ethmeasure {

// Logs what makes results easy to misread: the first few cases of each kind, and then a count.
class RunWarnings {
 public:
  void check_terms(const RunSpec& spec);
  void check_group(const RunGroup& group);
  // Calls `before_logging` before each message. `read_spec` returns the settings of the run.
  void check_run(const std::string& name, const Record& record,
                 const std::function<RunSpec()>& read_spec,
                 const std::function<void()>& before_logging);
  void log_counts() const;

 private:
  // Counts a case, and returns whether to log it.
  bool count_case(const std::string& kind);

  std::map<std::string, std::int64_t> counts_;
};

}  // namespace ethmeasure
