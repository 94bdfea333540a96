#pragma once

// What kernel code needs in order to compile for both the host and the GPU.

#include <bit>
#include <cstdint>
#include <cstring>

#include "backend/lanes.hpp"
#include "resolvent/types.hpp"

#if defined(__CUDACC__) || defined(__HIP__)
#include "backend/gpu/intrinsics.cuh"
#define RV_GPU_COMPILER
#define RV_KERNEL __host__ __device__ __forceinline__
#else
#define RV_KERNEL inline
#endif

// A GPU compiler reads each file once for the host, and again with RV_ON_GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define RV_ON_GPU
#define RV_UNROLL _Pragma("unroll")
#define RV_ROLLED _Pragma("unroll 1")
#else
#define RV_UNROLL
#define RV_ROLLED
#endif

// For a host function whose loops set the speed. It inlines all that it calls, and is fully optimised even in
// a folder of control code, which src/CMakeLists.txt has compiled at -O1.
#ifdef RESOLVENT_CONTROL_CODE
#define RV_HOT __attribute__((optimize("O3"), flatten))
#else
#define RV_HOT __attribute__((flatten))
#endif

namespace resolvent::detail {

RV_KERNEL int count_lanes(LaneMask mask) {
#ifdef RV_ON_GPU
  return gpu::count_bits(mask);
#else
  return std::popcount(mask);
#endif
}

/// The mask must not be empty.
RV_KERNEL int first_lane(LaneMask mask) {
#ifdef RV_ON_GPU
  return gpu::lowest_bit(mask);
#else
  return std::countr_zero(mask);
#endif
}

RV_KERNEL bool has_lane(LaneMask mask, int lane) { return (mask >> lane & 1U) != 0; }
RV_KERNEL LaneMask lanes_below(int lane) { return (LaneMask{1} << lane) - 1; }

RV_KERNEL constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

/// A load of data that will not be needed again soon, and so should not push vectors out of the cache.
template <class V>
RV_KERNEL V load_streaming(const V* address) {
#ifdef RV_ON_GPU
  const auto bits = gpu::load_streaming_bits(reinterpret_cast<const gpu::BitsOf<V>*>(address));
  V value;
  memcpy(&value, &bits, sizeof value);
  return value;
#else
  return *address;
#endif
}

template <class V>
RV_KERNEL void store_streaming(V* address, V value) {
#ifdef RV_ON_GPU
  gpu::BitsOf<V> bits;
  memcpy(&bits, &value, sizeof value);
  gpu::store_streaming_bits(reinterpret_cast<gpu::BitsOf<V>*>(address), bits);
#else
  *address = value;
#endif
}

/// Separates a round of loads from their uses. Else the compiler mixes the two to save registers, and each
/// early use holds back the loads after it. All lanes of the warp must call it.
RV_KERNEL void loads_issued() {
#ifdef RV_ON_GPU
  gpu::sync_lanes();
#endif
}

/// A pointer to device memory that stays in registers. Left alone, nvcc saves them by working out each
/// address anew from the kernel's arguments, at ten instructions a load.
template <class V>
RV_KERNEL V* kept(V* pointer) {
#ifdef RV_ON_GPU
  return gpu::in_registers(pointer);
#else
  return pointer;
#endif
}

/// Starts to bring an address into the L2 cache.
RV_KERNEL void prefetch(const void* address) {
#ifdef RV_ON_GPU
  gpu::prefetch_to_l2(address);
#else
  __builtin_prefetch(address, 0, 2);
#endif
}

}  // namespace resolvent::detail
