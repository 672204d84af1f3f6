#pragma once

#include <filesystem>
#include <system_error>

namespace ethmeasure {

// Owns a read-only descriptor of a file or directory.
class FileDescriptor {
 public:
  // Does not throw: if open() fails, error() gives the cause.
  explicit FileDescriptor(const std::filesystem::path& path);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  [[nodiscard]] int get() const { return descriptor_; }
  [[nodiscard]] std::error_code error() const { return error_; }

 private:
  int descriptor_;
  std::error_code error_;
};

// Returns errno as an error code.
[[nodiscard]] std::error_code get_last_error();

// Returns whether `error` is ENOENT, or ESTALE: NFS's error for a file that another node removed.
[[nodiscard]] bool is_missing(std::error_code error);

// Makes an NFS client discard its cached look-ups in `directory` if another node has changed it.
// The client also caches failed look-ups, and would otherwise miss a new file (see nfs(5)).
void revalidate_directory(const std::filesystem::path& directory);

// Returns whether `path` is missing after its directory was revalidated.
[[nodiscard]] bool is_removed(const std::filesystem::path& path);

// Waits until the contents of a file, or the entries of a directory, are on disk.
[[nodiscard]] std::error_code sync_to_disk(const std::filesystem::path& path);

// Gives the file `source` the name `target`, or returns EEXIST if the file server has that name.
// Without hard links this is a rename, so the caller must have checked that `target` is missing.
[[nodiscard]] std::error_code link_or_rename(const std::filesystem::path& source,
                                             const std::filesystem::path& target);

}  // namespace ethmeasure
