#pragma once

#include "factor/incomplete/red_black.hpp"
#include "krylov/method.hpp"

namespace resolvent::detail {

/// What a method is to iterate on. All of it must outlive the workspace.
template <class V>
struct IterationPlan {
  Method method;
  const SolverOptions& options;
  int columns;
  const Operator<V>& matrix;
  const Operator<V>* adjoint;                  ///< For lsqr only.
  std::shared_ptr<const Operator<V>> inverse;  ///< M⁻¹, or null. The workspace keeps it.
  const RedBlackSystem<V>* reduction;          ///< In place of both A and M, or null.
  NullSpaces<V> null_spaces;
  std::optional<RowWeights> weights;
  bool is_least_squares = false;
  bool preconditions_rows = false;  ///< M stands for A Aᴴ.
  bool is_captured_whole = false;
};

/// A method with its vectors, and the operators that are put around A and M for it: all that depends on the
/// number of columns, or refers to the operators.
template <class V>
class Workspace {
 public:
  explicit Workspace(const IterationPlan<V>& plan);

  int columns() const { return columns_; }
  Iteration<V>& iteration() const { return *iteration_; }
  /// The one inside that.
  KrylovMethod<V>& method() const { return *method_; }
  /// M⁻¹ as it is applied, or null.
  const Operator<V>* inverse() const { return inverse_; }
  bool preconditions_on_the_left() const { return is_on_the_left_; }
  /// Those that it was made for, whether the method takes them or not.
  const std::optional<RowWeights>& weights() const { return weights_; }
  const Steering& steering() const { return steering_; }
  V* projected_rhs() const { return projected_rhs_.data(); }
  V* gradient() const { return gradient_.data(); }

 private:
  template <class Wrapper, class... Arguments>
  const Operator<V>& wrap(Arguments&&... arguments) {
    return *wrappers_.emplace_back(std::make_unique<Wrapper>(std::forward<Arguments>(arguments)...));
  }
  std::unique_ptr<Iteration<V>> make_iteration(const IterationPlan<V>& plan);

  int columns_;
  std::optional<RowWeights> weights_;
  std::shared_ptr<const Operator<V>> given_inverse_;
  const Operator<V>* inverse_;
  bool is_on_the_left_ = false;
  Steering steering_;
  std::vector<std::unique_ptr<Operator<V>>> wrappers_;
  Buffer<NormShares> shares_;
  Buffer<V> projected_rhs_;
  Buffer<V> gradient_;
  KrylovMethod<V>* method_ = nullptr;
  std::unique_ptr<Iteration<V>> iteration_;
};

}  // namespace resolvent::detail
