#pragma once

#include <vector>

#include "core/internals.hpp"
#include "core/scalar.hpp"

namespace resolvent::detail {

/// One public operation. It decides where the work runs, holds the guards on the operands, and logs the call.
///
/// Check sizes and allocate first, then take the inputs, then the outputs: an operation that is refused has
/// then changed nothing. An output that overlaps an input throws AccessError.
class Operation {
 public:
  /// For an output whose entry i depends only on entry i of the inputs, and which may so be one of them.
  enum class Aliasing { refused, entrywise };

  /// Runs on the CPU if any operand is bound to it. Throws InputError if their contexts differ, or are
  /// distributed.
  template <class First, class... Rest>
  Operation(const char* name, Cost cost, const First& first, const Rest&... rest)
      : Operation(first.context(), name, cost) {
    include(window_of(first));
    (include(window_of(rest)), ...);
  }
  ~Operation();

  /// Adds an operand. Call it before any access.
  void include(const Window& operand);
  Backend& backend() const;

  template <template <class> class Container, class T>
  const Native<T>* read(const Container<T>& operand) {
    return static_cast<const Native<T>*>(access(window_of(operand), Intent::read, Aliasing::refused));
  }

  template <template <class> class Container, class T>
  Native<T>* modify(Container<T>& operand, Aliasing aliasing = Aliasing::refused) {
    return static_cast<Native<T>*>(access(window_of(operand), Intent::modify, aliasing));
  }

  template <template <class> class Container, class T>
  Native<T>* overwrite(Container<T>& operand, Aliasing aliasing = Aliasing::refused) {
    return static_cast<Native<T>*>(access(window_of(operand), Intent::overwrite, aliasing));
  }

 private:
  struct Held {
    Window window;
    Lease lease;
  };

  Operation(const Context& context, const char* name, Cost cost);
  void* access(const Window& window, Intent intent, Aliasing aliasing);

  const char* name_;
  Context context_;
  bool on_cpu_ = false;
  Timed timed_;
  std::vector<Held> held_;
};

/// Throws InputError unless the two belong to one context.
void require_same_context(const char* operation, const Context& a, const Context& b);

/// Throws InputError unless the two are equal. `what` is the operand's name, such as "x".
void require_layout(const char* operation, const char* what, const RowLayout& layout,
                    const RowLayout& expected);

/// Throws InputError unless the size is as expected: "axpy: the length of x is 5, but must be 6".
void require_size(const char* operation, const char* what, Index size, Index expected);

}  // namespace resolvent::detail
