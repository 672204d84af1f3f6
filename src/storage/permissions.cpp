#include "storage/permissions.hpp"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "storage/posix_file.hpp"

namespace ethmeasure {
namespace {

namespace fs = std::filesystem;

// Returns the readable extended attributes by name: none if the file system does not support them.
std::map<std::string, std::string> read_extended_attributes(const fs::path& path) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
  std::map<std::string, std::string> attributes;
  std::string buffer(XATTR_SIZE_MAX, '\0');
  for (const auto characters : std::views::split(names, '\0')) {
    const std::string name(std::from_range, characters);
    if (name.empty()) continue;
    const ssize_t size = getxattr(path.c_str(), name.c_str(), buffer.data(), buffer.size());
    if (size >= 0) attributes[name] = buffer.substr(0, size);
  }
  return attributes;
}

// ACLs are in "system.". The other namespaces, such as "security.", may need privileges.
bool is_required(const std::string& name) {
  return name.starts_with("user.") || name.starts_with("system.");
}

std::error_code copy_extended_attributes(const fs::path& source, const fs::path& target) {
  const auto expected = read_extended_attributes(source);
  const auto actual = read_extended_attributes(target);
  for (const std::string& name : std::views::keys(actual)) {
    if (expected.contains(name) || !is_required(name)) continue;
    // For example an ACL that `target` inherited from its directory.
    if (removexattr(target.c_str(), name.c_str()) != 0) return get_last_error();
  }
  for (const auto& [name, value] : expected) {
    if (actual.contains(name) && actual.at(name) == value) continue;
    const int status = setxattr(target.c_str(), name.c_str(), value.data(), value.size(), 0);
    if (status != 0 && is_required(name)) return get_last_error();
  }
  return {};
}

}  // namespace

// Only what differs is set, because a file system with fixed permissions rejects the calls.
std::error_code copy_permissions(const fs::path& source, const fs::path& target) {
  struct stat expected = {};
  struct stat actual = {};
  if (stat(source.c_str(), &expected) != 0 || stat(target.c_str(), &actual) != 0) {
    return get_last_error();
  }
  const bool owner_copied = actual.st_uid != expected.st_uid &&
                            chown(target.c_str(), expected.st_uid, expected.st_gid) == 0;
  const bool group_matters = (expected.st_mode & S_IRWXG) >> 3U != (expected.st_mode & S_IRWXO);
  if (!owner_copied && actual.st_gid != expected.st_gid &&
      chown(target.c_str(), actual.st_uid, expected.st_gid) != 0 && group_matters) {
    return get_last_error();
  }
  if (const std::error_code error = copy_extended_attributes(source, target)) return error;
  if (stat(target.c_str(), &actual) != 0 ||
      (actual.st_mode != expected.st_mode &&
       chmod(target.c_str(), expected.st_mode & ALLPERMS) != 0)) {
    return get_last_error();
  }
  return {};
}

}  // namespace ethmeasure
