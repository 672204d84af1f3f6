#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "summary/labels.hpp"
#include "summary/summary.hpp"

namespace ethmeasure {
namespace {

using Table = std::vector<std::vector<std::string>>;  // the first row is the heading

constexpr std::string_view kMissingValue = "-";

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

void write_table(std::string_view title, const Table& table, std::ostream& out) {
  if (table.size() < 2) return;
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], count_code_points(row[i]));
  }
  out << '\n' << title << '\n';
  for (const auto& row : table) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += "  " + row[i] + std::string(widths[i] - count_code_points(row[i]), ' ');
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

std::string format_with_error(double value, double error, bool scientific) {
  if (std::isnan(value)) return std::string(kMissingValue);
  if (std::isnan(error))
    return scientific ? fmt::format("{:.4e}", value) : fmt::format("{:.4f}", value);
  return scientific ? fmt::format("{:.4e} ± {:.1e}", value, error)
                    : fmt::format("{:.4f} ± {:.4f}", value, error);
}

// Appends the count if only some of the group's runs have a value.
std::string format_cell(const Group& group, const Quantity& quantity) {
  const Average& average = *group.find_average(quantity);
  const bool scientific = quantity.is_fitted();
  std::string text = group.vanishes(quantity)
                         ? "0 (to rounding)"
                         : format_with_error(average.get_mean(), average.get_error(), scientific);
  if (average.get_count() > 0 && average.get_count() < group.run_count) {
    text += fmt::format(" [{} of {}]", average.get_count(), group.run_count);
  }
  return text;
}

void write_groups(const Summary& summary, const Labels& labels, std::ostream& out) {
  Table table{{"group", "settings", "sector", "d", "runs"}};
  for (const WarningKind& kind : kWarningKinds) table[0].emplace_back(kind.label);
  Table notes{{"group", "note"}};
  for (std::size_t index = 0; index < summary.groups.size(); ++index) {
    const Group& group = summary.groups[index];
    std::vector<std::string> row = {
        std::to_string(index + 1), labels.format_label({&index, 1}),
        labels.format_sector({&index, 1}),
        fmt::format("{}", group.find_average({"dimension"})->get_mean()),
        std::to_string(group.run_count)};
    for (std::size_t kind = 0; kind < kWarningCount; ++kind) {
      row.push_back(std::to_string(group.warnings[kind]));
      if (kind == kUnresolved && !group.unresolved.empty())
        row.back() += " (" + group.unresolved + ")";
    }
    for (const std::string& note : group.notes) notes.push_back({row.front(), note});
    table.push_back(std::move(row));
  }
  write_table(
      fmt::format("Groups, and how many of their runs have each warning (small: under {} states)",
                  kMinShellSize),
      table, out);
  write_table("Notes", notes, out);
}

// Writes a row for each value of the layout's first quantity.
void write_stage_table(const SummaryLayout& layout, const Summary& summary, const Labels& labels,
                       std::ostream& out) {
  if (layout.columns.empty()) return;
  Table table(1);
  for (std::size_t index = 0; index < summary.groups.size(); ++index) {
    const Group& group = summary.groups[index];
    for (const Quantity& first : group.quantities) {
      if (first.name != layout.columns.front().quantity) continue;
      std::vector<std::string>& row = table.emplace_back();
      table[0].clear();
      const auto add_cell = [&](const std::string& heading, std::string text) {
        table[0].push_back(heading);
        row.push_back(std::move(text));
      };
      add_cell("group", std::to_string(index + 1));
      add_cell("settings", labels.format_label({&index, 1}));
      if (first.m > 0) add_cell("m", std::to_string(first.m));
      if (!first.observable.empty()) add_cell("observable", first.observable);
      for (const auto& [name, heading] : layout.columns) {
        add_cell(heading, format_cell(group, {name, first.m, first.observable}));
      }
    }
  }
  write_table(layout.title, table, out);
}

std::string describe_quantity(const Quantity& quantity, const std::vector<SummaryLayout>& layouts) {
  std::string heading = quantity.name;
  for (const SummaryLayout& layout : layouts) {
    for (const SummaryLayout::Column& column : layout.columns) {
      if (column.quantity == quantity.name) heading = column.heading;
    }
  }
  return quantity.m > 0 ? fmt::format("{}, m = {}", heading, quantity.m)
                        : quantity.observable + ", " + heading;
}

std::string format_warnings(const SeriesFit& fit) {
  std::vector<std::string> warnings;
  const auto add_warning = [&](std::string_view label, const std::vector<int>& sizes) {
    if (!sizes.empty()) warnings.push_back(fmt::format("{}: L = {}", label, fmt::join(sizes, " ")));
  };
  add_warning("zero or no value", fit.omitted_sizes);
  for (std::size_t i = 0; i < fit.warnings.size(); ++i)
    add_warning(kWarningKinds[i].label, fit.warnings[i]);
  return fmt::format("{}", fmt::join(warnings, "; "));
}

void write_series(const Series& series, const Labels& labels,
                  const std::vector<SummaryLayout>& layouts, std::ostream& out) {
  Table table{{"quantity", "rate", "L fitted", "marks"}};
  for (const SeriesFit& fit : series.fits) {
    table.push_back({describe_quantity(fit.quantity, layouts),
                     format_with_error(fit.decay.rate, fit.decay.error, false),
                     fmt::format("{}", fmt::join(fit.sizes, " ")), format_warnings(fit)});
  }
  write_table(fmt::format("Fits of exp(-rate L): {}; {}", labels.format_label(series.groups),
                          labels.format_sector(series.groups)),
              table, out);
}

}  // namespace

void write_summary_text(const Summary& summary, std::ostream& out) {
  const Labels labels(summary);
  out << "Means ± standard errors over samples\nCommon settings: "
      << labels.format_common_settings() << '\n';
  write_groups(summary, labels, out);
  std::vector<SummaryLayout> layouts;
  for (const auto& stage : get_stages()) {
    write_stage_table(layouts.emplace_back(stage->get_summary_layout()), summary, labels, out);
  }
  for (const Series& series : summary.series) write_series(series, labels, layouts, out);
}

}  // namespace ethmeasure
