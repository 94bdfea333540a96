#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/instruction_set.hpp"
#include "backend/cpu/team.hpp"

namespace resolvent::detail {

namespace cpu {

/// A kernel's machine code for each instruction set. Where a set has none of its own, it has a narrower
/// set's.
struct KernelCode {
  using TeamFunction = void (*)(const void* kernel, Team team);

  TeamFunction baseline;
  TeamFunction avx2;
  TeamFunction avx512;
  std::size_t kernel_bytes;
};

}  // namespace cpu

class CpuBackend final : public Backend {
 public:
  /// With 0 threads, as many as OpenMP offers.
  explicit CpuBackend(int threads = 0, InstructionSet instruction_set = best_instruction_set());

  int threads() const { return threads_; }

  /// Runs a kernel's teams on the threads, and returns when they are done.
  void run(Grid grid, cpu::KernelCode::TeamFunction function, const void* kernel) const;
  void run(Grid grid, const cpu::KernelCode& code, const void* kernel) const;

  std::string description() const override;
  Backend& host() override { return *this; }
  int teams(Index items, int occupancy) const override;
  void zero(void* target, Extent extent) override;
  std::unique_ptr<Event> make_event() override;

 private:
  void* do_allocate(Index bytes) override;
  void do_deallocate(void* pointer) noexcept override;
  void do_copy(void* target, const void* source, Extent extent, Direction direction) override;
  void do_wait() override {}
  Graph do_capture(std::function<void()> work) override { return work; }

  int threads_;
  InstructionSet instruction_set_;
};

namespace cpu {

// Each takes a copy of the kernel, whose members the compiler can then keep in registers.
template <class Kernel>
void run_untuned(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
RV_HOT void run_baseline(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
RV_HOT RV_FOR_AVX2 void run_avx2(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
RV_HOT RV_FOR_AVX512 void run_avx512(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
constexpr KernelCode::TeamFunction baseline_of() {
  constexpr CpuRole role = cpu_role<Kernel>;
  if constexpr (role == CpuRole::simulation || (role == CpuRole::set_up && RV_BUILDS_AVX)) {
    return run_untuned<Kernel>;
  } else {
    return run_baseline<Kernel>;
  }
}

/// AVX2 keeps up with memory in most kernels. One that gains from AVX-512 says so with `uses_avx512`.
template <class Kernel>
constexpr KernelCode code_of() {
  constexpr auto baseline = baseline_of<Kernel>();
  KernelCode code{baseline, baseline, baseline, sizeof(Kernel)};
  if constexpr (RV_BUILDS_AVX && cpu_role<Kernel> != CpuRole::simulation) {
    code.avx2 = code.avx512 = run_avx2<Kernel>;
    if constexpr (requires { requires Kernel::uses_avx512; }) code.avx512 = run_avx512<Kernel>;
  }
  return code;
}

template <class Kernel>
void launch(const CpuBackend& backend, Grid grid, const Kernel& kernel) {
  backend.run(grid, code_of<Kernel>(), &kernel);
}

}  // namespace cpu

}  // namespace resolvent::detail
