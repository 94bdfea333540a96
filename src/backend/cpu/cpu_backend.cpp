#include "backend/cpu/cpu_backend.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "backend/cpu/host_memory.hpp"

namespace resolvent::detail {

namespace {

/// On the CPU, work is done when its call returns.
class PastEvent final : public Event {
  void record() override {}
  void wait() override {}
};

}  // namespace

CpuBackend::CpuBackend(int threads, InstructionSet instruction_set)
    : Backend(Device::cpu),
      threads_(threads > 0 ? threads : omp_get_max_threads()),
      instruction_set_(instruction_set) {}

void CpuBackend::run(Grid grid, const cpu::KernelCode& code, const void* kernel) const {
  const auto function = instruction_set_ == InstructionSet::avx512 ? code.avx512
                        : instruction_set_ == InstructionSet::avx2 ? code.avx2
                                                                   : code.baseline;
  run(grid, function, kernel);
}

void CpuBackend::run(Grid grid, cpu::KernelCode::TeamFunction function, const void* kernel) const {
  if (grid.teams == 1 || threads_ == 1) {
    for (int column = 0; column < grid.columns; ++column) {
      for (int team = 0; team < grid.teams; ++team) function(kernel, {team, grid.teams, column});
    }
    return;
  }
  // Always all threads: OpenMP ends and restarts threads when their number changes between regions.
#pragma omp parallel for schedule(static) num_threads(threads_)
  for (int team = 0; team < grid.teams; ++team) {
    for (int column = 0; column < grid.columns; ++column) function(kernel, {team, grid.teams, column});
  }
}

std::string CpuBackend::description() const {
  return fmt::format("{} thread{}, {}", threads_, threads_ == 1 ? "" : "s", to_string(instruction_set_));
}

int CpuBackend::teams(Index items, int /*occupancy*/) const {
  constexpr Index items_worth_a_thread = 8192;
  return static_cast<int>(std::clamp<Index>(items / items_worth_a_thread, 1, threads_));
}

void CpuBackend::zero(void* target, Extent extent) { fill_host(target, extent, 0, threads_); }

std::unique_ptr<Event> CpuBackend::make_event() { return std::make_unique<PastEvent>(); }

void* CpuBackend::do_allocate(Index bytes) { return allocate_host(bytes); }

void CpuBackend::do_deallocate(void* pointer) noexcept { deallocate_host(pointer); }

void CpuBackend::do_copy(void* target, const void* source, Extent extent, Direction /*direction*/) {
  copy_host(target, source, extent, threads_);
}

}  // namespace resolvent::detail
