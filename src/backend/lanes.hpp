#pragma once

// The width of a warp. The build chooses it, and every device of that build uses it.

#include <cstdint>
#include <type_traits>

namespace resolvent::detail {

/// The lanes of a warp, and so the rows of a slice.
inline constexpr int warp_size = RESOLVENT_WARP_SIZE;
inline constexpr int warp_bits = warp_size == 32 ? 5 : 6;
static_assert(warp_size == 1 << warp_bits, "RESOLVENT_WARP_SIZE must be 32 or 64");

/// One bit for each lane.
using LaneMask = std::conditional_t<warp_size == 32, std::uint32_t, std::uint64_t>;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

}  // namespace resolvent::detail
