#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

using Attribute = std::variant<bool, std::int64_t, double, std::string>;

struct Dataset {
  std::vector<std::int64_t> shape;  // C order; empty for a string
  std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<Complex>,
               std::vector<std::uint8_t>, std::string>
      values;

  bool operator==(const Dataset&) const = default;
};

// The stored data of one run. A '/' in a dataset's name creates a subgroup.
struct Record {
  std::map<std::string, Attribute> attributes;
  std::map<std::string, Dataset> datasets;

  // Return the attribute or array `name`. Throw if it is missing or its type is not T.
  template <class T>
  [[nodiscard]] const T& attribute(const std::string& name) const {
    return std::get<T>(attributes.at(name));
  }
  template <class T = double>
  [[nodiscard]] const std::vector<T>& array(const std::string& name) const {
    return std::get<std::vector<T>>(datasets.at(name).values);
  }

  bool operator==(const Record&) const = default;
};

}  // namespace ethmeasure
