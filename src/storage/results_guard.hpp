#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>

#include "storage/posix_file.hpp"

namespace ethmeasure {

// Changes whenever a file is modified or replaced.
struct FileSignature {
  std::uint64_t inode = 0;
  std::int64_t size_bytes = 0;
  std::int64_t modified_nanoseconds = 0;

  bool operator==(const FileSignature&) const = default;
};

// Opens the current results file, bypassing NFS's caches, and holds a shared lock on it. Where
// locks work, HDF5 writers cannot open the file meanwhile. It never waits, and readers and other
// guards are unaffected.
class ResultsGuard {
 public:
  explicit ResultsGuard(const std::filesystem::path& path);

  // Empty if the file is missing or cannot be opened.
  [[nodiscard]] const std::optional<FileSignature>& signature() const { return signature_; }
  // Why an existing file cannot be opened.
  [[nodiscard]] std::error_code error() const { return error_; }
  // Whether another program has the file open for writing, or exited without closing it.
  [[nodiscard]] bool has_writer() const { return has_writer_; }

 private:
  std::optional<FileDescriptor> file_;
  std::optional<FileSignature> signature_;
  std::error_code error_;
  bool has_writer_ = false;
};

}  // namespace ethmeasure
