#pragma once

// Derived matrices on any number of ranks, made of the operations on one block. The operands' sizes and
// layouts must fit. Call each function, and each refresh, inside together().

#include "sparse/blocks.hpp"

namespace resolvent::detail {

template <class T>
struct DerivedBlocks {
  Blocks<T> blocks;
  std::function<void()> refresh;
};

/// Runs the steps in their order.
inline std::function<void()> in_sequence(std::vector<std::function<void()>> steps) {
  return [steps = std::move(steps)] {
    for (const auto& step : steps) step();
  };
}

/// Aᵀ or Aᴴ, in A's format.
template <class T>
DerivedBlocks<T> derive_transpose(const Blocks<T>& a, Form form);

/// alpha A + beta B
template <class T>
DerivedBlocks<T> derive_sum(T alpha, const Blocks<T>& a, T beta, const Blocks<T>& b);

/// A B
template <class T>
DerivedBlocks<T> derive_product(const Blocks<T>& a, const Blocks<T>& b);

/// Each rank lists the rows and the columns that it will own. Throws InputError for an index out of range, or
/// a column that is listed twice.
template <class T>
DerivedBlocks<T> derive_selection(const char* operation, const Blocks<T>& a, const IndexList& rows,
                                  const IndexList& cols);

}  // namespace resolvent::detail
