#pragma once

// The transports that only put work on a GPU's stream. Making one is collective, and throws DeviceError if
// its library cannot be loaded or cannot serve these ranks.

#include <memory>

#include "backend/backend.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

/// A transport's function is defined only where it is built.
inline constexpr bool is_nccl_built = RESOLVENT_HAS_NCCL;
inline constexpr bool is_nvshmem_built = RESOLVENT_HAS_NVSHMEM;

std::unique_ptr<Transport> make_nccl_transport(Backend& backend, const Communicator& ranks);
std::unique_ptr<Transport> make_nvshmem_transport(Backend& backend, const Communicator& ranks);

}  // namespace resolvent::detail
