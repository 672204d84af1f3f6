#include "storage/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <type_traits>
#include <utility>

#include "core/hash.hpp"
#include "ethmeasure/core/error.hpp"
#include "storage/permissions.hpp"

namespace ethmeasure {
namespace {

// Seeds every checksum, so that a file with another layout or byte order fails the check.
constexpr std::uint64_t kFormatSeed = hash_text("ethmeasure part 1");
constexpr std::int64_t kFooterBytes = 16;  // the index's offset, and its checksum

std::uint64_t hash_bytes(std::uint64_t hash, const char* data, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, data + offset, std::min(sizeof word, bytes - offset));
    hash = mix_bits(hash ^ word);
  }
  return hash;
}

// Serializes or deserializes values, each followed by its checksum.
template <bool kReading>
class Archive {
 public:
  Archive(std::fstream& stream, std::int64_t file_bytes) : stream_(stream), limit_(file_bytes) {}

  // Returns whether the I/O succeeded and the checksum matches. T is const when writing.
  template <class T>
  bool transfer_checked(T& value) {
    hash_ = kFormatSeed;
    transfer(value);
    const std::uint64_t expected = hash_;
    std::uint64_t stored = expected;
    transfer(stored);
    return stream_.good() && stored == expected;
  }

 private:
  template <class T>
  void transfer_array(T* values, std::size_t count) {
    const auto bytes = static_cast<std::streamsize>(count * sizeof(T));
    if constexpr (kReading) {
      stream_.read(reinterpret_cast<char*>(values), bytes);
    } else {
      stream_.write(reinterpret_cast<const char*>(values), bytes);
    }
    hash_ = hash_bytes(hash_, reinterpret_cast<const char*>(values), bytes);
  }

  // Fails the stream if a count exceeds `bound`, so that damage cannot cause a huge allocation.
  std::size_t transfer_count(std::uint64_t count, std::uint64_t bound) {
    transfer_array(&count, 1);
    if (kReading && count > bound) stream_.setstate(std::ios::failbit);
    return kReading && !stream_ ? 0 : count;
  }

  template <class Variant, std::size_t... kIndex>
  static void emplace_alternative(Variant& variant, std::size_t index,
                                  std::index_sequence<kIndex...>) {
    ((index == kIndex ? void(variant.template emplace<kIndex>()) : void()), ...);
  }

  template <class Value>
  void transfer(Value& value) {
    using T = std::remove_const_t<Value>;
    if constexpr (std::is_same_v<T, bool>) {
      const bool flag = transfer_count(value ? 1 : 0, 1) != 0;
      if constexpr (kReading) value = flag;
    } else if constexpr (std::is_arithmetic_v<T>) {
      transfer_array(&value, 1);
    } else if constexpr (std::is_same_v<T, Record>) {
      transfer_all(value.attributes, value.datasets);
    } else if constexpr (std::is_same_v<T, Dataset>) {
      transfer_all(value.shape, value.values);
    } else if constexpr (std::is_same_v<T, CheckpointEntry>) {
      auto& key = value.key;
      transfer_all(key.run, key.work_items.first, key.work_items.last, key.work_item_count,
                   key.program_version, value.offset);
    } else if constexpr (requires { value.valueless_by_exception(); }) {
      constexpr std::size_t kSize = std::variant_size_v<T>;
      [[maybe_unused]] const std::size_t index = transfer_count(value.index(), kSize - 1);
      if constexpr (kReading) emplace_alternative(value, index, std::make_index_sequence<kSize>());
      std::visit([&](auto& alternative) { transfer(alternative); }, value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      transfer_map(value);
    } else {
      transfer_sequence(value);
    }
  }

  template <class... Values>
  void transfer_all(Values&... values) {
    (transfer(values), ...);
  }

  template <class Map>
  void transfer_map(Map& map) {
    [[maybe_unused]] const std::size_t count = transfer_count(map.size(), limit_);
    if constexpr (kReading) {
      for (std::size_t i = 0; i < count && stream_; ++i) {
        std::string name;
        transfer(name);
        transfer(map[name]);
      }
    } else {
      for (const auto& [name, value] : map) transfer_all(name, value);
    }
  }

  template <class Sequence>
  void transfer_sequence(Sequence& sequence) {
    using Element = typename Sequence::value_type;
    constexpr bool kTrivial = !std::is_same_v<Element, CheckpointEntry>;
    const std::size_t count =
        transfer_count(sequence.size(), limit_ / (kTrivial ? sizeof(Element) : kFooterBytes));
    if constexpr (kReading) sequence.resize(count);
    if constexpr (kTrivial) {
      transfer_array(sequence.data(), count);
    } else {
      for (auto& element : sequence) transfer(element);
    }
  }

  std::fstream& stream_;
  std::uint64_t limit_;
  std::uint64_t hash_ = kFormatSeed;
};

// `offset` is in bytes, and counts from the end of the file if it is negative.
template <class T>
std::optional<T> read_checked(const std::filesystem::path& path, std::int64_t offset) {
  std::fstream stream(path, std::ios::in | std::ios::binary | std::ios::ate);
  if (!stream && !is_missing(get_last_error())) {
    throw ResourceError(
        fmt::format("cannot read '{}': {}", path.string(), get_last_error().message()));
  }
  const std::int64_t bytes = stream.tellg();
  stream.seekg(offset < 0 ? bytes + offset : offset);
  T value{};
  if (!stream || !Archive<true>(stream, bytes).transfer_checked(value)) return {};
  return value;
}

}  // namespace

void write_checkpoint(const Output& output, const std::filesystem::path& path,
                      std::span<const PartialResult> results) {
  retry_with_backoff(output, [&] {
    const StagingDirectory staging(output);
    std::fstream stream(staging.file_path(), std::ios::out | std::ios::binary);
    // Whoever may read the results may merge this file. Without results, the umask applies.
    if (stream) std::ignore = copy_permissions(output.results_path(), staging.file_path());
    Archive<false> archive(stream, 0);
    std::vector<CheckpointEntry> index;
    for (const PartialResult& result : results) {
      index.push_back({result.key, stream.tellp()});
      archive.transfer_checked(result.record);
    }
    const std::int64_t index_offset = stream.tellp();
    archive.transfer_checked(index);
    archive.transfer_checked(index_offset);
    stream.close();
    if (stream) return staging.commit(path, StagingDirectory::CommitMode::kReplace);
    const std::error_code cause = get_last_error();
    if (!staging.is_revoked()) output.throw_error(cause);
    return false;
  });
}

std::optional<std::vector<CheckpointEntry>> read_checkpoint_index(
    const std::filesystem::path& path) {
  const std::optional<std::int64_t> offset = read_checked<std::int64_t>(path, -kFooterBytes);
  return offset ? read_checked<std::vector<CheckpointEntry>>(path, *offset) : std::nullopt;
}

std::optional<Record> read_checkpoint_record(const std::filesystem::path& path,
                                             std::int64_t offset) {
  return read_checked<Record>(path, offset);
}

}  // namespace ethmeasure
