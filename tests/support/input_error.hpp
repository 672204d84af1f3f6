#pragma once

#include <string>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure::test {

// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
std::string capture_input_error(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace ethmeasure::test
