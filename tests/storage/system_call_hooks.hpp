#pragma once

#include <functional>

namespace ethmeasure::test {

// Intercepts system calls of the test program while it exists, to simulate other file systems.
// Each hook runs before its call, and returns the errno to fail with, or 0 to let the call proceed.
struct SystemCallHooks {
  SystemCallHooks();
  SystemCallHooks(const SystemCallHooks&) = delete;
  SystemCallHooks& operator=(const SystemCallHooks&) = delete;
  ~SystemCallHooks();

  using Hook = std::function<int()>;
  Hook on_link;
  Hook on_rename;
  Hook on_flock;
};

}  // namespace ethmeasure::test
