#include "support/program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "storage/results_file.hpp"

namespace ethmeasure::test {
namespace {

// Returns whether the attribute `name` may differ between two computations of the same run.
// `tolerance` is 0 only if both used the same device and the same order of operations.
bool may_differ(const std::string& name, double tolerance) {
  return name.starts_with("seconds_") ||
         (tolerance > 0 && (name == "device" || name == "residual" || name == "sum_rule_error"));
}

void expect_same_attributes(const Record& actual, const Record& expected, double tolerance) {
  ASSERT_EQ(actual.attributes.size(), expected.attributes.size());
  for (const auto& [name, value] : expected.attributes) {
    ASSERT_TRUE(actual.attributes.contains(name)) << name;
    if (may_differ(name, tolerance)) continue;
    if (const auto* number = std::get_if<double>(&value)) {
      EXPECT_THAT(actual.attribute<double>(name),
                  testing::NanSensitiveDoubleNear(*number, tolerance))
          << name;
    } else {
      EXPECT_EQ(actual.attributes.at(name), value) << name;
    }
  }
}

}  // namespace

Program::Process::Process(const std::string& command, const std::filesystem::path& directory) {
  std::array<std::string, 6> arguments = {"sh",
                                          "-c",
                                          R"(cd "$1" && exec >"$2/out" 2>"$2/log"; )" + command,
                                          ETHMEASURE_PROGRAM,
                                          directory,
                                          streams_ / ""};
  std::array<char*, arguments.size() + 1> pointers{};
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  if (posix_spawn(&pid_, "/bin/sh", nullptr, nullptr, pointers.data(), environ) != 0) {
    throw std::runtime_error("cannot start a shell");
  }
}

Program::Process::~Process() {
  if (pid_ != 0) finish(SIGKILL);
}

void Program::Process::wait_until(const std::function<bool()>& condition) const {
  siginfo_t child_status{};
  while (!condition() && waitid(P_PID, pid_, &child_status, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         child_status.si_pid == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Outcome Program::Process::finish(int signal) {
  kill(pid_, signal);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_log()};
}

Program::Process Program::start(const std::string& arguments,
                                const std::string& shell_prefix) const {
  return {shell_prefix + R"( exec "$0" )" + arguments, get_path("")};
}

Runs Program::compute_results(const std::string& arguments) {
  const std::string output = "fresh-" + std::to_string(++output_count_) + ".h5";
  expect_outcome(run(arguments + " --output " + output), 0);
  return read_runs(output);
}

Runs Program::read_runs(const std::string& name) const {
  const ResultsFile file(get_path(name));
  Runs runs;
  for (const std::string& run : file.run_names()) runs[run] = file.read(run);
  return runs;
}

void expect_same_data(const Record& actual, const Record& expected, double tolerance) {
  ASSERT_EQ(actual.datasets.size(), expected.datasets.size());
  for (const auto& [name, dataset] : expected.datasets) {
    if (const auto* values = std::get_if<std::vector<double>>(&dataset.values)) {
      EXPECT_THAT(actual.array(name),
                  testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), *values))
          << name;
    } else {
      EXPECT_TRUE(actual.datasets.at(name) == dataset) << name;
    }
  }
}

void expect_same_runs(const Runs& actual, const Runs& expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [name, record] : expected) {
    SCOPED_TRACE(name);
    expect_same_data(actual.at(name), record, tolerance);
    expect_same_attributes(actual.at(name), record, tolerance);
    if (testing::Test::HasFailure()) return;
  }
}

void expect_outcome(const Outcome& outcome, int status, const std::string& expected_log) {
  EXPECT_EQ(outcome.status, status) << outcome.log;
  EXPECT_THAT(outcome.log, testing::HasSubstr(expected_log));
}

}  // namespace ethmeasure::test
