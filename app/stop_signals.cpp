#include "app/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace ethmeasure {
namespace {

constexpr unsigned kGraceSeconds = 3;

std::atomic<int> received_signal = 0;
std::atomic<bool> is_deferred = false;

void handle_stop_signal(int signal) {
  int none = 0;
  received_signal.compare_exchange_strong(none, signal);
  if (!is_deferred) StopSignals::exit_if_received();
  std::signal(SIGPIPE, SIG_IGN);  // Ctrl-C also ends the `tee` that reads the log
}

struct sigaction set_handler(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction previous = {};
  sigaction(signal, &action, &previous);
  return previous;
}

}  // namespace

StopSignals::StopSignals() {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    previous_[signal] = set_handler(signal, handle_stop_signal);
  }
  previous_[SIGXFSZ] = set_handler(SIGXFSZ, SIG_IGN);
}

StopSignals::~StopSignals() {
  exit_if_received();
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
}

StopSignals::Deferral::Deferral() { is_deferred = true; }

StopSignals::Deferral::~Deferral() {
  is_deferred = false;
  if (get_received_signal() == 0) return;
  set_handler(SIGALRM, handle_stop_signal);
  alarm(kGraceSeconds);
}

int StopSignals::get_received_signal() { return received_signal; }

void StopSignals::exit_if_received() {
  if (get_received_signal() != 0) std::_Exit(128 + get_received_signal());
}

}  // namespace ethmeasure
