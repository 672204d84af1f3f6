#include "bench/figures.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <stdexcept>

#include "backend/backend.hpp"
#include "storage/results_file.hpp"

namespace ethmeasure::bench {
namespace {

namespace fs = std::filesystem;

struct Times {
  double process = 0;
  double build = 0;
  double diagonalize = 0;
  double measure = 0;
  double statistics = 0;
  double entries = 0;  // of a random-spin run with every m; otherwise 0
};

Times run_program(const fs::path& program, const std::string& arguments, int shards = 1) {
  const fs::path directory =
      fs::temp_directory_path() / fmt::format("ethmeasure-bench-{}", getpid());
  fs::remove_all(directory);
  fs::create_directories(directory);
  const auto run_command = [&](const std::string& tokens) {
    const std::string command = fmt::format("cd '{}' && '{}' {} >log 2>&1 || ! tail -n 3 log >&2",
                                            directory.string(), program.string(), tokens);
    if (std::system(command.c_str()) != 0) throw std::runtime_error("the program failed");
  };
  Times times{.process = -omp_get_wtime()};
  for (int shard = 0; shard < shards; ++shard) {
    run_command(arguments + " --output out.h5" +
                (shards > 1 ? fmt::format(" --shard {}/{}", shard, shards) : ""));
  }
  if (shards > 1) run_command("merge out.h5");
  times.process += omp_get_wtime();

  const ResultsFile file(directory / "out.h5");
  for (const std::string& name : file.run_names()) {
    const Record run = file.read(name, reject_all_names);
    const auto get_seconds = [&](const std::string& stage) {
      return std::get<double>(run.attributes.at("seconds_" + stage));
    };
    const auto get_integer = [&](const char* key) {
      return static_cast<double>(std::get<std::int64_t>(run.attributes.at(key)));
    };
    times.build += get_seconds("build");
    times.diagonalize += get_seconds("diagonalize");
    times.measure += get_seconds("measure");
    times.statistics += get_seconds("statistics");
    if (std::get<std::string>(run.attributes.at("model")) == "random-spin" &&
        get_integer("m_max") == get_integer("L")) {
      times.entries +=
          get_integer("dimension") * std::pow(4, get_integer("L")) / (2 * get_integer("L"));
    }
  }
  fs::remove_all(directory);
  return times;
}

std::vector<double> draw_values(std::int64_t count) {
  std::vector<double> values(count);
  std::mt19937 random(1);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution()(random); });
  return values;
}

// Returns the flops per second of a large product through the CPU's BLAS: the best of five.
double measure_gemm_rate(bool complex, int threads) {
  constexpr std::int64_t kSize = 2560;
  const int all_threads = omp_get_max_threads();
  const auto backend = make_backend(Device::kCpu);
  omp_set_num_threads(threads);
  const std::vector<double> values = draw_values(2 * kSize * kSize);
  const Buffer factor = backend->get_algebra().upload_copy(values);
  const Buffer result = backend->get_algebra().upload_copy(values);
  double best = 0;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const double start = omp_get_wtime();
    backend->get_algebra().multiply({.type = {complex},
                                     .rows = kSize,
                                     .columns = kSize,
                                     .inner = kSize,
                                     .left = {factor.get(), kSize},
                                     .right = {factor.get(), kSize},
                                     .result = {result.get(), kSize}});
    best = std::max(best, (complex ? 8 : 2) * std::pow(kSize, 3) / (omp_get_wtime() - start));
  }
  omp_set_num_threads(all_threads);
  return best;
}

// Returns the seconds for the eigenvalues and eigenvectors of a real matrix: the best of five.
double time_diagonalization() {
  constexpr std::int64_t kSize = 1024;
  const auto backend = make_backend(Device::kCpu);
  const std::vector<double> values = draw_values(kSize * kSize);
  double best = INFINITY;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const Buffer matrix = backend->get_algebra().upload_copy(values);
    const double start = omp_get_wtime();
    backend->get_eigensolver().solve_dense(matrix.get(), kSize, 1, false, true);
    best = std::min(best, omp_get_wtime() - start);
  }
  return best;
}

Result make_ratio(double numerator, double denominator) {
  return {numerator / denominator, fmt::format("{:.3g} / {:.3g}", numerator, denominator)};
}

}  // namespace

Result run_case(const Case& benchmark, const fs::path& program) {
  constexpr double kFermionFlops = 4.5e11;
  const auto run = [&](const std::string& extra_arguments = "", int shards = 1) {
    return run_program(
        program,
        benchmark.arguments + (benchmark.name.starts_with("gpu") ? " --gpu" : "") + extra_arguments,
        shards);
  };
  const int threads = omp_get_max_threads();
  const Times times = run(benchmark.figure == Figure::kGrowthWithRuns ? " --sample 1:2000" : "");
  const double core = times.diagonalize + times.measure;
  std::string stages = fmt::format("process {:.3g} s, diagonalize {:.3g} s, measure {:.3g} s",
                                   times.process, times.diagonalize, times.measure);
  if (times.entries > 0) stages += fmt::format(", {:.3g} entries/s", times.entries / times.measure);
  switch (benchmark.figure) {
    case Figure::kMeasureSeconds:
      return {times.measure, stages};
    case Figure::kProcessSeconds:
      return {times.process, stages};
    case Figure::kFlopsPerEntry:
      return {times.measure / times.entries * measure_gemm_rate(false, threads), stages};
    case Figure::kOverZgemm:
      return make_ratio(times.measure, kFermionFlops / measure_gemm_rate(true, threads));
    case Figure::kOverhead:
      return make_ratio(times.process - core, core);
    case Figure::kOverDiagonalizing:
      return make_ratio(times.build + core + times.statistics, times.diagonalize);
    case Figure::kShardedOverWhole:
      return make_ratio(run("", 16).measure, times.measure);
    case Figure::kDoubleOverSingle:
      return make_ratio(times.measure, run(" --precision single").measure);
    case Figure::kScalingOverDgemm:
      return make_ratio(run(" --threads 1").measure / times.measure,
                        measure_gemm_rate(false, threads) / measure_gemm_rate(false, 1));
    case Figure::kGrowthWithRuns:
      return make_ratio(run(" --sample 1:20000").process / 20000, times.process / 2000);
    case Figure::kDiagonalizations:
      return make_ratio(times.process, time_diagonalization());
    case Figure::kOverUntested: {
      double tested = times.process;
      double untested = run(" --block none").process;
      for (int repeat = 1; repeat < 3; ++repeat) {
        tested = std::min(tested, run().process);
        untested = std::min(untested, run(" --block none").process);
      }
      return make_ratio(tested, untested);
    }
  }
  return {};
}

const char* get_unit(Figure figure) {
  if (figure == Figure::kFlopsPerEntry) return "flops";
  return figure == Figure::kMeasureSeconds || figure == Figure::kProcessSeconds ? "s" : "x";
}

bool is_higher_better(Figure figure) {
  return figure == Figure::kDoubleOverSingle || figure == Figure::kScalingOverDgemm;
}

}  // namespace ethmeasure::bench
