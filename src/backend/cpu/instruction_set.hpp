#pragma once

#include <string_view>

// A build that is not for speed has code for the baseline alone.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define RV_BUILDS_AVX true
#define RV_FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define RV_FOR_AVX2_WITH_FMA __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define RV_FOR_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt")))
#else
#define RV_BUILDS_AVX false
#define RV_FOR_AVX2
#define RV_FOR_AVX2_WITH_FMA
#define RV_FOR_AVX512
#endif

namespace resolvent::detail {

enum class InstructionSet { baseline, avx2, avx512 };

/// The widest that this processor runs.
inline InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

inline bool has_fused_multiply_add() {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

inline std::string_view to_string(InstructionSet set) {
  if (set == InstructionSet::baseline) return "baseline instructions";
  return set == InstructionSet::avx2 ? "AVX2" : "AVX-512";
}

}  // namespace resolvent::detail
