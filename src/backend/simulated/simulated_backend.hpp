#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "backend/cpu/cpu_backend.hpp"

namespace resolvent::detail {

/// Behaves like a GPU, so that a missing copy, wait or initialisation gives a wrong result on any machine:
/// its memory is separate and starts as NaN, and work runs only when the host waits for it.
class SimulatedBackend final : public Backend {
 public:
  using Task = std::function<void()>;

  SimulatedBackend() : Backend(Device::simulated) {}
  ~SimulatedBackend() override { run_until(enqueued_); }

  void enqueue(Task task);
  const CpuBackend& processor() const { return processor_; }

  /// Lets this many allocations succeed, and fails the next one.
  void fail_allocation_after(Index successes) { successes_left_ = successes; }

  std::string description() const override { return "a simulated GPU"; }
  Backend& host() override { return processor_; }
  int teams(Index items, int occupancy) const override;
  void zero(void* target, Extent extent) override;
  std::unique_ptr<Event> make_event() override;

 private:
  class Marker;

  void* do_allocate(Index bytes) override;
  void do_deallocate(void* pointer) noexcept override;
  void do_copy(void* target, const void* source, Extent extent, Direction direction) override;
  void do_wait() override;
  Graph do_capture(std::function<void()> work) override;

  void run_until(Index tasks);
  void refuse_during_capture(const char* action) const;

  CpuBackend processor_{1};
  std::deque<Task> pending_;
  Index enqueued_ = 0;
  std::optional<std::vector<Task>> captured_;
  Index successes_left_ = -1;
};

}  // namespace resolvent::detail
