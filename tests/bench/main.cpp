// ethmeasure-bench [--benchmark_filter=REGEX] [EARLIER]
// Prints each case's figure beside its goal. EARLIER is a saved copy of this program's output.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>

#include "backend/backend.hpp"
#include "backend/no_gpu_error.hpp"
#include "bench/figures.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure::bench {
namespace {

using Figures = std::map<std::string, double>;

Figures read_baseline(const char* path) {
  std::ifstream file(path);
  if (!file) throw InputError(fmt::format("cannot read the earlier result '{}'", path));
  Figures figures;
  for (std::string line; std::getline(file, line);) {
    std::istringstream tokens(line);
    std::string name;
    if (double value = 0; tokens >> name >> value) figures[name] = value;
  }
  return figures;
}

// Throws if a GPU is present but fails to start.
bool has_gpu() {
  try {
    make_backend(Device::kGpu);
    return true;
  } catch (const NoGpuError&) {
    return false;
  }
}

std::string format_result(const Case& benchmark, const Result& result, const Figures& baseline) {
  const bool met = is_higher_better(benchmark.figure) ? result.value >= benchmark.goal
                                                      : result.value <= benchmark.goal;
  const auto before = baseline.find(benchmark.name);
  return fmt::format(
      "{:>8.3g} {:<6}{:<15}{:<9}{}", result.value, get_unit(benchmark.figure),
      benchmark.goal > 0 ? fmt::format("{:<7}{}", benchmark.goal, met ? "met" : "MISSED") : "",
      before == baseline.end() ? "" : fmt::format("{:.2f}", result.value / before->second),
      result.detail);
}

class Table final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    fmt::print("{:<28}{:>8} {:<6}{:<15}{}\n", "case", "figure", "", "goal", "/earlier");
    return true;
  }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      fmt::print("{:<28}{}\n", run.run_name.function_name, run.report_label);
    }
    std::fflush(stdout);
  }
};

void run_all(const Figures& baseline) {
  const auto program = std::filesystem::canonical("/proc/self/exe").parent_path() / "ethmeasure";
  const bool gpu_present = has_gpu();
  for (const Case& each : get_cases()) {
    const auto run = [&](benchmark::State& state) {
      for ([[maybe_unused]] auto once : state) {
        state.SetLabel(each.name.starts_with("gpu") && !gpu_present
                           ? "skipped: no GPU"
                           : format_result(each, run_case(each, program), baseline));
      }
    };
    benchmark::RegisterBenchmark(each.name.c_str(), run)->Iterations(1);
  }
  Table table;
  benchmark::RunSpecifiedBenchmarks(&table);
}

}  // namespace
}  // namespace ethmeasure::bench

int main(int argc, char** argv) try {
  using namespace ethmeasure::bench;
  benchmark::Initialize(&argc, argv);
  run_all(argc > 1 ? read_baseline(argv[1]) : Figures{});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
