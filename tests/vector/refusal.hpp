#pragma once

#include <string>

namespace resolvent::testing {

/// The message of the Error that an action throws.
template <class Error, class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace resolvent::testing
