#pragma once

#include <filesystem>
#include <system_error>

namespace ethmeasure {

// Gives `target` the group, mode, ACLs and extended attributes of `source`, and also its owner if
// the process is privileged. Both are files or both are directories.
//
// Returns the first error. A group that the process may not assign is an error only if the mode
// grants it other rights than it grants to everyone.
[[nodiscard]] std::error_code copy_permissions(const std::filesystem::path& source,
                                               const std::filesystem::path& target);

}  // namespace ethmeasure
