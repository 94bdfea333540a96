#pragma once

#include "factor/approximate_inverse.hpp"
#include "factor/plan.hpp"
#include "multigrid/hints.hpp"
#include "precondition/red_black.hpp"
#include "resolvent/report.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// What a preconditioner is made from.
template <class T>
struct Ingredients {
  enum class Role {
    system,  ///< The matrix is A.
    other,   ///< It stands in for A, or for AᴴA.
    factor,  ///< It is A, and the preconditioner is for AᴴA, or for A Aᴴ if A is wide.
  };

  Preconditioner kind;
  SharedStorage<T> matrix;  ///< May be null for `none` and `shell`.
  SharedSplit<T> split;     ///< If that is the local block of a distributed matrix.
  Role role;
  bool is_singular;
  const Operator<Native<T>>* users;  ///< For `shell`. It must outlive the preconditioning.
  const Hints<Native<T>>* hints;     ///< For `gamg`. So must they.
  bool has_row_weights = false;      ///< The method steers by them.
};

/// Builds the preconditioner that the options name, and keeps it in step with its matrix's values.
/// What follows the values, or asks about them, is collective.
template <class T>
class Preconditioning {
 public:
  using V = Native<T>;

  /// Throws InputError if the options do not suit the matrix. They must outlive it.
  Preconditioning(Ingredients<T> ingredients, const SolverOptions& options);

  bool is_factored_on_host() const { return plan_ && plan_->is_factored_on_host(); }

  /// Whether graphs that hold the operators below may outlive the next follow_values().
  bool updates_in_place() const;
  /// Takes up the current values, which the caller guards. False if that replaced the operators.
  /// `diagonal` is A's, or null if it is not at hand.
  bool follow_values(Method method, const V* diagonal);
  /// Before graphs are made for so many columns.
  void reserve(int columns) const {
    if (inverse_ && !failure_) inverse_->reserve(columns);
  }

  /// Null if there is none, if it failed, or if the system is reduced instead.
  const Operator<V>* inverse() const {
    return inverse_ && !failure_ ? &inverse_->inverse() : ingredients_.users;
  }
  const RedBlackSystem<V>* reduction() const { return red_black_.get(); }

  /// Why a solve cannot succeed, if the preconditioner failed.
  std::optional<StopReason> failure() const;
  const FactorisationError* error() const { return failure_ ? &*failure_ : nullptr; }
  std::string remark() const;
  /// Whole lines.
  std::string describe() const;
  /// Parts of those two, for a preconditioner that holds this one.
  std::string own_remark() const { return inverse_ ? inverse_->remark() : ""; }
  std::string describe_inverse() const { return inverse_ && !failure_ ? inverse_->describe() : ""; }

 private:
  std::unique_ptr<ApproximateInverse<V>> make_inverse(const Pattern& pattern) const;
  bool try_red_black(const Csr<V>& csr);
  void follow_source();
  void set_values(const Csr<V>& csr, const V* diagonal);
  Index source_version() const;
  bool is_current() const;

  Ingredients<T> ingredients_;
  SharedStorage<T> matrix_;  // That one, or what is derived from it.
  SharedSplit<T> split_;     // Likewise.
  std::function<void()> refresh_matrix_;
  std::optional<Index> version_;
  Method method_ = Method::cg;
  Preconditioner kind_;
  const SolverOptions& options_;
  bool is_for_rows_ = false;  // It stands for A Aᴴ.
  std::optional<FactorPlan> plan_;
  std::unique_ptr<ApproximateInverse<V>> inverse_;
  std::unique_ptr<RedBlackSystem<V>> red_black_;  // In place of inverse_.
  std::optional<FactorisationError> failure_;
};

}  // namespace resolvent::detail
