#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

#include "app/command_line.hpp"
#include "app/startup.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure::app {
namespace {

constexpr int kFailureStatus = 1;
constexpr int kInputErrorStatus = 2;
constexpr int kResourceErrorStatus = 3;

[[gnu::used, gnu::section(".preinit_array")]] constinit auto preinit_hook = &limit_blas_startup;

std::atomic<bool> main_returned = false;

// Logs the error and returns the exit status.
int report_error(const std::exception& error, const Origins& origins) {
  if (const auto* input = dynamic_cast<const InputError*>(&error)) {
    const auto origin = origins.find(input->setting());
    spdlog::error("{}{}", origin == origins.end() ? "" : origin->second + ": ", error.what());
    return kInputErrorStatus;
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    spdlog::error("out of memory: request more, or set max-memory to the available memory");
    return kResourceErrorStatus;
  }
  const auto* system_error = dynamic_cast<const std::system_error*>(&error);
  if (system_error != nullptr &&
      (system_error->code() == std::errc::resource_unavailable_try_again ||
       system_error->code() == std::errc::not_enough_memory)) {
    spdlog::error("out of memory or threads ({}): raise ulimit -v, -d or -u", error.what());
    return kResourceErrorStatus;
  }
  spdlog::error("{}", error.what());
  return dynamic_cast<const ResourceError*>(&error) != nullptr ? kResourceErrorStatus
                                                               : kFailureStatus;
}

// An exception cannot leave an OpenMP region, so std::bad_alloc there ends in std::terminate.
[[noreturn]] void handle_terminate() {
  if (const std::exception_ptr exception = std::current_exception()) {
    try {
      std::rethrow_exception(exception);
    } catch (const std::exception& error) {
      std::_Exit(report_error(error, {}));
    }
  }
  std::abort();
}

// libgomp and OpenBLAS call exit(1) when they cannot create a thread or allocate memory.
void handle_exit() {
  if (main_returned) return;
  std::fputs("error: out of memory or threads: lower --threads, or raise ulimit -v, -d or -u\n",
             stderr);
  std::_Exit(kResourceErrorStatus);
}

int run_program(int argc, char** argv) {
  Origins origins;
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("ethmeasure"));
    spdlog::set_pattern("[%T] %^%l%$: %v");
    std::set_terminate(handle_terminate);
    std::atexit(handle_exit);
    const int status = run_command_line({argv + 1, argv + argc}, origins);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw ResourceError("cannot write to standard output: is the disk full?");
    }
    return status;
  } catch (const std::exception& error) {
    return report_error(error, origins);
  }
}

}  // namespace
}  // namespace ethmeasure::app

int main(int argc, char** argv) {
  const int status = ethmeasure::app::run_program(argc, argv);
  ethmeasure::app::main_returned = true;
  return status;
}
