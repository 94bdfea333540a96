#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/instruction_set.hpp"
#include "backend/cpu/team.hpp"

namespace resolvent::detail {

class CpuBackend final : public Backend {
 public:
  using TeamFunction = void (*)(const void* kernel, cpu::Team team);

  /// With 0 threads, as many as OpenMP offers.
  explicit CpuBackend(int threads = 0, InstructionSet instruction_set = best_instruction_set());

  int threads() const { return threads_; }
  InstructionSet instruction_set() const { return instruction_set_; }

  /// Runs a kernel's teams on the threads, and returns when they are done.
  void run(Grid grid, TeamFunction function, const void* kernel) const;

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
void run_baseline(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
RV_FOR_AVX2 void run_avx2(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

template <class Kernel>
RV_FOR_AVX512 void run_avx512(const void* kernel, Team team) {
  Kernel{*static_cast<const Kernel*>(kernel)}(team);
}

/// AVX2 keeps up with memory in most kernels. One that gains from AVX-512 says so with `uses_avx512`.
template <class Kernel>
void launch(const CpuBackend& backend, Grid grid, const Kernel& kernel) {
  const InstructionSet set = backend.instruction_set();
  auto function = set == InstructionSet::baseline ? run_baseline<Kernel> : run_avx2<Kernel>;
  if constexpr (requires { requires Kernel::uses_avx512; }) {
    if (set == InstructionSet::avx512) function = run_avx512<Kernel>;
  }
  backend.run(grid, function, &kernel);
}

}  // namespace cpu

}  // namespace resolvent::detail
