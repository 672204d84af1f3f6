#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "ethmeasure/core/record.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure::test {

using Runs = std::map<std::string, Record>;

struct Outcome {
  int status = 0;  // the exit status, or minus the signal that killed it
  std::string out;
  std::string log;
};

// Runs the real program in a scratch directory. Arguments are read by a shell.
class Program {
 public:
  class Process {
   public:
    Process(const std::string& command, const std::filesystem::path& directory);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    // Returns early if the process ends.
    void wait_until(const std::function<bool()>& condition) const;
    [[nodiscard]] std::string read_log() const { return read_file(streams_ / "log"); }
    // Sends the signal, if any, and waits.
    Outcome finish(int signal = 0);

   private:
    ScratchDirectory streams_;
    pid_t pid_ = 0;
  };

  // `shell_prefix` is shell text that ends in a semicolon.
  [[nodiscard]] Process start(const std::string& arguments,
                              const std::string& shell_prefix = "") const;
  Outcome run(const std::string& arguments, const std::string& shell_prefix = "") const {
    return start(arguments, shell_prefix).finish();
  }
  // Expects success, and returns the runs in a new output file.
  Runs compute_results(const std::string& arguments);

  [[nodiscard]] std::filesystem::path get_path(const std::string& name) const {
    return directory_ / name;
  }
  [[nodiscard]] Runs read_runs(const std::string& name) const;

 private:
  ScratchDirectory directory_;
  int output_count_ = 0;
};

// Compares every dataset; with no tolerance, to the last bit.
void expect_same_data(const Record& actual, const Record& expected, double tolerance = 0);
// Also compares the values of the attributes, except timings.
void expect_same_runs(const Runs& actual, const Runs& expected, double tolerance = 0);

void expect_outcome(const Outcome& outcome, int status, const std::string& expected_log = "");

}  // namespace ethmeasure::test
