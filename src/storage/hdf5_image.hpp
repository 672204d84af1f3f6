#pragma once

#include <filesystem>
#include <system_error>

// Access to the bytes of an HDF5 file, for what the library's interface does not offer.
namespace ethmeasure {

// Writes an HDF5 file with an empty root group to `path`. This replaces H5Fcreate(), which aborts
// in a build with assertions if another process removes `path` during the call.
[[nodiscard]] std::error_code write_empty_hdf5_file(const std::filesystem::path& path);

// Returns whether the superblock of the open file `descriptor` is marked as open for writing. HDF5
// sets that flag from H5Fopen() to H5Fclose(), with or without file locking.
[[nodiscard]] bool has_write_access_flag(int descriptor);

}  // namespace ethmeasure
