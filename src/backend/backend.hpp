#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "backend/profile.hpp"
#include "resolvent/context.hpp"

namespace resolvent::detail {

enum class Direction { to_device, to_host, on_device };

/// `count` runs of `bytes` bytes each. A pitch is the distance in bytes from one run to the next.
struct Extent {
  Index bytes = 0;
  Index count = 1;
  Index target_pitch = 0;
  Index source_pitch = 0;
};

/// A point in the stream of work that the host can wait for.
class Event {
 public:
  virtual ~Event() = default;
  virtual void record() = 0;
  virtual void wait() = 0;
};

/// Recorded work. Each call puts it on the stream again.
using Graph = std::function<void()>;

/// One device: its memory and its ordered stream of work. Nothing blocks unless its comment says so.
class Backend {
 public:
  explicit Backend(Device device) : device_(device) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  Device device() const { return device_; }
  /// False on the CPU, where device memory is host memory and work is done when its call returns.
  bool is_accelerator() const { return device_ != Device::cpu; }
  /// The side of a mirrored buffer that this back end's kernels use.
  Memory memory() const { return is_accelerator() ? Memory::device : Memory::host; }
  virtual std::string description() const = 0;

  /// The CPU beside this device, for objects bound to it.
  virtual Backend& host() = 0;

  /// How many teams should share `items` items, when `occupancy` of them fit on a multiprocessor.
  /// They all run at once, so a reduction leaves few partial sums.
  virtual int teams(Index items, int occupancy) const = 0;
  int max_teams() const;

  /// Uninitialised device memory, in stream order: it may be freed while work that uses it is pending.
  void* allocate(Index bytes);
  void deallocate(void* pointer, Index bytes) noexcept;
  virtual void release_unused_memory() {}

  /// Host memory that kernels can write to. Free it only once they are done.
  virtual void* allocate_pinned(Index bytes);
  virtual void deallocate_pinned(void* pointer, Index bytes) noexcept;

  /// Throws InputError if the user's pointer is known not to lie where it is said to.
  virtual void require_location(const void* /*pointer*/, Memory /*where*/) const {}

  /// Blocks, unless the direction is on_device.
  void copy(void* target, const void* source, Extent extent, Direction direction);
  virtual void zero(void* target, Extent extent) = 0;

  /// Blocks until the stream is empty.
  void wait();
  /// For destructors. A device that has failed stays failed, so its next use reports the error.
  void wait_without_throwing() noexcept;
  virtual std::unique_ptr<Event> make_event() = 0;

  /// Records what `work` puts on the stream, without running it. `work` must not allocate, copy or wait,
  /// and what it refers to must outlive the graph.
  /// It is not logged, since timing it would wait.
  Graph capture(std::function<void()> work);

  virtual void open_range(const char* /*name*/) {}
  virtual void close_range() {}

  const Counters& counters() const { return counters_; }

  /// Null unless a log is running.
  std::unique_ptr<Profile> profile;

 protected:
  virtual void* do_allocate(Index bytes) = 0;
  virtual void do_deallocate(void* pointer) noexcept = 0;
  virtual void do_copy(void* target, const void* source, Extent extent, Direction direction) = 0;
  virtual void do_wait() = 0;
  virtual Graph do_capture(std::function<void()> work) = 0;

 private:
  Device device_;
  Counters counters_;
};

}  // namespace resolvent::detail
