#include "storage/hdf5_image.hpp"

#include <unistd.h>

#include <array>
#include <fstream>
#include <string_view>

#include "storage/posix_file.hpp"

namespace ethmeasure {
namespace {

using namespace std::string_view_literals;

// The layout of HDF5 1.8 and later. Integers are little-endian.
constexpr std::string_view kEmptyFile =
    "\x89HDF\r\n\x1a\n"                 // superblock: signature
    "\x02\x08\x08\x00"                  // version, size of offsets, size of lengths, flags
    "\0\0\0\0\0\0\0\0"                  // base address
    "\xff\xff\xff\xff\xff\xff\xff\xff"  // no superblock extension
    "\x57\0\0\0\0\0\0\0"                // end of file
    "\x30\0\0\0\0\0\0\0"                // address of the root group
    "\x42\x1f\x0a\x6e"                  // checksum
    "OHDR\x02\x00\x1c"                  // root group: signature, version, flags, size of messages
    "\x02\x12\0\0\0\0"                  // link info message
    "\xff\xff\xff\xff\xff\xff\xff\xff"  // no fractal heap
    "\xff\xff\xff\xff\xff\xff\xff\xff"  // no name index
    "\x0a\x02\0\x01\0\0"                // group info message
    "\x6c\x67\xdd\x5f"sv;               // checksum

constexpr std::size_t kVersionOffset = 8;
constexpr std::size_t kFlagsOffset = 11;  // from superblock version 2 on
constexpr char kWriteAccessFlag = 1;

}  // namespace

std::error_code write_empty_hdf5_file(const std::filesystem::path& path) {
  std::ofstream stream(path, std::ios::binary);
  stream << kEmptyFile;
  stream.close();
  return stream ? std::error_code() : get_last_error();
}

bool has_write_access_flag(int descriptor) {
  std::array<char, kFlagsOffset + 1> header{};
  return pread(descriptor, header.data(), header.size(), 0) == std::ssize(header) &&
         kEmptyFile.starts_with(std::string_view(header.data(), kVersionOffset)) &&
         header[kVersionOffset] >= 2 && (header[kFlagsOffset] & kWriteAccessFlag) != 0;
}

}  // namespace ethmeasure
