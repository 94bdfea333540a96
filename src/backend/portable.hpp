#pragma once

// What kernel code needs in order to compile for both the host and the GPU.

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "resolvent/types.hpp"

#ifdef __CUDACC__
#define RV_KERNEL __host__ __device__ __forceinline__
#else
#define RV_KERNEL inline
#endif

#ifdef __CUDA_ARCH__
#define RV_UNROLL _Pragma("unroll")
#define RV_ROLLED _Pragma("unroll 1")
#else
#define RV_UNROLL
#define RV_ROLLED
#endif

namespace resolvent::detail {

/// The lanes of a warp, and so the rows of a slice.
inline constexpr int warp_size = 32;

/// One bit for each lane.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

RV_KERNEL int count_lanes(LaneMask mask) {
#ifdef __CUDA_ARCH__
  return __popc(mask);
#else
  return std::popcount(mask);
#endif
}

/// The mask must not be empty.
RV_KERNEL int first_lane(LaneMask mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return std::countr_zero(mask);
#endif
}

RV_KERNEL bool has_lane(LaneMask mask, int lane) { return (mask >> lane & 1U) != 0; }
RV_KERNEL LaneMask lanes_below(int lane) { return (LaneMask{1} << lane) - 1; }

RV_KERNEL constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

#ifdef __CUDA_ARCH__
/// A built-in type of V's size, which the cache-hint intrinsics accept.
template <class V>
using BitsOf =
    std::conditional_t<std::is_arithmetic_v<V>, V, std::conditional_t<sizeof(V) == 16, double2, float2>>;
#endif

/// A load of data that will not be needed again soon, and so should not push vectors out of the cache.
template <class V>
RV_KERNEL V load_streaming(const V* address) {
#ifdef __CUDA_ARCH__
  const auto bits = __ldcs(reinterpret_cast<const BitsOf<V>*>(address));
  V value;
  memcpy(&value, &bits, sizeof value);
  return value;
#else
  return *address;
#endif
}

template <class V>
RV_KERNEL void store_streaming(V* address, V value) {
#ifdef __CUDA_ARCH__
  BitsOf<V> bits;
  memcpy(&bits, &value, sizeof value);
  __stcs(reinterpret_cast<BitsOf<V>*>(address), bits);
#else
  *address = value;
#endif
}

/// Separates a round of loads from their uses. Else the compiler mixes the two to save registers, and each
/// early use holds back the loads after it. All lanes of the warp must call it.
RV_KERNEL void loads_issued() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// A pointer to device memory that stays in registers. Left alone, nvcc saves them by working out each
/// address anew from the kernel's arguments, at ten instructions a load.
template <class V>
RV_KERNEL V* kept(V* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Starts to bring an address into the L2 cache.
RV_KERNEL void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address, 0, 2);
#endif
}

}  // namespace resolvent::detail
