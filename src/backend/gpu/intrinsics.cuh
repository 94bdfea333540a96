#pragma once

// All that device code says differently to NVIDIA's and AMD's GPUs. backend/portable.hpp and
// core/in_turn.hpp say what most of it is for.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include <cstring>
#include <type_traits>

#include "backend/lanes.hpp"

#define RV_INTRINSIC __device__ __forceinline__

namespace resolvent::detail::gpu {

#ifndef __HIP__

static_assert(warp_size == 32, "NVIDIA's warps have 32 lanes: set RESOLVENT_WARP_SIZE to 32");

/// Lets a kernel take its argument's address with no copy.
#define RV_GRID_CONSTANT __grid_constant__

RV_INTRINSIC int count_bits(LaneMask mask) { return __popc(mask); }
RV_INTRINSIC int lowest_bit(LaneMask mask) { return __ffs(static_cast<int>(mask)) - 1; }

// All lanes of the warp must call these.
RV_INTRINSIC void sync_lanes() { __syncwarp(); }
RV_INTRINSIC LaneMask lanes_where(bool holds) { return __ballot_sync(all_lanes, holds); }
RV_INTRINSIC unsigned word_of_lane(unsigned word, int lane) { return __shfl_sync(all_lanes, word, lane); }
RV_INTRINSIC unsigned word_further_on(unsigned word, int distance) {
  return __shfl_down_sync(all_lanes, word, distance);
}
RV_INTRINSIC int min_of_lanes(int value) { return __reduce_min_sync(all_lanes, value); }
RV_INTRINSIC int max_of_lanes(int value) { return __reduce_max_sync(all_lanes, value); }
RV_INTRINSIC int sum_of_lanes(int value) { return __reduce_add_sync(all_lanes, value); }

/// A built-in type of V's size, which the streaming loads and stores accept.
template <class V>
using BitsOf =
    std::conditional_t<std::is_arithmetic_v<V>, V, std::conditional_t<sizeof(V) == 16, double2, float2>>;

template <class Bits>
RV_INTRINSIC Bits load_streaming_bits(const Bits* address) {
  return __ldcs(address);
}

template <class Bits>
RV_INTRINSIC void store_streaming_bits(Bits* address, Bits bits) {
  __stcs(address, bits);
}

/// These two pass by the caches that other multiprocessors cannot see.
template <class V>
RV_INTRINSIC V load_coherent(const V* address) {
  return *static_cast<const volatile V*>(address);
}

template <class V>
RV_INTRINSIC void store_coherent(V* address, V value) {
  *static_cast<volatile V*>(address) = value;
}

template <class V>
RV_INTRINSIC V* in_registers(V* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

RV_INTRINSIC void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

template <unsigned Nanoseconds>
RV_INTRINSIC void sleep_for() {
  __nanosleep(Nanoseconds);
}

RV_INTRINSIC float multiply_unfused(float a, float b) { return __fmul_rn(a, b); }
RV_INTRINSIC double multiply_unfused(double a, double b) { return __dmul_rn(a, b); }

/// Waits for the previous kernel's results, and lets the next kernel start up in its turn.
RV_INTRINSIC void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

#else

#if defined(__GFX8__) || defined(__GFX9__)
static_assert(warp_size == 64, "this GPU's wavefronts have 64 lanes: set RESOLVENT_WARP_SIZE to 64");
#elif defined(__HIP_DEVICE_COMPILE__)
static_assert(warp_size == 32, "this GPU's wavefronts have 32 lanes: set RESOLVENT_WARP_SIZE to 32");
#endif

#define RV_GRID_CONSTANT

RV_INTRINSIC int count_bits(LaneMask mask) { return __builtin_popcountll(mask); }
RV_INTRINSIC int lowest_bit(LaneMask mask) { return __builtin_ctzll(mask); }

/// Lanes run in lock step, so only the compiler needs to be held back.
RV_INTRINSIC void sync_lanes() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
RV_INTRINSIC LaneMask lanes_where(bool holds) { return static_cast<LaneMask>(__ballot(holds)); }
RV_INTRINSIC unsigned word_of_lane(unsigned word, int lane) { return __shfl(word, lane); }
RV_INTRINSIC unsigned word_further_on(unsigned word, int distance) { return __shfl_down(word, distance); }

template <class Combine>
RV_INTRINSIC int combine_lanes(int value, Combine combine) {
#pragma unroll
  for (int bit = warp_size / 2; bit > 0; bit /= 2) value = combine(value, __shfl_xor(value, bit));
  return value;
}
RV_INTRINSIC int min_of_lanes(int value) {
  return combine_lanes(value, [](int a, int b) { return a < b ? a : b; });
}
RV_INTRINSIC int max_of_lanes(int value) { return ~min_of_lanes(~value); }
RV_INTRINSIC int sum_of_lanes(int value) {
  return combine_lanes(value, [](int a, int b) { return a + b; });
}

using TwoWords = unsigned __attribute__((ext_vector_type(2)));
using FourWords = unsigned __attribute__((ext_vector_type(4)));
template <class V>
using BitsOf =
    std::conditional_t<std::is_arithmetic_v<V>, V, std::conditional_t<sizeof(V) == 16, FourWords, TwoWords>>;

template <class Bits>
RV_INTRINSIC Bits load_streaming_bits(const Bits* address) {
  return __builtin_nontemporal_load(address);
}

template <class Bits>
RV_INTRINSIC void store_streaming_bits(Bits* address, Bits bits) {
  __builtin_nontemporal_store(bits, address);
}

/// Volatile, so that they keep their order; and atomic, or the compiler would wait for each in turn.
template <class V>
RV_INTRINSIC V load_coherent(const V* address) {
  return __hip_atomic_load(static_cast<const volatile V*>(address), __ATOMIC_RELAXED,
                           __HIP_MEMORY_SCOPE_AGENT);
}

template <class V>
RV_INTRINSIC void store_coherent(V* address, V value) {
  __hip_atomic_store(static_cast<volatile V*>(address), value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

/// Only nvcc needs this hint.
template <class V>
RV_INTRINSIC V* in_registers(V* pointer) {
  return pointer;
}

/// CDNA has no such instruction.
RV_INTRINSIC void prefetch_to_l2(const void* /*address*/) {}

template <unsigned Nanoseconds>
RV_INTRINSIC void sleep_for() {
  constexpr unsigned nanoseconds_in_64_cycles = 40;
  __builtin_amdgcn_s_sleep(Nanoseconds / nanoseconds_in_64_cycles);
}

/// HIP's __fmul_rn and __dmul_rn are plain products, which the compiler may fuse.
template <class Real>
RV_INTRINSIC Real multiply_unfused(Real a, Real b) {
#pragma clang fp contract(off)
  return a * b;
}

/// A kernel starts only when the one before has ended.
RV_INTRINSIC void follow_previous_kernel() {}

#endif

}  // namespace resolvent::detail::gpu
