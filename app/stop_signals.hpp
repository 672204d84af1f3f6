#pragma once

#include <csignal>
#include <map>

namespace ethmeasure {

// While this exists, SIGTERM, SIGINT and SIGUSR1 end the process with status 128 + signal. They do
// so without unwinding, because nothing can interrupt an eigensolver; stored work is safe at every
// instant. A write beyond the file size limit fails instead of killing the process.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // While this exists, a signal is only recorded, so that work can be saved. Afterwards the
  // process exits within a grace period of a few seconds.
  struct Deferral {
    Deferral();
    Deferral(const Deferral&) = delete;
    Deferral& operator=(const Deferral&) = delete;
    ~Deferral();
  };

  [[nodiscard]] static int get_received_signal();  // 0 if none
  static void exit_if_received();

 private:
  std::map<int, struct sigaction> previous_;
};

}  // namespace ethmeasure
