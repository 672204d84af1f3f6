#include "storage/results_guard.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "storage/hdf5_image.hpp"

namespace ethmeasure {
namespace {

constexpr int kMaxStaleAttempts = 10;

}  // namespace

ResultsGuard::ResultsGuard(const std::filesystem::path& path) {
  struct stat status = {};
  for (int attempt = 0; attempt < kMaxStaleAttempts; ++attempt) {
    revalidate_directory(path.parent_path());
    error_ = file_.emplace(path).error();
    if (error_) {
      if (error_.value() == ESTALE) continue;
      break;
    }
    // Any other failure means that the file system has no locks.
    has_writer_ = (flock(file_->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                  has_write_access_flag(file_->get());
    if (fstat(file_->get(), &status) != 0) error_ = get_last_error();
    if (error_.value() != ESTALE) break;
  }
  if (!error_) {
    signature_ = {status.st_ino, status.st_size,
                  status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec};
  }
  if (error_.value() == ENOENT || error_.value() == ENOTDIR) error_.clear();
}

}  // namespace ethmeasure
