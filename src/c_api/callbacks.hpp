#pragma once

// The user's functions as the library's.

#include "resolvent/resolvent.h"
#include "resolvent/solver.hpp"

namespace resolvent::c_api {

/// Checks the operator, which is the argument `name`. `role` says in a message whose callback failed.
template <Scalar T>
ShellPreconditioner<T> functions_of(const resolvent_operator* given, const char* name, const char* role,
                                    const Context& context);

/// Empty for NULL. It sets `is_stopped`, which must outlive it, when the monitor returns RESOLVENT_STOP.
Monitor monitor_of(resolvent_monitor monitor, void* user, bool& is_stopped);

}  // namespace resolvent::c_api
