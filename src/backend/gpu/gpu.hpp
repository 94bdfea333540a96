#pragma once

// What the rest of the library sees of the GPU back end. It needs no vendor header.

#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "backend/grid.hpp"

namespace resolvent::detail::gpu {

/// False in a build with no GPU toolkit, where nothing below is defined.
inline constexpr bool is_built = RESOLVENT_HAS_GPU;

std::vector<GpuInfo> list_devices();

/// With no user's stream, the back end makes its own.
std::shared_ptr<Backend> make_backend(int ordinal, std::optional<void*> user_stream);

void* stream_of(Backend& backend);

/// Instantiated for each kernel in a .cu file, with RV_GPU_KERNEL.
template <class Kernel>
void launch(Backend& backend, Grid grid, const Kernel& kernel);

}  // namespace resolvent::detail::gpu
