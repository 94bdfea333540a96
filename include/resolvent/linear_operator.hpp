#pragma once

#include <functional>
#include <optional>

#include "resolvent/vector.hpp"

namespace resolvent {

/// Sets every entry of y from x, on the host or on the context's stream. y's earlier values mean nothing.
/// Both are the solver's memory: keep no view of them after the call.
template <Scalar T>
using Apply = std::function<void(const Vector<T>& x, Vector<T>& y)>;

/// A matrix that is known only by its products.
template <Scalar T>
struct LinearOperator {
  Context context;
  Index rows = 0;
  Index cols = 0;
  Apply<T> apply{};          ///< y = A x
  Apply<T> apply_adjoint{};  ///< y = Aᴴx. Only `lsqr` and transposed solves need it.
  /// In a distributed context, how y and x are split. By default evenly; or, if A is square, x as y is.
  std::optional<RowLayout> row_layout{};
  std::optional<RowLayout> column_layout{};
};

}  // namespace resolvent
