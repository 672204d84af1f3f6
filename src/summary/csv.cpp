#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/level_statistics/random_matrix.hpp"
#include "summary/labels.hpp"
#include "summary/summary.hpp"

namespace ethmeasure {
namespace {

class CsvRow {
 public:
  // A leading apostrophe prevents a spreadsheet from evaluating text as a formula. An existing
  // one is doubled, so that a program can always drop the first.
  CsvRow& add_text(std::string_view value) {
    std::string cell = value.find_first_of("=+-@\t\r'") == 0 ? "'" : "";
    for (const char character : value) cell.append(character == '"' ? 2 : 1, character);
    return add_cell(cell.find_first_of(",;\"\r\n") == std::string::npos ? cell : '"' + cell + '"');
  }
  CsvRow& add_texts(std::initializer_list<std::string_view> values) {
    for (const std::string_view value : values) add_text(value);
    return *this;
  }
  CsvRow& add_number(double value) {
    return add_cell(std::isnan(value) ? "" : fmt::format("{}", value));
  }
  CsvRow& add_count(std::integral auto value) { return add_cell(std::to_string(value)); }
  CsvRow& add_list(const auto& numbers) {
    return add_cell(fmt::format("{}", fmt::join(numbers, " ")));
  }

  CsvRow& add_quantity(const Quantity& value) {
    return add_text(value.name)
        .add_cell(value.m > 0 ? std::to_string(value.m) : "")
        .add_text(value.observable);
  }
  CsvRow& add_average(const Average& value) {
    return add_number(value.get_mean()).add_number(value.get_error()).add_count(value.get_count());
  }
  CsvRow& add_warning_names() {
    for (const WarningKind& kind : kWarningKinds) add_text(kind.name);
    return *this;
  }
  CsvRow& add_ensemble_names() {
    for (const theory::Ensemble ensemble : theory::kEnsembles) add_text(theory::get_name(ensemble));
    return *this;
  }
  CsvRow& add_warnings(const WarningCounts& counts) {
    for (const std::int64_t each : counts) add_count(each);
    return *this;
  }
  CsvRow& add_cell(std::string_view cell) {
    line_.append(line_.empty() ? "" : ",").append(cell);
    return *this;
  }

  void write(std::ostream& out) const { out << line_ << '\n'; }

 private:
  std::string line_;
};

// Returns for example lambda2_3, or rms_deviation_zz.
std::string get_column_name(const Quantity& quantity) {
  if (quantity.m > 0) return fmt::format("{}_{}", quantity.name, quantity.m);
  return quantity.observable.empty() ? quantity.name : quantity.name + '_' + quantity.observable;
}

class CsvWriter {
 public:
  CsvWriter(const Summary& summary, std::ostream& out)
      : summary_(summary), labels_(summary), out_(out) {}

  void write_means() const {
    make_header("group")
        .add_texts({"first_run", "runs"})
        .add_warning_names()
        .add_texts({"quantity", "m", "observable", "mean", "error", "count", "vanishes"})
        .add_ensemble_names()
        .write(out_);
    for_each_group([&](const Group& group, CsvRow prefix) {
      prefix.add_text(group.first_run).add_count(group.run_count).add_warnings(group.warnings);
      for (std::size_t i = 0; i < group.quantities.size(); ++i) {
        const Quantity& quantity = group.quantities[i];
        CsvRow row = prefix;
        row.add_quantity(quantity)
            .add_average(group.averages[i])
            .add_count(int{group.vanishes(quantity)});
        for (const theory::Ensemble ensemble : theory::kEnsembles) {
          row.add_number(quantity.name.ends_with("gap_ratio") ? theory::get_mean_gap_ratio(ensemble)
                                                              : kNoValue);
        }
        row.write(out_);
      }
    });
  }

  void write_fits() const {
    make_header("series")
        .add_texts({"groups", "quantity", "m", "observable", "rate", "error", "prefactor", "sizes",
                    "left_out"})
        .add_warning_names()
        .write(out_);
    for (std::size_t index = 0; index < summary_.series.size(); ++index) {
      const Series& series = summary_.series[index];
      std::vector<std::size_t> numbers = series.groups;
      for (std::size_t& number : numbers) ++number;
      const CsvRow prefix = begin_row(index, series.groups).add_list(numbers);
      for (const SeriesFit& fit : series.fits) {
        CsvRow row = prefix;
        row.add_quantity(fit.quantity).add_number(fit.decay.rate).add_number(fit.decay.error);
        row.add_number(fit.decay.prefactor).add_list(fit.sizes).add_list(fit.omitted_sizes);
        for (const std::vector<int>& sizes : fit.warnings) row.add_list(sizes);
        row.write(out_);
      }
    }
  }

  void write_curves() const {
    make_header("group")
        .add_texts({"curve", "observable", "x", "mean", "error", "count"})
        .add_ensemble_names()
        .write(out_);
    for_each_group([&](const Group& group, const CsvRow& prefix) {
      for (const Curve& curve : group.curves) {
        for (std::size_t point = 0; point < curve.y.size(); ++point) {
          if (curve.y[point].get_count() == 0) continue;
          CsvRow row = prefix;
          row.add_texts({curve.name, curve.observable}).add_number(curve.x[point].get_mean());
          row.add_average(curve.y[point]);
          for (std::size_t i = 0; i < theory::kEnsembles.size(); ++i) {
            row.add_number(curve.theory.empty() ? kNoValue : curve.theory[point][i]);
          }
          row.write(out_);
        }
      }
    });
  }

  void write_runs() const {
    std::set<Quantity> columns;
    for (const Group& group : summary_.groups) {
      columns.insert(group.quantities.begin(), group.quantities.end());
    }
    CsvRow names = make_header("group").add_texts({"run", "seed", "sample"}).add_warning_names();
    for (const Quantity& quantity : columns) names.add_text(get_column_name(quantity));
    names.write(out_);
    for_each_group([&](const Group& group, const CsvRow& prefix) {
      std::vector<std::size_t> value_indices;
      value_indices.reserve(columns.size());
      for (const Quantity& quantity : columns) {
        value_indices.push_back(std::ranges::find(group.quantities, quantity) -
                                group.quantities.begin());
      }
      for (const auto& [draw, run] : group.rows) {
        CsvRow row = prefix;
        row.add_text(run.name)
            .add_count(draw.first)
            .add_count(draw.second)
            .add_warnings(run.warnings);
        for (const std::size_t index : value_indices) {
          row.add_number(index < run.values.size() ? run.values[index] : kNoValue);
        }
        row.write(out_);
      }
    });
  }

 private:
  [[nodiscard]] CsvRow make_header(std::string_view first) const {
    CsvRow row;
    row.add_texts({first, "label", "sector"});
    for (const std::string& setting : labels_.get_settings()) row.add_text(setting);
    return row;
  }

  [[nodiscard]] CsvRow begin_row(std::size_t index, std::span<const std::size_t> groups) const {
    CsvRow row;
    row.add_count(index + 1).add_texts(
        {labels_.format_label(groups), labels_.format_sector(groups)});
    for (const std::string& setting : labels_.get_settings()) {
      const std::string value = labels_.get_shared_value(groups, setting);
      std::isnan(get_setting_number(summary_.groups[groups.front()].settings, setting))
          ? row.add_text(value)
          : row.add_cell(value);
    }
    return row;
  }

  template <class Visit>
  void for_each_group(const Visit& visit) const {
    for (std::size_t index = 0; index < summary_.groups.size(); ++index) {
      if (summary_.groups[index].run_count == 0) continue;  // not in SummaryOptions::group_numbers
      visit(summary_.groups[index], begin_row(index, {&index, 1}));
    }
  }

  const Summary& summary_;
  Labels labels_;
  std::ostream& out_;
};

}  // namespace

void write_summary_csv(const Summary& summary, SummaryTable table, std::ostream& out) {
  const CsvWriter writer(summary, out);
  switch (table) {
    case SummaryTable::kMeans:
      return writer.write_means();
    case SummaryTable::kFits:
      return writer.write_fits();
    case SummaryTable::kCurves:
      return writer.write_curves();
    case SummaryTable::kRuns:
      return writer.write_runs();
  }
}

}  // namespace ethmeasure
