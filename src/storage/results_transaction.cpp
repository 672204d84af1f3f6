#include "storage/results_transaction.hpp"

#include <fmt/format.h>

#include "ethmeasure/core/error.hpp"
#include "storage/hdf5_file.hpp"
#include "storage/hdf5_image.hpp"
#include "storage/permissions.hpp"

namespace ethmeasure {

ResultsTransaction::ResultsTransaction(const Output& output)
    : output_(output), staging_(output, kTransactionExtension) {
  staging_.revoke_other_transactions();
  const ResultsGuard guard(output.results_path());
  original_ = guard.signature();
  index_ = output.read_valid_index();
  output.check_writable();
  run_unless_aborted([&] {
    std::error_code error;
    if (original_) {
      copy_file(output.results_path(), staging_.file_path(), error);
    } else {
      error = write_empty_hdf5_file(staging_.file_path());
    }
    if (error) output.throw_error(error);
    copy_original_permissions();
    file_ = std::make_unique<Hdf5File>(
        staging_.file_path(), original_ ? Hdf5File::Mode::kAppend : Hdf5File::Mode::kCreate,
        output.label());
  });
}

ResultsTransaction::~ResultsTransaction() = default;

void ResultsTransaction::add(const std::string& run, const Record& record) {
  if (file_ && staging_.is_known_revoked()) file_.reset();
  if (!file_ || index_.runs.contains(run)) return;
  if (index_.user_entries.contains(run)) {
    throw InputError(fmt::format(
        "'/runs/{}' in '{}' is not a run, but has the name of one: rename or delete that entry, "
        "and rerun the command",
        run, output_.label()));
  }
  index_.runs.insert(run);
  changed_ = true;
  run_unless_aborted([&] { file_->write(run, record); });
}

bool ResultsTransaction::commit() {
  if (file_) run_unless_aborted([&] { file_->close(); });
  // The slow sync precedes the checks, so that the rename follows them immediately.
  if (file_ && changed_) {
    run_unless_aborted([&] {
      if (const auto error = sync_to_disk(staging_.file_path())) output_.throw_error(error);
      copy_original_permissions();
    });
  }
  if (!file_) return false;
  const std::optional<FileSignature> staged = ResultsGuard(staging_.file_path()).signature();
  const ResultsGuard guard(output_.results_path());
  output_.validate_no_writer(guard);
  if (!staged || guard.error() || guard.signature() != original_) return false;
  if (!changed_) return true;
  using enum StagingDirectory::CommitMode;
  if (!staging_.commit(output_.results_path(), original_ ? kReplace : kCreate)) return false;
  output_.cache_index(*staged, index_);
  return true;
}

void ResultsTransaction::copy_original_permissions() const {
  if (!original_) return;
  if (const std::error_code error =
          copy_permissions(output_.results_path(), staging_.file_path())) {
    throw ResourceError(fmt::format(
        "cannot preserve the group, mode and extended attributes of '{0}': {1}. It was not "
        "modified, and new work stays in '{0}.parts'. Give it a group that you belong to, or let a "
        "member of its group run `ethmeasure merge`",
        output_.label(), error.message()));
  }
}

// An I/O error is expected once another process has removed the copy or changed the original.
void ResultsTransaction::run_unless_aborted(const std::function<void()>& operation) {
  try {
    operation();
  } catch (const std::runtime_error&) {
    file_.reset();
    if (!staging_.is_revoked() && output_.read_signature() == original_) throw;
  }
}

}  // namespace ethmeasure
