#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// The root of a tree of nodes. It follows its matrix only when that has changed, and keeps a lost pivot as
/// an outcome, where the nodes throw it. What does work, or asks about the values, is collective.
template <class T>
class PreconditionerTree {
 public:
  using V = Native<T>;

  /// Throws InputError if the options do not suit the matrix.
  explicit PreconditionerTree(const NodeInputs<T>& inputs);

  /// Whether it is what those inputs would build.
  bool serves(const NodeInputs<T>& other) const;
  const MatrixSource<T>& matrix() const { return *inputs_.matrix; }
  const PreconditionerProperties& properties() const { return properties_; }

  /// Whether a plain inverse may outlive the next follow_values().
  bool updates_in_place() const;
  /// False if that ended the plain inverse.
  bool follow_values();
  /// Null for the identity, or after a failure.
  SharedOperator<V> inverse(Orientation orientation, int columns);
  const RedBlackSystem<V>* reduction() { return failure_ ? nullptr : root_->reduction(); }

  /// Why a solve cannot succeed, if the preconditioner failed.
  std::optional<StopReason> failure() const;
  const FactorisationError* error() const { return failure_ ? &*failure_ : nullptr; }
  bool has_met_null_vectors() const { return !failure_ && root_->has_met_null_vectors(); }
  const Subspace<V>* detected_null_space() const { return failure_ ? nullptr : root_->detected_null_space(); }
  std::string remark() const { return failure_ ? failure_->what() : root_->remark(); }
  std::optional<FactorSummary> factors() const { return failure_ ? std::nullopt : root_->factors(); }
  /// Whole lines.
  std::string describe() const;

 private:
  bool is_current() const;
  Demands heeded(Demands demands) const;

  NodeInputs<T> inputs_;
  const PreconditionerType& type_;
  PreconditionerProperties properties_;
  OwnedNode<T> root_;
  std::optional<Index> version_;
  std::optional<FactorisationError> failure_;
};

}  // namespace resolvent::detail
