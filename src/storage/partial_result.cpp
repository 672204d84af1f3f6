#include "storage/partial_result.hpp"

namespace ethmeasure {

std::int64_t estimate_record_bytes(const Record& record) {
  constexpr std::size_t kEntryBytes = 128;
  std::size_t bytes = kEntryBytes * (record.attributes.size() + record.datasets.size());
  for (const auto& [name, dataset] : record.datasets) {
    bytes += std::visit([](const auto& values) { return values.size() * sizeof(values[0]); },
                        dataset.values);
  }
  return static_cast<std::int64_t>(bytes);
}

}  // namespace ethmeasure
