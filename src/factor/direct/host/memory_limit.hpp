#pragma once

// The system grants more memory than there is, and ends the process once it is used. So the host's factors
// are checked against a limit before they are allocated.

#include <filesystem>

#include "resolvent/types.hpp"

namespace resolvent::detail::host {

/// The machine's memory in bytes, or the least limit of the process's control groups, as in a container or a
/// batch job. `proc` and `sys` are looked for in the given folder.
Index memory_limit(const std::filesystem::path& root = "/");

/// Throws OutOfMemoryError if the two together exceed that limit.
void require_host_memory(const char* name, Index factor_bytes, Index work_bytes);

}  // namespace resolvent::detail::host
