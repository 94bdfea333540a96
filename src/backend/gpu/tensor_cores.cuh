#pragma once

// Matrix products in double precision, and the copies to shared memory that feed them.

#include "backend/gpu/intrinsics.cuh"

namespace resolvent::detail::gpu {

template <class Real>
inline constexpr bool has_tensor_cores = !RESOLVENT_HIP && std::is_same_v<Real, double>;

/// C += A B for 32 threads, where A is 16 × 4 and B is 4 × 8. Thread 4 q + t has A(q, t), A(q + 8, t) and
/// B(t, q), and columns 2 t and 2 t + 1 of row q of C and then of row q + 8.
template <class Real>
RV_INTRINSIC void add_fragment_product(Real (&c)[4], Real upper, Real lower, Real b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(upper), "d"(lower), "d"(b));
#elif !RESOLVENT_HIP
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
        : "d"(half == 0 ? upper : lower), "d"(b));
  }
#endif
}

/// Starts to fill 16 aligned bytes of shared memory: with some words of the source's, and then with zeros.
RV_INTRINSIC void start_copy(void* target, const void* source, int bytes) {
#ifdef __HIP__
#pragma unroll
  for (int k = 0; k < 4; ++k)
    static_cast<unsigned*>(target)[k] = 4 * k < bytes ? static_cast<const unsigned*>(source)[k] : 0;
#else
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(target))), "l"(source), "r"(bytes));
#endif
}

/// Makes a group of the copies that this thread has started since the last one.
RV_INTRINSIC void close_copies() {
#ifndef __HIP__
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all but so many of this thread's latest groups.
template <int Groups>
RV_INTRINSIC void await_copies() {
#ifndef __HIP__
  asm volatile("cp.async.wait_group %0;" : : "n"(Groups) : "memory");
#endif
}

}  // namespace resolvent::detail::gpu
