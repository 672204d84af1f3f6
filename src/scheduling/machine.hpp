#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "config/job.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure {

// The cores, memory and back ends that a job has.
class Machine {
 public:
  using GpuFactory = std::function<std::unique_ptr<Backend>()>;

  // What the process is allotted. Starts the GPU, if the job requests one, in the background.
  static Machine make_allotted(
      const Job& job, const GpuFactory& make_gpu = [] { return make_backend(Device::kGpu); });
  // For estimates: more memory than any node has, and an H100 that is never used.
  static Machine make_model(const Job& job, int threads);

  [[nodiscard]] int get_thread_count() const { return threads_; }
  [[nodiscard]] bool has_gpu() const { return gpu_; }
  [[nodiscard]] Backend& get_host() const { return *host_; }
  // Waits for the GPU, and throws ResourceError if there is none.
  [[nodiscard]] Backend& get_device() const { return gpu_ ? *gpu_backend_.get() : get_host(); }
  // For example "4 threads and the NVIDIA H100". Waits and throws as get_device() does.
  [[nodiscard]] std::string describe() const;

  // What runs may take. The program itself comes on top of the host's.
  [[nodiscard]] double get_host_bytes() const { return host_bytes_; }
  [[nodiscard]] double get_gpu_bytes() const;
  [[nodiscard]] double get_program_bytes() const;
  [[nodiscard]] double get_gpu_solver_bytes(double dimension, bool complex) const;

  // Refuses a sector whose matrix no eigensolver here can hold. The machine must outlive it.
  [[nodiscard]] SizeGuard make_size_guard() const;
  // Throws the ResourceError for `subject`, if that needs too much of the host or the GPU.
  void validate_memory(const std::string& subject, double host_bytes, double gpu_bytes,
                       const std::string& remedy = {}) const;

 private:
  Machine(const Job& job, int threads, double allotted_bytes);

  int threads_;
  bool gpu_;
  double max_memory_;
  double host_bytes_;
  bool is_model_ = false;
  std::unique_ptr<Backend> host_ = make_backend(Device::kCpu);
  std::shared_future<std::unique_ptr<Backend>> gpu_backend_;
};

}  // namespace ethmeasure
