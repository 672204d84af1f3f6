#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ethmeasure/core/record.hpp"
#include "storage/output.hpp"

namespace ethmeasure {

class Hdf5File;

// A private copy of a results file, to which runs are added and which then replaces the original.
//
// A transaction creates its staging directory, revokes all other transactions, and only then copies
// the results. So at most one of two concurrent transactions commits, and each committed file holds
// all the runs of its predecessor, without a lock.
class ResultsTransaction {
 public:
  // Throws like Output::read_valid_index(), or ResourceError if the copy cannot be written.
  explicit ResultsTransaction(const Output& output);
  ~ResultsTransaction();

  [[nodiscard]] const RunNames& runs() const { return index_.runs; }
  // Does nothing if `run` is already stored. Throws InputError if a user's entry has that name.
  void add(const std::string& run, const Record& record);
  // Returns whether commit() is already known to fail.
  [[nodiscard]] bool is_aborted() const { return !file_; }
  // Replaces the results file. Returns false if the transaction was revoked or another program has
  // changed the file. Throws ResourceError if the file is open for writing, or its permissions
  // cannot be preserved.
  [[nodiscard]] bool commit();

 private:
  void run_unless_aborted(const std::function<void()>& operation);
  void copy_original_permissions() const;

  Output output_;
  StagingDirectory staging_;
  std::optional<FileSignature> original_;  // of the copied file, if there was one
  ResultsIndex index_;
  bool changed_ = false;
  std::unique_ptr<Hdf5File> file_;  // null once the transaction is aborted
};

}  // namespace ethmeasure
