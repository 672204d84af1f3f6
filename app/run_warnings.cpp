#include "app/run_warnings.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "analysis/warnings.hpp"
#include "app/run_tables.hpp"
#include "spectrum/blocks/block_solver.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kMaxLoggedCases = 3;

}  // namespace

bool RunWarnings::count_case(const std::string& kind) { return ++counts_[kind] <= kMaxLoggedCases; }

void RunWarnings::check_terms(const RunSpec& spec) {
  const Lattice lattice = make_hilbert_space(spec.chain).lattice;
  for (const Term& term : *spec.terms) {
    if (!get_term_sites(term, lattice).empty() || !count_case("terms that fit nowhere")) continue;
    spdlog::warn("{}: the term \"{}\" fits nowhere on an open chain of {} sites, and is left out",
                 term.origin, format_ops(term.ops), lattice.site_count);
  }
}

void RunWarnings::check_group(const RunGroup& group) {
  const std::string names = fmt::to_string(fmt::join(group.choice.unresolved, ", "));
  if (const auto message = check_unresolved_symmetries(names);
      message && count_case("sectors with unresolved " + names)) {
    spdlog::warn("{}: {}", group.describe(), *message);
  }
  for (const std::string& message : group.warnings) {
    if (count_case("sectors where " + message)) spdlog::warn("{}: {}", group.describe(), message);
  }
}

void RunWarnings::check_run(const std::string& name, const Record& record,
                            const std::function<RunSpec()>& read_spec,
                            const std::function<void()>& before_logging) {
  const StoredRun run(record, "the run " + name, read_spec);
  if (const auto test = record.attributes.find("block_test"); test != record.attributes.end()) {
    const auto& outcome = std::get<std::string>(test->second);
    const bool is_split = record.attributes.at("block") != Attribute("none");
    if ((is_split || outcome.starts_with(kNotSplitPrefix)) &&
        count_case(is_split ? "runs that are blocks of their sector" : "runs that are not split")) {
      before_logging();
      spdlog::info("{}: {}{}", name, outcome,
                   is_split ? "; this is " + describe_block(record) : "");
    }
  }
  for (const WarningKind& kind : kWarningKinds) {
    if (&kind == &kWarningKinds[kUnresolved]) continue;  // check_group() has logged it
    const std::optional<std::string> message = kind.check(run);
    if (!message || !count_case(fmt::format("runs with {}", kind.label))) continue;
    before_logging();
    spdlog::warn("{}: {}", name, *message);
  }
}

void RunWarnings::log_counts() const {
  for (const auto& [kind, count] : counts_) {
    if (count > kMaxLoggedCases) spdlog::warn("{} more {}", count - kMaxLoggedCases, kind);
  }
}

}  // namespace ethmeasure
