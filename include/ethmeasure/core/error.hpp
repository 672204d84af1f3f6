#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace ethmeasure {

// The user's input is wrong (exit status 2). The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::string setting = {})
      : std::runtime_error(message), setting_(std::move(setting)) {}

  // The name of the invalid setting, or empty. The caller can add its file and line to the message.
  [[nodiscard]] const std::string& setting() const { return setting_; }

 private:
  std::string setting_;
};

// A resource is insufficient (exit status 3). The message gives the required and available amounts.
class ResourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A computed result is inconsistent and must not be stored (exit status 1).
class SelfCheckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ethmeasure
