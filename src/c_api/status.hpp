#pragma once

// Turns exceptions into statuses and messages.

#include <cstdint>

#include "resolvent/resolvent.h"

namespace resolvent::c_api {

/// These words mark a callback's failure, since only an error's text is sure to reach the other ranks.
inline constexpr const char* callback_returned = "callback returned";

/// Leaves "function: cause" for resolvent_last_error(), and returns the status. The function may be "".
resolvent_status fail(resolvent_status status, const char* function, const char* cause) noexcept;

/// How often this thread has called fail().
std::uint64_t failures_so_far() noexcept;

/// The same as fail(), for the exception that is being handled.
resolvent_status fail_with_exception(const char* function) noexcept;

/// Sets *handle to make(), or to NULL if that throws. A NULL `handle` is left for make() to refuse on all
/// ranks.
template <class Handle, class Make>
resolvent_status create(const char* function, Handle** handle, Make make) try {
  if (handle != nullptr) *handle = nullptr;
  *handle = make();
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(function);
}

}  // namespace resolvent::c_api
