#include "app/startup.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "backend/cpu/blas_threads.hpp"
#include "core/sizes.hpp"
#include "scheduling/address_space.hpp"
#include "scheduling/allocation.hpp"

// No library is initialized yet, so getenv(), setenv() and iostreams do not work here.
namespace ethmeasure {
namespace {

// For the other libraries, of which HDF5 does not survive every failed allocation.
constexpr double kMinHeapBytes = 32 * kMiB;

}  // namespace

void limit_blas_startup(int /*argc*/, char** argv, char** environment) {
  const std::optional<double> free_bytes = get_free_address_space();
  if (!free_bytes) return;
  const double min_bytes = static_cast<double>(cpu::get_blas_buffer_bytes()) + kMinHeapBytes;
  if (*free_bytes < min_bytes) {
    std::fprintf(stderr,
                 "error: starting needs %.0f MiB of address space, and ulimit -v or -d leaves %.0f "
                 "MiB: raise the limit\n",
                 min_bytes / kMiB, *free_bytes / kMiB);
    std::_Exit(3);
  }

  std::string saved_entry = std::string(kSavedThreadsVariable) + '=';
  std::vector<const char*> entries = {"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"};
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    const std::string_view name = entry.substr(0, entry.find('='));
    if (name == kSavedThreadsVariable) return;  // this is the second execution
    if (name == "OMP_NUM_THREADS") {
      saved_entry = std::string(kSavedThreadsVariable).append(entry.substr(name.size()));
    } else if (name != "OPENBLAS_NUM_THREADS") {
      entries.push_back(*environment);
    }
  }
  entries.insert(entries.end(), {saved_entry.c_str(), nullptr});
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* program = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  execve(program, argv, const_cast<char**>(entries.data()));
  std::perror("error: cannot restart with one BLAS thread under ulimit -v or -d");
  std::_Exit(3);
}

}  // namespace ethmeasure
