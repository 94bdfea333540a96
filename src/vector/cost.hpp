#pragma once

#include "backend/profile.hpp"
#include "core/scalar.hpp"

namespace resolvent::detail {

/// For each of n entries, so many multiply-adds, and so many scalars read or written.
template <class T>
Cost entrywise_cost(Index n, double multiply_adds, double accesses) {
  const auto entries = static_cast<double>(n);
  return {entries * multiply_adds * flops_per_multiply_add<T>, entries * accesses * sizeof(T)};
}

}  // namespace resolvent::detail
