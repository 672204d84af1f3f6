#pragma once

#include <string>

#include "storage/partial_result.hpp"

namespace ethmeasure::test {

// The measure removes this attribute when it finalizes a run.
inline constexpr const char* kSumRuleToleranceAttribute = "piece_sum_rule_tolerance";

// Returns a record with every supported type; `number` is one of its values.
inline Record make_sample_record(double number) {
  Record record;
  record.attributes = {{"terms_id", std::string("none")},          {"on", true},
                       {"count", std::int64_t{-1} << 40},          {"number", number},
                       {"param_Δ", std::string("naïve \"text\"")}, {"empty", std::string()}};
  record.datasets = {{"table", {{2, 3}, std::vector<double>{1, 2, 3, 4, 5, number}}},
                     {"no columns", {{4, 0}, std::vector<double>{}}},
                     {"observables/z z/diagonal", {{2}, std::vector<std::int64_t>{7, -8}}},
                     {"basis/amplitude", {{1}, std::vector<Complex>{{0.5, -2}}}},
                     {"basis/digits", {{1, 3}, std::vector<std::uint8_t>{0, 1, 255}}},
                     {"config", {{}, std::string("L = 4\n")}}};
  return record;
}

inline PartialResult make_finished_result(const std::string& run, double number = 0) {
  return {{run, {0, 1}, 1, "test"}, make_sample_record(number)};
}

// Two states that share a shell, in a run of ten work items that each add 0.025 to w_1 and to w_2.
inline PartialResult make_partial_result(IndexRange work_items) {
  Record record;
  record.attributes = {{"terms_id", std::string("none")},
                       {"seconds_measure", 1.0},
                       {"residual", 0.0},
                       {"device", std::string("cpu")},
                       {"space_dimension", std::int64_t{4}},
                       {"window_states", std::int64_t{2}},
                       {"m_max", std::int64_t{2}},
                       {"window_center", std::string("mean")},
                       {"window_width", 2.0},
                       {"rounding_error", 1e-14},
                       {kSumRuleToleranceAttribute, 1e-9}};
  const double contribution = 0.025 * static_cast<double>(work_items.size());
  record.datasets = {{"energy", {{2}, std::vector<double>{-1, 1}}},
                     {"state", {{2}, std::vector<std::int64_t>{0, 1}}},
                     {"shell_size", {{2}, std::vector<std::int64_t>{2, 2}}},
                     {"deviation_sq", {{2, 2}, std::vector<double>(4, contribution)}}};
  return {{"long", work_items, 10, "test"}, record};
}

}  // namespace ethmeasure::test
