#include "storage/system_call_hooks.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace ethmeasure::test {
namespace {

SystemCallHooks* active_hooks = nullptr;

// Returns whether the call must fail, and then sets errno.
bool run_hook(SystemCallHooks::Hook SystemCallHooks::* hook) {
  if (active_hooks == nullptr || !(active_hooks->*hook)) return false;
  const int error = (active_hooks->*hook)();
  if (error != 0) errno = error;
  return error != 0;
}

}  // namespace

SystemCallHooks::SystemCallHooks() { active_hooks = this; }
SystemCallHooks::~SystemCallHooks() { active_hooks = nullptr; }

// These replace the C library's definitions.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int link(const char* source, const char* target) noexcept {
  return run_hook(&SystemCallHooks::on_link) ? -1 : linkat(AT_FDCWD, source, AT_FDCWD, target, 0);
}

extern "C" int rename(const char* source, const char* target) noexcept {
  return run_hook(&SystemCallHooks::on_rename) ? -1 : renameat(AT_FDCWD, source, AT_FDCWD, target);
}

extern "C" int flock(int descriptor, int operation) noexcept {
  if (run_hook(&SystemCallHooks::on_flock)) return -1;
  return static_cast<int>(syscall(SYS_flock, descriptor, operation));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace ethmeasure::test
