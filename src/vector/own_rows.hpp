#pragma once

// From an operation on distributed operands to the same one on each rank's own rows.

#include <algorithm>
#include <functional>
#include <span>
#include <string>

#include "core/operation.hpp"
#include "core/ranks/communicator.hpp"
#include "resolvent/vector.hpp"

namespace resolvent::detail {

template <class Argument>
concept SplitByRows = requires(const Argument& argument) {
  argument.row_layout();
};

/// The window of an argument that is distributed, or null.
template <class Argument>
const Window* distributed_window(const Argument& argument) {
  if constexpr (SplitByRows<Argument>) {
    if (window_of(argument).is_distributed()) return &window_of(argument);
  }
  return nullptr;
}

template <class T>
const Window* distributed_window(std::span<const Vector<T>> vectors) {
  const auto found = std::ranges::find_if(vectors, [](const auto& x) { return distributed_window(x); });
  return found == vectors.end() ? nullptr : &window_of(*found);
}

template <class... Arguments>
bool any_distributed(const Arguments&... arguments) {
  return (distributed_window(arguments) || ...);
}

/// The ranks of the first distributed argument, even one that was moved from: they must hear of that error.
template <class... Arguments>
const Communicator& ranks_among(const Arguments&... arguments) {
  for (const Window* window : {distributed_window(arguments)...}) {
    if (window != nullptr) return ranks_of(window->row_layout().context());
  }
  return Communicator::alone();
}

/// This rank's rows of an operand, which must have the layout. Any other argument stays as it is.
template <class Argument>
auto own_rows(const char* operation, const RowLayout& layout, Argument& argument) {
  if constexpr (SplitByRows<Argument>) {
    require_layout(operation, "an operand", argument.row_layout(), layout);
    return argument.local();
  } else {
    return argument;
  }
}

template <class T>
std::vector<Vector<T>> own_rows(const char* operation, const RowLayout& layout,
                                std::span<const Vector<T>> vectors) {
  std::vector<Vector<T>> parts;
  parts.reserve(vectors.size());
  for (const Vector<T>& x : vectors) parts.push_back(own_rows(operation, layout, x));
  return parts;
}

/// Calls `work`, which may be a member function, with each operand's own rows in its place. All must have
/// the layout of the first. Collective.
template <class Work, class First, class... Rest>
auto on_own_rows(const char* operation, Work work, First& first, Rest&... rest) {
  return ranks_among(first, rest...).together([&] {
    const RowLayout layout = first.row_layout();
    return std::invoke(work, first.local(), own_rows(operation, layout, rest)...);
  });
}

/// The same, but operands that are not distributed are passed as they are.
template <class Work, class... Operands>
auto on_own_rows_or_whole(const char* operation, Work work, const Operands&... operands) {
  return any_distributed(operands...) ? on_own_rows(operation, work, operands...) : work(operands...);
}

/// Throws InputError unless a result or a coefficient has so many entries, which this rank holds whole.
inline void require_whole_on_rank(const char* operation, const char* what, const Window& numbers, Index count,
                                  const Context& context) {
  if (numbers.context() != context.local()) {
    throw InputError(std::string(operation) + ": " + what +
                     " must belong to the operands' context, or on several ranks to its local()");
  }
  if (numbers.rows() != count)
    require_size(operation, (std::string("the length of ") + what).c_str(), numbers.rows(), count);
}

/// Throws InputError on all ranks if an operand is distributed, saying what to use instead.
template <class... Operands>
void refuse_distributed(const char* operation, const char* instead, const Operands&... operands) {
  if (!any_distributed(operands...)) return;
  ranks_among(operands...).together([&] { (on_one_rank(operands.context(), operation, instead), ...); });
}

/// The global index of this rank's first row.
template <class Container>
Index first_own_row(const Container& operand) {
  return any_distributed(operand) ? operand.row_layout().first_row() : 0;
}

}  // namespace resolvent::detail
