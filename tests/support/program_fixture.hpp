#pragma once

#include <string>

#include "support/backends.hpp"
#include "support/program.hpp"

namespace ethmeasure::test {

// Runs the program on the back end under test.
class ProgramTest : public BackendTest {
 protected:
  static std::string get_device_flag() { return GetParam() == Device::kGpu ? " --gpu" : ""; }

  Runs compute_results(const std::string& arguments) {
    return program.compute_results(arguments + get_device_flag());
  }
  // Expects a job with one run.
  Record compute_result(const std::string& arguments) {
    const Runs runs = compute_results(arguments);
    EXPECT_EQ(runs.size(), 1);
    return runs.empty() ? Record{} : runs.begin()->second;
  }

  Program program;
};

}  // namespace ethmeasure::test
