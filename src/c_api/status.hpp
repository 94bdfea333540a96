#pragma once

// Turns exceptions into statuses and messages.

#include "resolvent/resolvent.h"

namespace resolvent::c_api {

/// Leaves "function: cause" for resolvent_last_error(), and returns the status.
resolvent_status fail(resolvent_status status, const char* function, const char* cause) noexcept;

/// The same, for the exception that is being handled.
resolvent_status fail_with_exception(const char* function) noexcept;

}  // namespace resolvent::c_api
