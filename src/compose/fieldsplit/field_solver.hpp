#pragma once

#include <array>

#include "compose/fieldsplit/split_options.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// A child whose default preconditioner is chosen from the values, and so may be replaced when they change.
template <class T>
class FieldSolver {
 public:
  using V = Native<T>;

  struct Problem {
    MatrixSource<T>* matrix;  ///< What the preconditioner is built from.
    Preconditioner by_default;
    NullSpaces<V> null_spaces{};
    MatrixSource<T>* system = nullptr;  ///< What an inner iteration solves with, if not that.
    SchurComplement<T>* schur_complement = nullptr;
    bool scales_commutator = false;  ///< If the default is `lsc`.
    bool may_be_singular = false;    ///< Even with no null spaces.
  };

  /// The parent and the hints must outlive it.
  FieldSolver(const NodeInputs<T>& parent, std::string prefix, const Hints<V>& hints,
              std::optional<Index> block_size)
      : parent_(parent),
        prefix_(std::move(prefix)),
        given_(child_of(parent.options, prefix_)),
        hints_(hints),
        block_size_(block_size) {}

  /// The preconditioner that its options name or imply.
  std::optional<Preconditioner> named() const { return implied_preconditioner(given_); }
  bool iterates() const { return detail::iterates(given_); }

  void follow_values(const Problem& problem);
  bool updates_in_place() const { return node_ && is_in_place_ && node_->updates_in_place(); }
  /// It is never null, and its results have no part in the null space. All its users share it.
  SharedOperator<V> inverse(Orientation orientation, int columns);
  /// Says that the parent has handed out an operator, which graphs may hold from now on.
  void note_use() { is_in_place_ = true; }

  std::string remark() const { return node_ ? node_->remark() : ""; }
  std::string view() const { return node_ ? node_->view() : ""; }

 private:
  struct Kept {
    SharedOperator<V> inverse;
    int columns = 0;
  };

  void build(const Problem& problem);

  const NodeInputs<T>& parent_;
  std::string prefix_;
  SolverOptions given_;
  const Hints<V>& hints_;
  std::optional<Index> block_size_;
  Problem problem_{};
  OwnedNode<T> node_;
  std::array<Kept, 2> kept_;  // By orientation.
  bool is_in_place_ = false;
};

}  // namespace resolvent::detail
