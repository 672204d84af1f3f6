#include "storage/posix_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace ethmeasure {

namespace fs = std::filesystem;

// Without O_NONBLOCK, opening a FIFO would hang.
FileDescriptor::FileDescriptor(const fs::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      error_(descriptor_ < 0 ? get_last_error() : std::error_code()) {}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::error_code get_last_error() { return {errno, std::generic_category()}; }

bool is_missing(std::error_code error) {
  return error.value() == ENOENT || error.value() == ESTALE;
}

// By close-to-open consistency, open() fetches the directory's attributes from the server.
void revalidate_directory(const fs::path& directory) { const FileDescriptor opened(directory); }

bool is_removed(const fs::path& path) {
  revalidate_directory(path.parent_path());
  const std::error_code error = FileDescriptor(path).error();
  return is_missing(error) || error.value() == ENOTDIR;
}

std::error_code sync_to_disk(const fs::path& path) {
  const FileDescriptor file(path);
  if (file.error()) return file.error();
  // EINVAL: the file system cannot sync a directory.
  return fsync(file.get()) == 0 || errno == EINVAL ? std::error_code() : get_last_error();
}

std::error_code link_or_rename(const fs::path& source, const fs::path& target) {
  if (link(source.c_str(), target.c_str()) == 0) return {};
  std::error_code error = get_last_error();
  if (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS) rename(source, target, error);
  return error;
}

}  // namespace ethmeasure
