#pragma once

#include <functional>

namespace resolvent::detail {
class Backend;
}

namespace resolvent::detail::gpu {

/// Makes a GPU the calling thread's current one, for good, so that MPI and the user's kernels work on it too.
void make_current(int ordinal);

/// For calls to another library that works on the thread's current GPU.
void while_current(Backend& backend, const std::function<void()>& work);

}  // namespace resolvent::detail::gpu
