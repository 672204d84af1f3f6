#include "storage/output.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <random>
#include <thread>

#include "core/hash.hpp"
#include "ethmeasure/core/error.hpp"
#include "storage/hdf5_file.hpp"
#include "storage/permissions.hpp"

namespace ethmeasure {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "ethmeasure-";
constexpr int kMaxAttempts = 200;
constexpr int kMaxDoublings = 14;
constexpr int kMaxLinks = 40;
constexpr int kMaxReadAttempts = 10;
constexpr int kMaxDeniedAttempts = 5;

std::uint64_t generate_random_bits() {
  std::random_device device;
  return (std::uint64_t{device()} << 32U) | device();
}

// Unlike canonical(), this also follows a link to a file that does not exist yet.
fs::path resolve_symlinks(fs::path path) {
  std::error_code error;
  for (int link_count = 0; link_count < kMaxLinks && is_symlink(path, error); ++link_count) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

}  // namespace

Output::Output(const fs::path& path)
    : label_(path.string()),
      results_(resolve_symlinks(absolute(path))),
      directory_(results_.string() + ".parts") {}

const ResultsIndex& Output::read_index() const {
  for (int attempt = 1;; ++attempt) {
    const std::optional<FileSignature> signature = read_signature();
    if (!signature) *cache_ = {};
    if (signature == cache_->signature) return cache_->index;
    // A read error says nothing about a file that was replaced or modified meanwhile.
    const auto should_retry = [&] {
      return attempt < kMaxReadAttempts && read_signature() != signature;
    };
    try {
      const Hdf5File file(results_, Hdf5File::Mode::kRead, label_);
      *cache_ = {signature, file.read_index(Hdf5File::Verification::kFull)};
      if (cache_->index.damaged_runs.empty() || !should_retry()) return cache_->index;
    } catch (const std::runtime_error&) {
      validate_no_writer(ResultsGuard(results_));
      if (!should_retry()) throw;
    }
  }
}

const ResultsIndex& Output::read_valid_index() const {
  validate_no_writer(ResultsGuard(results_));
  const ResultsIndex& index = read_index();
  if (index.damaged_runs.empty()) return index;
  validate_no_writer(ResultsGuard(results_));  // one may have opened the file during the read
  throw InputError(fmt::format(
      "'{0}' is damaged: {1} of its {2} runs cannot be read, such as {3}. It was not modified, and "
      "any new work stays in '{0}.parts'. Restore it from a backup, or move it away, and rerun the "
      "command to recompute the missing runs",
      label_, index.damaged_runs.size(), index.runs.size(), *index.damaged_runs.begin()));
}

void Output::validate_undamaged() const {
  if (!ResultsGuard(results_).has_writer()) static_cast<void>(read_valid_index());
}

void Output::cache_index(const FileSignature& signature, ResultsIndex index) const {
  *cache_ = {signature, std::move(index)};
}

void Output::validate_no_writer(const ResultsGuard& guard) const {
  if (!guard.has_writer()) return;
  throw ResourceError(fmt::format(
      "'{0}' is open for writing in another program. It was not modified, and new work stays in "
      "'{0}.parts'. Close it there and rerun the command. If that program was killed, first open "
      "the file with h5py in mode r+ and close it",
      label_));
}

void Output::check_writable() const {
  if (access(results_.c_str(), W_OK) != 0 && !is_missing(get_last_error()))
    throw_error(get_last_error());
  const StagingDirectory probe(*this);
}

std::optional<FileSignature> Output::read_signature() const {
  const ResultsGuard guard(results_);
  if (guard.error()) {
    throw InputError(fmt::format("cannot read '{}': {}", label_, guard.error().message()));
  }
  return guard.signature();
}

std::error_code Output::create_shared_directory(const fs::path& path) const {
  if (mkdir(path.c_str(), ACCESSPERMS) != 0) return get_last_error();
  // In a sticky directory such as /tmp, users cannot replace each other's files.
  const fs::path parent = results_.parent_path();
  std::error_code ignored;  // the work can still be saved
  if ((status(parent, ignored).permissions() & fs::perms::sticky_bit) == fs::perms::none) {
    ignored = copy_permissions(parent, path);
  }
  return {};
}

std::vector<fs::path> Output::list_files(std::string_view extension) const {
  revalidate_directory(results_.parent_path());
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(directory_, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with(kPrefix) && name.ends_with(extension)) paths.push_back(entry->path());
  }
  if (error && !is_missing(error)) throw_error(error);
  std::ranges::sort(paths);
  return paths;
}

fs::path Output::get_file_path(std::string_view id, std::string_view extension) const {
  return directory_ / fmt::format("{}{}{}", kPrefix, id, extension);
}

fs::path Output::make_unique_path(std::string_view extension) const {
  return get_file_path(
      fmt::format("{:016x}{:016x}", generate_random_bits(), generate_random_bits()), extension);
}

void Output::remove_directory_if_empty() const { rmdir(directory_.c_str()); }

void Output::revoke_staging_directories(std::string_view extension, const fs::path& except) const {
  for (const fs::path& other : list_files(extension)) {
    if (other == except) continue;
    // The rename atomically invalidates the owner's path.
    const fs::path revoked_path = make_unique_path(kTransactionExtension);
    std::error_code error;
    rename(other, revoked_path, error);
    if (error && !is_missing(error)) throw_error(error);
    remove_all(revoked_path, error);
  }
}

void Output::throw_error(std::error_code cause) const {
  throw ResourceError(fmt::format(
      "cannot write '{0}' or the directory '{0}.parts': {1}. The output needs an existing, "
      "writable directory with free space; existing checkpoints are kept",
      label_, cause.message()));
}

StagingDirectory::StagingDirectory(const Output& output, std::string_view extension)
    : output_(output), directory_(output.make_unique_path(extension)) {
  int denied_count = 0;
  retry_with_backoff(output, [&] {
    revalidate_directory(output.results_path().parent_path());
    std::error_code error = output.create_shared_directory(output.checkpoint_directory());
    if (!error) error = sync_to_disk(output.results_path().parent_path());
    if (error && error != std::errc::file_exists) output.throw_error(error);
    error = output.create_shared_directory(directory_);
    if (!error) return true;
    // Another process may have just removed the empty parent directory (but never a symbolic link),
    // or created it and not yet set its permissions.
    if (is_missing(error) && !is_symlink(output.checkpoint_directory())) return false;
    if (error == std::errc::permission_denied && ++denied_count < kMaxDeniedAttempts) return false;
    output.throw_error(error);
  });
}

StagingDirectory::~StagingDirectory() {
  std::error_code ignored;
  remove_all(directory_, ignored);
  output_.remove_directory_if_empty();
}

bool StagingDirectory::is_known_revoked() const { return access(directory_.c_str(), F_OK) != 0; }

bool StagingDirectory::commit(const fs::path& target, CommitMode mode) const {
  std::error_code error = sync_to_disk(file_path());
  if (!error && mode == CommitMode::kCreate) error = link_or_rename(file_path(), target);
  if (!error && mode == CommitMode::kReplace) rename(file_path(), target, error);
  if (!error) error = sync_to_disk(target.parent_path());
  if (error && error != std::errc::file_exists && !is_missing(error) && !is_revoked()) {
    output_.throw_error(error);
  }
  return !error;
}

void retry_with_backoff(const Output& output, const std::function<bool()>& attempt) {
  using Clock = std::chrono::steady_clock;
  Clock::duration max_duration = std::chrono::milliseconds(10);
  for (int count = 1; count <= kMaxAttempts; ++count) {
    const Clock::time_point start = Clock::now();
    if (attempt()) return;
    max_duration = std::max(max_duration, Clock::now() - start);
    const std::optional<FileSignature> before = output.read_signature();
    const double interval_count =
        std::ldexp(to_unit_interval(generate_random_bits()), std::min(count, kMaxDoublings));
    for (int interval = 0; interval < interval_count && output.read_signature() == before;
         ++interval) {
      std::this_thread::sleep_for(max_duration * std::min(1.0, interval_count - interval));
    }
  }
  output.throw_error(std::make_error_code(std::errc::device_or_resource_busy));
}

}  // namespace ethmeasure
