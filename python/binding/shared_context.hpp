#pragma once

// The library allows one thread at a time in a context. Python's threads take turns here, without the GIL.

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

#include "gil.hpp"
#include "resolvent/context.hpp"
#include "resolvent/error.hpp"

namespace resolvent::python {

namespace nb = nanobind;

class SharedContext {
 public:
  explicit SharedContext(Context context) : context_(std::move(context)) {}

  const Context& context() const { return context_; }

  /// Whether a fork has made it useless to this process. A GPU's driver does not serve a child; and a turn
  /// that was under way never ends there, and may leave any object half changed.
  bool is_lost() {
    const pid_t process = getpid();
    if (process_ == process) return false;
    if (context_.device() != Device::gpu && users_ == 0) process_ = process;
    return process_ != process;
  }

  /// Runs work(context) in this thread's turn, and leaves the device busy with it.
  template <class Work>
  auto start(Work work) {
    if (is_lost()) refuse_after_fork();
    const WithoutGil unlocked;
    const Use use(*this);
    const Turn turn(*this);
    return work(context_);
  }

  /// The same, but waits, so that the results can be used on any stream.
  template <class Work>
  auto run(Work work) {
    return start([&](const Context& context) {
      if constexpr (std::is_void_v<decltype(work(context))>) {
        work(context);
        context.wait();
      } else {
        auto result = work(context);
        context.wait();
        return result;
      }
    });
  }

  /// Destroys an object now, or when the current turn ends. Python frees objects on any thread, at any point,
  /// so waiting for a turn could deadlock.
  void discard(std::shared_ptr<void> object) {
    if (is_lost()) {
      std::construct_at(&object);  // It is not safe to destroy, and so is abandoned.
      return;
    }
    const Use use(*this);
    {
      const std::lock_guard lock(discarded_mutex_);
      discarded_.push_back(std::move(object));
    }
    if (const std::unique_lock turn(turn_mutex_, std::try_to_lock); turn) destroy_discarded();
  }

 private:
  /// Counts a thread that may hold one of the locks. A child cannot undo what was locked before the fork.
  class Use {
   public:
    explicit Use(SharedContext& owner) : owner_(owner) { ++owner_.users_; }
    ~Use() {
      if (owner_.process_ == getpid()) --owner_.users_;
    }

   private:
    SharedContext& owner_;
  };

  class Turn {
   public:
    explicit Turn(SharedContext& owner) : owner_(owner), lock_(owner.turn_mutex_) {}
    ~Turn() { owner_.destroy_discarded(); }

   private:
    SharedContext& owner_;
    std::lock_guard<std::recursive_mutex> lock_;
  };

  [[noreturn]] void refuse_after_fork() const {
    throw DeviceError(
        context_.device() == Device::gpu
            ? "a GPU's context and its objects cannot be used in a forked process; use the CPU here, or "
              "multiprocessing's start method 'spawn'"
            : "this process was forked while a call was using this context, so its objects may be half "
              "changed; "
              "make them anew, or use multiprocessing's start method 'spawn'");
  }

  void destroy_discarded() {
    std::vector<std::shared_ptr<void>> objects;
    const std::lock_guard lock(discarded_mutex_);
    objects.swap(discarded_);
  }

  Context context_;
  std::atomic<pid_t> process_ = getpid();
  std::atomic<int> users_ = 0;
  std::recursive_mutex turn_mutex_;  // A callback may use the context again.
  std::mutex discarded_mutex_;
  std::vector<std::shared_ptr<void>> discarded_;
};

/// What Python holds. Its reference count is not Python's, so it can be copied without the GIL.
struct ContextHandle {
  explicit ContextHandle(Context context) : shared(std::make_shared<SharedContext>(std::move(context))) {}
  SharedContext* operator->() const { return shared.get(); }

  std::shared_ptr<SharedContext> shared;
};

/// An object of the library that Python owns. It is made, used and destroyed only in a turn of its context.
template <class Object>
class Held {
 public:
  /// Holds make(context).
  template <class Make>
  Held(ContextHandle context, Make make)
      : context_(std::move(context)),
        object_(context_->run([&](const Context& own) { return std::make_shared<Object>(make(own)); })) {}
  Held(Held&&) noexcept = default;
  ~Held() {
    if (object_) context_->discard(std::move(object_));
  }

  const ContextHandle& context() const { return context_; }
  Object& operator*() const { return *object_; }
  Object* operator->() const { return object_.get(); }

 private:
  ContextHandle context_;
  std::shared_ptr<Object> object_;
};

/// A context that spans ranks. It shares the device, and so the turns, of the one that holds it.
using Ranks = Held<Context>;

}  // namespace resolvent::python
