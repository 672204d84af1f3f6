#include "app/run_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/progress_display.hpp"
#include "config/read_terms.hpp"
#include "core/sizes.hpp"

namespace ethmeasure {
namespace {

std::string format_bounds(const Record& record, int m_max) {
  const bool has_lambda1 = record.datasets.contains("lambda1");
  std::string text = "  m   lower bound Λ₂   upper bound √D Λ₂";
  text += has_lambda1 ? "   Λ₁ at least    at most   eigenstate\n" : "\n";
  bool has_vacuous_bound = false;
  for (int m = 1; m <= m_max; ++m) {
    const double upper = record.array("lambda1_upper").at(m - 1);
    text += fmt::format("{:3} {:>16.6e} {:>19.6e}", m, record.array("lambda2").at(m - 1), upper);
    if (has_lambda1) {
      const std::int64_t state = record.array<std::int64_t>("lambda1_state").at(m - 1);
      text += fmt::format(" {:>13.6f} {:>10.6f} {:>12}", record.array("lambda1").at(2 * m - 2),
                          record.array("lambda1").at(2 * m - 1),
                          state < 0 ? "-" : fmt::to_string(state));
    } else if (upper > 2) {
      text += "  vacuous";
      has_vacuous_bound = true;
    }
    text += '\n';
  }
  if (has_vacuous_bound)
    text +=
        "Λ₁ never exceeds 2. To compute it, use --lambda1 exact, or --lambda1 bounds for large "
        "sizes.\n";
  return text;
}

std::string format_term(const Term& term) {
  const std::string coefficient =
      std::abs(term.coeff.imag()) < 5e-4 * std::abs(term.coeff)
          ? fmt::format("{:+.3g}", term.coeff.real())
          : fmt::format("+({:.3g}{:+.3g}i)", term.coeff.real(), term.coeff.imag());
  const std::string ops = format_ops(term.ops);
  return fmt::format("{} {}", coefficient, term.hc ? "(" + ops + " + h.c.)" : ops);
}

// Shows the leading terms of the witnesses of the smallest m.
std::string format_witnesses(const Record& record, int m_max) {
  constexpr int kMaxBodies = 3;
  constexpr std::size_t kTermCount = 4;
  std::string text;
  for (int m = 1; m <= std::min(m_max, kMaxBodies); ++m) {
    const std::string name = fmt::format("witness/{}", m);
    const std::vector<Observable> witness = read_observables(
        parse_settings_file(std::get<std::string>(record.datasets.at(name).values), name)
            .observables,
        {});
    if (witness.empty()) continue;
    const std::vector<Term>& terms = witness.front().terms;
    text += fmt::format("{:3} ", m);
    for (const Term& term : terms | std::views::take(kTermCount)) text += " " + format_term(term);
    if (terms.size() > kTermCount) text += fmt::format(" … ({} terms)", terms.size());
    text += terms.front().at ? "\n" : ", averaged over translations\n";
  }
  return text.empty() ? text : "The operators that deviate most:\n" + text;
}

}  // namespace

std::string describe_block(const Record& record) {
  return fmt::format("block {} of {}", record.attribute<std::int64_t>("block"),
                     record.attribute<std::int64_t>("block_count"));
}

std::string format_bounds_table(const Plan& plan, const Task& task, const Record& record) {
  const RunGroup& group = plan.get_group(task);
  const RunSpec spec = plan.get_spec(task);
  std::string text = group.describe();
  if (group.point->random) text += fmt::format(", seed = {}, sample = {}", spec.seed, spec.sample);
  const auto dimension = record.attribute<std::int64_t>("dimension");
  if (dimension != group.choice.dimension) {
    text += fmt::format("\n{} in this sector of {} states: {}", describe_block(record),
                        group.choice.dimension, record.attribute<std::string>("block_test"));
  }
  text += fmt::format("\nd = {}, D = {:.15g}, states in the window: {}, mean gap ratio: {:.6f}\n",
                      dimension, group.choice.spec.hilbert_space.get_dimension(),
                      record.attribute<std::int64_t>("window_states"),
                      record.attribute<double>("mean_gap_ratio"));
  if (get_m_max(spec) == 0) return text;
  text += format_bounds(record, get_m_max(spec));
  if (record.datasets.contains("lambda1")) text += format_witnesses(record, get_m_max(spec));
  return text;
}

std::string format_dry_run_table(const Schedule& schedule) {
  const Machine& machine = schedule.get_machine();
  const auto format_line = [&](const auto& run_count, const auto& d, const auto& space,
                               const std::string& host, const std::string& gpu,
                               const std::string& time, const std::string& description) {
    return fmt::format("{:>8} {:>9} {:>12} {:>10} {}{:>9}  {}\n", run_count, d, space, host,
                       machine.has_gpu() ? fmt::format("{:>10} ", gpu) : "", time, description);
  };
  std::string text = format_line("runs", "d", "D", "memory", "GPU memory", "time", "sector");
  const std::vector<Task>& tasks = schedule.get_tasks();
  for (auto task = tasks.begin(); task != tasks.end();) {
    const Task& first = *task;
    std::int64_t run_count = 0;
    std::int64_t split_count = 0;
    double seconds = 0;
    const RunGroup& group = schedule.get_plan().get_group(first);
    for (; task != tasks.end() && task->group == first.group; ++task, ++run_count) {
      seconds += schedule.get_seconds(*task);
      if (task->units.size() < group.unit_count) ++split_count;
    }
    const Placement& placement = schedule.get_placement(first);
    std::string description = group.describe();
    if (group.component_count > 1) {
      description += fmt::format(" ({} components, the largest of {} states)",
                                 group.component_count, group.cost.dimension);
    }
    if (split_count > 0) description += fmt::format(" ({} shared with other shards)", split_count);
    if (machine.has_gpu() && !placement.solve_on_gpu) description += " (diagonalized on the CPU)";
    text += format_line(run_count, group.choice.dimension,
                        fmt::format("{:.11g}", group.choice.spec.hilbert_space.get_dimension()),
                        format_bytes(placement.host_bytes + machine.get_program_bytes()),
                        format_bytes(placement.gpu_bytes), format_seconds(seconds), description);
  }
  const ShardEstimate total = schedule.estimate();
  return text + format_line(total.runs, "", "", format_bytes(total.host_bytes),
                            format_bytes(total.device_bytes), format_seconds(total.seconds),
                            fmt::format("in all, with {}; {} of results", machine.describe(),
                                        format_bytes(total.result_bytes)));
}

}  // namespace ethmeasure
