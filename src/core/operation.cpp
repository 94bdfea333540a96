#include "core/operation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/memory/mirror.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

Operation::Operation(const Context& context, const char* name, Cost cost)
    : name_(name), context_(context), timed_(backend_of(context_), name, cost) {}

Operation::~Operation() = default;

void Operation::include(const Window& operand) {
  on_one_rank(operand.context(), name_, "each rank's local()");
  require_same_context(name_, context_, operand.context());
  on_cpu_ = on_cpu_ || operand.bound_to_cpu();
}

Backend& Operation::backend() const { return on_cpu_ ? backend_of(context_).host() : backend_of(context_); }

void* Operation::access(const Window& window, Intent intent, Aliasing aliasing) {
  // Guards see only what shares their mirror.
  const auto is_aliased = [&](const Held& held) {
    return window.mirror().aliases(window.region(), held.window.mirror(), held.window.region());
  };
  if (intent != Intent::read && std::ranges::any_of(held_, is_aliased)) {
    throw AccessError(
        fmt::format("{}: an output and another operand use the same memory of the user's", name_));
  }
  if (aliasing == Aliasing::entrywise) {
    // The input's pointer stays good: the output's guard takes over from its own.
    const auto same = std::erase_if(held_, [&](const Held& held) { return held.window == window; });
    if (same > 0) intent = Intent::modify;
  }
  held_.push_back({window, window.lease(backend().memory(), intent)});
  return held_.back().lease.data();
}

void require_same_context(const char* operation, const Context& a, const Context& b) {
  if (a != b) throw InputError(fmt::format("{}: the operands belong to different contexts", operation));
}

void require_layout(const char* operation, const char* what, const RowLayout& layout,
                    const RowLayout& expected) {
  require_same_context(operation, layout.context(), expected.context());
  if (layout.rows() != expected.rows()) {
    throw InputError(
        fmt::format("{}: {} has {} rows, but must have {}", operation, what, layout.rows(), expected.rows()));
  }
  if (layout == expected) return;
  int rank = 0;
  while (layout.first_row_of(rank + 1) == expected.first_row_of(rank + 1)) ++rank;
  const Index first = layout.first_row_of(rank);
  throw InputError(fmt::format("{}: {} has another layout: rank {} owns {} of its rows, but must own {}",
                               operation, what, rank, layout.first_row_of(rank + 1) - first,
                               expected.first_row_of(rank + 1) - first));
}

void require_size(const char* operation, const char* what, Index size, Index expected) {
  if (size != expected) {
    throw InputError(fmt::format("{}: {} is {}, but must be {}", operation, what, size, expected));
  }
}

}  // namespace resolvent::detail
