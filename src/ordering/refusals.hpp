#pragma once

// The errors that the host's factorisations share. `name` is the factorisation's, and starts the message.

#include <fmt/format.h>

#include <new>

#include "core/scalar.hpp"
#include "ordering/pattern.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::host {

using Cause = FactorisationError::Cause;

/// `problem` is followed by the index, so it ends in "row" or "column".
[[noreturn]] inline void refuse(const char* name, const char* problem, Cause cause, Index index) {
  throw FactorisationError(fmt::format("{}: {} {} (counting from 0)", name, problem, index), cause, index);
}

[[noreturn]] inline void refuse_overflow(const char* name, Index row) {
  refuse(name, "the factors overflow in row", Cause::not_finite, row);
}

template <class V>
void require_finite_entry(const char* name, V value, Index row, Index column) {
  if (is_finite(value)) return;
  throw FactorisationError(
      fmt::format("{}: the entry in row {}, column {} (counting from 0) is not finite", name, row, column),
      Cause::not_finite, row);
}

inline void require_value_count(const char* name, PatternView pattern, std::size_t count) {
  if (count == pattern.columns.size()) return;
  throw InputError(
      fmt::format("{}: {} values were given for {} entries", name, count, pattern.columns.size()));
}

/// Gives `work()`, and turns a failed allocation into OutOfMemoryError.
template <class Work>
auto within_memory(const char* name, PatternView pattern, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(fmt::format("out of host memory in {}, for a matrix of {} rows and {} entries",
                                       name, pattern.rows(), pattern.columns.size()));
  }
}

}  // namespace resolvent::detail::host
