#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/results_file.hpp"
#include "storage/results_index.hpp"

namespace ethmeasure {

// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  explicit Hdf5Handle(hid_t id) : id_(id) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Handle() { close(); }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

  // Returns a negative value on failure. Closing may write, so a writer must check it.
  int close() { return id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// An open results file. Failures throw InputError when reading, and ResourceError when writing.
class Hdf5File {
 public:
  enum class Mode : std::uint8_t { kRead, kCreate, kAppend };
  // What read_index() checks of each run: its group's header, or all its metadata and small arrays.
  enum class Verification : std::uint8_t { kGroupHeader, kFull };

  // `label` names the file in messages. For kCreate, `path` must be from write_empty_hdf5_file().
  Hdf5File(const std::filesystem::path& path, Mode mode, std::string label);

  [[nodiscard]] ResultsIndex read_index(Verification verification) const;
  [[nodiscard]] Record read(const std::string& run, const NameFilter& datasets,
                            const NameFilter& attributes) const;
  void write(const std::string& run, const Record& record);
  // Flushes and closes the file. Written runs may be incomplete until this returns.
  void close();

 private:
  template <class Status>
  Status check_status(Status status) const {
    if (status < 0) throw_error();
    return status;
  }
  [[nodiscard]] Hdf5Handle make_handle(hid_t id) const { return Hdf5Handle(check_status(id)); }
  [[noreturn]] void throw_error() const;
  // Clears errno. Throws std::bad_alloc if memory is nearly exhausted, since HDF5 can corrupt the
  // heap after a failed allocation.
  static void begin_operation();

  void make_types();
  void make_properties();
  [[nodiscard]] Hdf5Handle make_access_properties() const;
  void check_format() const;

  // Returns an invalid handle if the entry `name` under /runs is not a run.
  [[nodiscard]] Hdf5Handle open_if_run(const std::string& name) const;
  void verify_run(hid_t run) const;

  [[nodiscard]] std::vector<std::string> read_link_names(hid_t group) const;
  [[nodiscard]] std::optional<Attribute> read_attribute(hid_t object,
                                                        const std::string& name) const;
  [[nodiscard]] std::optional<Dataset> read_dataset(hid_t dataset) const;
  void read_datasets(hid_t group, const std::string& prefix, const NameFilter& requested,
                     Record& record) const;

  void write_attribute(hid_t object, const std::string& name, const Attribute& value);
  void write_dataset(hid_t group, const std::string& name, const Dataset& dataset);

  Mode mode_;
  std::string label_;
  Hdf5Handle file_;  // declared first, so that it is closed last
  Hdf5Handle runs_;
  Hdf5Handle string_type_, bool_type_, complex_type_, scalar_space_;
  Hdf5Handle link_properties_, attribute_properties_, run_properties_;
  Hdf5Handle compact_properties_, contiguous_properties_, transfer_properties_;
};

}  // namespace ethmeasure
