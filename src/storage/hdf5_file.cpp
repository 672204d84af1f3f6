#include "storage/hdf5_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"
#include "storage/posix_file.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMetadataCacheBytes = kMiB;

std::string get_innermost_error() {
  std::string text;
  const H5E_walk2_t store_first = [](unsigned depth, const H5E_error2_t* error, void* output) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(output) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, store_first, &text);
  return text;
}

void validate_readable_file(const std::filesystem::path& path, const std::string& label) {
  revalidate_directory(path.has_parent_path() ? path.parent_path() : ".");
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError(fmt::format("cannot read '{}': {}", label, get_last_error().message()));
  }
  if (!is_regular_file(path)) {
    throw InputError(fmt::format("'{}' is a directory or a device: specify a regular file", label));
  }
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode, std::string label)
    : mode_(mode), label_(std::move(label)) {
  if (mode == Mode::kRead) validate_readable_file(path, label_);
  begin_operation();
  // At exit, HDF5 would try to close a file that could not be written, and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  make_types();
  make_properties();
  errno = 0;
  const unsigned flags = mode == Mode::kRead ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  file_ = make_handle(H5Fopen(path.c_str(), flags, make_access_properties()));
  if (mode == Mode::kCreate) {
    write_attribute(file_, "format_version", kFormatVersion);
    runs_ = make_handle(H5Gcreate2(file_, "runs", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    return;
  }
  check_format();
  runs_ = make_handle(H5Gopen2(file_, "runs", H5P_DEFAULT));
}

void Hdf5File::begin_operation() {
  constexpr std::size_t kHeadroomBytes = 8 * kMiB;
  void* const mapping =
      mmap(nullptr, kHeadroomBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  munmap(mapping, kHeadroomBytes);
  errno = 0;
}

void Hdf5File::close() {
  errno = 0;
  check_status(runs_.close());
  check_status(H5Fflush(file_, H5F_SCOPE_LOCAL));
  check_status(file_.close());
}

void Hdf5File::throw_error() const {
  const int cause = errno;
  if (mode_ == Mode::kRead && cause == ENOMEM) throw std::bad_alloc();
  if (mode_ == Mode::kRead && cause == ESTALE) {
    throw ResourceError(fmt::format(
        "'{}' was replaced by another node while it was being read: rerun the command", label_));
  }
  if (mode_ == Mode::kRead) {
    throw InputError(fmt::format(
        "'{}' is not an HDF5 file, or is truncated or damaged ({}). It was not modified: "
        "restore it from a backup, move it away, or specify another file",
        label_, get_innermost_error()));
  }
  const std::string reason =
      cause != 0 ? std::generic_category().message(cause) : get_innermost_error();
  // The file is left open: closing it would write again, and abort an HDF5 built with assertions.
  H5Iinc_ref(file_);
  throw ResourceError(fmt::format(
      "cannot write '{}': {}. Free disk space and rerun the command to resume", label_, reason));
}

void Hdf5File::check_format() const {
  const bool has_markers = check_status(H5Aexists(file_, "format_version")) > 0 &&
                           check_status(H5Lexists(file_, "runs", H5P_DEFAULT)) > 0;
  const auto version = has_markers ? read_attribute(file_, "format_version") : std::nullopt;
  if (!version || !std::holds_alternative<std::int64_t>(*version)) {
    throw InputError(fmt::format(
        "'{}' is an HDF5 file, but not a results file of ethmeasure: it lacks format_version or "
        "/runs. It was not modified: specify another file",
        label_));
  }
  if (std::get<std::int64_t>(*version) != kFormatVersion) {
    throw InputError(fmt::format(
        "'{}' has format version {}, and this ethmeasure supports version {}: use a later release",
        label_, std::get<std::int64_t>(*version), kFormatVersion));
  }
}

// The types that h5py reads as str, bool and complex128.
void Hdf5File::make_types() {
  string_type_ = make_handle(H5Tcopy(H5T_C_S1));
  check_status(H5Tset_size(string_type_, H5T_VARIABLE));
  check_status(H5Tset_cset(string_type_, H5T_CSET_UTF8));
  bool_type_ = make_handle(H5Tenum_create(H5T_NATIVE_INT8));
  for (const std::int8_t value : {0, 1}) {
    check_status(H5Tenum_insert(bool_type_, value == 0 ? "FALSE" : "TRUE", &value));
  }
  complex_type_ = make_handle(H5Tcreate(H5T_COMPOUND, sizeof(Complex)));
  check_status(H5Tinsert(complex_type_, "r", 0, H5T_NATIVE_DOUBLE));
  check_status(H5Tinsert(complex_type_, "i", sizeof(double), H5T_NATIVE_DOUBLE));
  scalar_space_ = make_handle(H5Screate(H5S_SCALAR));
}

// A run's attributes, links and small arrays stay within object headers, which is twice as fast as
// the default of heaps and trees, and puts them under a checksum.
void Hdf5File::make_properties() {
  constexpr unsigned kCompactEntries = 256;
  link_properties_ = make_handle(H5Pcreate(H5P_LINK_CREATE));
  check_status(H5Pset_create_intermediate_group(link_properties_, 1));
  check_status(H5Pset_char_encoding(link_properties_, H5T_CSET_UTF8));
  attribute_properties_ = make_handle(H5Pcreate(H5P_ATTRIBUTE_CREATE));
  check_status(H5Pset_char_encoding(attribute_properties_, H5T_CSET_UTF8));

  run_properties_ = make_handle(H5Pcreate(H5P_GROUP_CREATE));
  check_status(H5Pset_obj_track_times(run_properties_, false));
  check_status(H5Pset_attr_phase_change(run_properties_, kCompactEntries, kCompactEntries));
  check_status(H5Pset_link_phase_change(run_properties_, kCompactEntries, kCompactEntries));
  check_status(
      H5Pset_est_link_info(run_properties_, 60, 40));  // a header of about 3 KiB from the start

  contiguous_properties_ = make_handle(H5Pcreate(H5P_DATASET_CREATE));
  check_status(H5Pset_obj_track_times(contiguous_properties_, false));
  compact_properties_ = make_handle(H5Pcopy(contiguous_properties_));
  check_status(H5Pset_layout(compact_properties_, H5D_COMPACT));

  // Only string pointers are converted, and the default 1 MiB buffer would be zeroed on each call.
  transfer_properties_ = make_handle(H5Pcreate(H5P_DATASET_XFER));
  check_status(H5Pset_buffer(transfer_properties_, kKiB, nullptr, nullptr));
}

Hdf5Handle Hdf5File::make_access_properties() const {
  Hdf5Handle properties = make_handle(H5Pcreate(H5P_FILE_ACCESS));
  check_status(H5Pset_file_locking(properties, false, true));
  if (mode_ != Mode::kRead) {
    check_status(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V110));
  }
  // Each run is visited once, so a growing cache would only take memory.
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check_status(H5Pget_mdc_config(properties, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = kMetadataCacheBytes;
  check_status(H5Pset_mdc_config(properties, &cache));
  return properties;
}

}  // namespace ethmeasure
