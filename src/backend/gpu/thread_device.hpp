#pragma once

namespace resolvent::detail::gpu {

/// Makes a GPU the calling thread's current one, for good. The back end restores the current one after each
/// call, so otherwise every rank of a node would also start the runtime on GPU 0, and take memory there.
void make_current(int ordinal);

}  // namespace resolvent::detail::gpu
