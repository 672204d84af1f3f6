#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "storage/results_file.hpp"
#include "storage/results_guard.hpp"
#include "storage/results_index.hpp"

namespace ethmeasure {

// The extension of every staging directory, and that of a ResultsTransaction's.
inline constexpr std::string_view kStagingExtension = ".tmp";
inline constexpr std::string_view kTransactionExtension = ".draft.tmp";

// A results file and its checkpoint directory, FILE.parts. Any number of processes may share them.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);

  [[nodiscard]] const std::string& label() const { return label_; }  // the path as given
  [[nodiscard]] const std::filesystem::path& results_path() const { return results_; }
  [[nodiscard]] const std::filesystem::path& checkpoint_directory() const { return directory_; }

  // Returns the runs in the results file: none if there is no file. Throws like read_valid_index().
  [[nodiscard]] RunNames read_stored_runs() const { return read_valid_index().runs; }
  // Returns the verified entries of the results file, even if it has damaged runs or a writer.
  // Reads the file only if it has changed since the last call. Throws if it cannot be opened.
  [[nodiscard]] const ResultsIndex& read_index() const;
  // Also throws ResourceError if the file has a writer, and InputError if it has damaged runs.
  [[nodiscard]] const ResultsIndex& read_valid_index() const;
  // Throws InputError if the file has damaged runs. Skips a file with a writer, which may only have
  // unflushed changes.
  void validate_undamaged() const;
  // Records the entries of a file that this process has written, so that they are not read back.
  void cache_index(const FileSignature& signature, ResultsIndex index) const;
  // Throws ResourceError if `guard` found a writer.
  void validate_no_writer(const ResultsGuard& guard) const;
  // Throws ResourceError unless the results file and the checkpoint directory are writable.
  void check_writable() const;
  // Returns the signature of the results file, if there is one.
  [[nodiscard]] std::optional<FileSignature> read_signature() const;
  // Creates a directory with the permissions of the one that holds the results file, so that the
  // same users can write to both.
  [[nodiscard]] std::error_code create_shared_directory(const std::filesystem::path& path) const;

  // Returns this program's entries in the checkpoint directory that end in `extension`, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> list_files(std::string_view extension) const;
  [[nodiscard]] std::filesystem::path get_file_path(std::string_view id,
                                                    std::string_view extension) const;
  // Returns a random path in the checkpoint directory that ends in `extension`.
  [[nodiscard]] std::filesystem::path make_unique_path(std::string_view extension) const;
  void remove_directory_if_empty() const;
  // Removes the staging directories that end in `extension`, other than `except`. None of them can
  // be committed after this returns.
  void revoke_staging_directories(std::string_view extension,
                                  const std::filesystem::path& except = {}) const;

  [[noreturn]] void throw_error(std::error_code cause) const;

 private:
  struct CachedIndex {
    std::optional<FileSignature> signature;
    ResultsIndex index;
  };

  std::string label_;
  std::filesystem::path results_;  // with symbolic links resolved, since a rename replaces it
  std::filesystem::path directory_;
  std::shared_ptr<CachedIndex> cache_ = std::make_shared<CachedIndex>();  // shared by copies
};

// A private directory in which a file is written before it is committed. Other processes may revoke
// (remove) it at any time, since they cannot distinguish it from one left by a killed process.
class StagingDirectory {
 public:
  explicit StagingDirectory(const Output& output, std::string_view extension = kStagingExtension);
  StagingDirectory(const StagingDirectory&) = delete;
  StagingDirectory& operator=(const StagingDirectory&) = delete;
  ~StagingDirectory();

  [[nodiscard]] std::filesystem::path file_path() const { return directory_ / "staged"; }
  // Returns whether another process has removed the directory.
  [[nodiscard]] bool is_revoked() const { return is_removed(directory_); }
  // Like is_revoked(), but may answer from NFS's cache, and then misses a recent removal.
  [[nodiscard]] bool is_known_revoked() const;
  void revoke_other_transactions() const {
    output_.revoke_staging_directories(kTransactionExtension, directory_);
  }
  enum class CommitMode : std::uint8_t { kCreate, kReplace };
  // Moves the file to `target`, atomically and durably. Returns false if the directory was revoked,
  // or if `target` exists and `mode` is kCreate. Throws ResourceError.
  [[nodiscard]] bool commit(const std::filesystem::path& target, CommitMode mode) const;

 private:
  Output output_;
  std::filesystem::path directory_;
};

// Calls `attempt` until it returns true, with randomized exponential backoff. A change of the
// results file ends the delay early. Throws ResourceError after 200 attempts.
void retry_with_backoff(const Output& output, const std::function<bool()>& attempt);

}  // namespace ethmeasure
