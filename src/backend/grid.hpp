#pragma once

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// The threads of a team on the GPU. On the CPU a team is one thread.
inline constexpr int gpu_team_size = 256;

/// The most teams in one column of a launch. HIP counts their threads in 32 bits.
inline constexpr int max_gpu_teams = RESOLVENT_HIP ? (1 << 24) - 1 : 1 << 30;

/// A launch runs `teams` teams for each of `columns` columns.
struct Grid {
  int teams = 1;
  int columns = 1;
};

/// The direction of a pass over memory. A pass that starts where the last one ended finds data in the cache.
enum class Order { forward, backward };

/// How many teams of a kernel fit on one multiprocessor. A kernel that needs more than 40 registers says so
/// with a member of this name.
template <class Kernel>
inline constexpr int occupancy = 6;

template <class Kernel>
requires requires { Kernel::occupancy; }
inline constexpr int occupancy<Kernel> = Kernel::occupancy;

inline constexpr int max_occupancy = 8;

/// What a kernel does on the CPU, and so how much of the compiler's time it is worth.
enum class CpuRole {
  hot,         ///< It is tuned for each instruction set.
  set_up,      ///< On x86 it is tuned for AVX2 alone, and older processors run plain code.
  simulation,  ///< Only the simulated device runs it, so it is not tuned.
};

/// A kernel that is not hot says so with a member of this name.
template <class Kernel>
inline constexpr CpuRole cpu_role = CpuRole::hot;

template <class Kernel>
requires requires { Kernel::cpu_role; }
inline constexpr CpuRole cpu_role<Kernel> = Kernel::cpu_role;

/// How many entries a GPU thread generates at a time: 32 bytes of each operand are then in flight.
template <class V>
inline constexpr int generate_batch = sizeof(V) >= 32 ? 1 : static_cast<int>(32 / sizeof(V));

}  // namespace resolvent::detail
