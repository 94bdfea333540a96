#pragma once

// Launches in which the size of a team and of its shared memory are chosen at run time. A kernel states its
// `max_threads`, and its `occupancy` with that many.

#include <cstddef>

#include "backend/portable.hpp"

namespace resolvent::detail {

class Backend;

struct SizedGrid {
  int teams = 1;
  int threads = warp_size;  ///< A multiple of the warp's size.
  Index shared_bytes = 0;
};

struct SizedTeam {
  int index;
  int count;
  std::byte* shared;  ///< Uninitialised, and aligned to 16 bytes.
};

/// Starts to copy a scalar from device memory to shared memory, with no register in between.
template <class V>
RV_KERNEL void start_staging(V* target, const V* source) {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
               :
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(target))), "l"(source), "n"(sizeof(V)));
#else
  *target = *source;
#endif
}

/// Waits for the calling thread's copies.
RV_KERNEL void finish_staging() {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// 1 / x to about an ulp, with no branch. It may be NaN or zero unless both x and 1 / x are normal numbers.
template <class Real>
RV_KERNEL Real quick_reciprocal(Real x) {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  Real y;
  if constexpr (sizeof(Real) == 8) {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const Real error = fma(-x, y, 1.0);
    return fma(y, fma(error, error, error), y);  // The 20 bits become 60.
  } else {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
  }
#else
  return 1 / x;
#endif
}

namespace gpu {

/// Instantiated for each kernel in a .cu file, with RV_GPU_SIZED_KERNEL.
template <class Kernel>
void launch_sized(Backend& backend, SizedGrid grid, const Kernel& kernel);

/// The most shared memory that one team can have.
Index most_shared_bytes(Backend& backend);

}  // namespace gpu

}  // namespace resolvent::detail
