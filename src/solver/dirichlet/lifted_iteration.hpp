#pragma once

#include <memory>

#include "krylov/iteration.hpp"
#include "krylov/steering.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// What leads from a DecoupledMatrix back to the system with A, or with Aᴴ.
template <class V>
struct Lifting {
  const Operator<V>& matrix;  ///< That system's.
  Orientation orientation;
  const V* fixed_diagonal;
  Steering steering;  ///< That of the inner iteration.
};

/// An iteration on the whole system, by way of one on the decoupled matrix. The two have the same residual.
/// The inner iteration, and all that the lifting refers to, must outlive its use.
template <class V>
std::unique_ptr<Iteration<V>> make_lifted_iteration(const Lifting<V>& lifting, Iteration<V>& inner);

}  // namespace resolvent::detail
