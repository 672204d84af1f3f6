#include "scheduling/machine.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/sizes.hpp"
#include "scheduling/address_space.hpp"
#include "scheduling/allocation.hpp"

namespace ethmeasure {
namespace {

constexpr double kProgramBytes = 24 * kMiB;
constexpr double kCudaHostBytes = 520 * kMiB;
// For the kernels and handles that CUDA's libraries load when they are first used.
constexpr double kGpuReserveBytes = 768 * kMiB;
constexpr double kModelHostBytes = 16384 * kGiB;
constexpr double kModelGpuBytes = 78 * kGiB;

}  // namespace

Machine::Machine(const Job& job, int threads, double allotted_bytes)
    : threads_(threads),
      gpu_(job.gpu),
      max_memory_(job.max_memory ? static_cast<double>(*job.max_memory)
                                 : std::numeric_limits<double>::infinity()),
      host_bytes_(std::min(allotted_bytes - get_program_bytes(), max_memory_ - kProgramBytes)) {}

Machine Machine::make_allotted(const Job& job, const GpuFactory& make_gpu) {
  const int requested_threads = job.threads.value_or(get_allotted_threads());
  const int threads = fit_thread_count(requested_threads);
  Machine machine(job, threads, get_allotted_bytes(reserve_thread_memory(threads)));
  if (threads < requested_threads) {
    spdlog::warn("ulimit -v or -d leaves address space for only {} of {} threads", threads,
                 requested_threads);
  }
  if (job.gpu) machine.gpu_backend_ = std::async(std::launch::async, make_gpu);
  return machine;
}

Machine Machine::make_model(const Job& job, int threads) {
  Machine machine(job, threads, kModelHostBytes);
  machine.is_model_ = true;
  return machine;
}

std::string Machine::describe() const {
  std::string cores = fmt::format("{} thread{}", threads_, threads_ == 1 ? "" : "s");
  if (!gpu_) return cores;
  return cores + (is_model_ ? " and an H100" : " and the " + get_device().get_name());
}

double Machine::get_program_bytes() const { return kProgramBytes + (gpu_ ? kCudaHostBytes : 0); }

double Machine::get_gpu_bytes() const {
  if (!gpu_) return 0;
  const double free =
      is_model_ ? kModelGpuBytes : static_cast<double>(get_device().get_device_bytes().value());
  return std::min(free - kGpuReserveBytes, max_memory_);
}

double Machine::get_gpu_solver_bytes(double dimension, bool complex) const {
  if (!is_model_) return get_device().get_eigensolver().get_required_bytes(dimension, complex);
  return estimate_gpu_solver_bytes(dimension, complex);
}

SizeGuard Machine::make_size_guard() const {
  return [this](double product_state_count, double dimension, bool real) {
    const double basis_bytes = estimate_sector_bytes(product_state_count);
    const double solver_bytes = get_host().get_eigensolver().get_required_bytes(dimension, !real);
    const double required_bytes = std::max(basis_bytes, solver_bytes);
    // The host's figure is below the GPU's, whose eigensolver only one thread may ask.
    const bool on_gpu = required_bytes > host_bytes_ && solver_bytes <= get_gpu_bytes();
    const std::string subject =
        fmt::format("a sector of dimension {:.12g} or more", std::floor(dimension));
    validate_memory(subject, on_gpu ? basis_bytes : required_bytes, 0);
    // A sector is built here even for an estimate.
    if (is_model_ && basis_bytes > get_allotted_bytes()) {
      throw ResourceError(fmt::format("building {} needs {}, and this machine has {}", subject,
                                      format_bytes(basis_bytes),
                                      format_bytes(get_allotted_bytes())));
    }
  };
}

void Machine::validate_memory(const std::string& subject, double host_bytes, double gpu_bytes,
                              const std::string& remedy) const {
  const bool exceeds_host = host_bytes > host_bytes_;
  if (!exceeds_host && (gpu_bytes == 0 || gpu_bytes <= get_gpu_bytes())) return;
  const double extra = exceeds_host ? kProgramBytes : 0;
  const double required_bytes = (exceeds_host ? host_bytes : gpu_bytes) + extra;
  const double available_bytes = (exceeds_host ? host_bytes_ : get_gpu_bytes()) + extra;
  std::string limit = "the job has " + format_bytes(available_bytes);
  if (is_model_)
    limit = exceeds_host ? "no node has that" : "an H100 has " + format_bytes(available_bytes);
  if (available_bytes >= max_memory_) limit = "max-memory allows " + format_bytes(available_bytes);
  throw ResourceError(fmt::format(
      "{} needs at least {} of {}memory, and {}: lower L, resolve more symmetries, or allot more{}",
      subject, format_bytes(required_bytes), exceeds_host ? "" : "GPU ", limit, remedy));
}

}  // namespace ethmeasure
