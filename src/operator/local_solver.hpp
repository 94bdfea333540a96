#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// A solver that each rank has for a matrix of its own, as a child of a node that all ranks share. What fails
/// on one rank fails on all, and all get the first remark.
template <class T>
class LocalSolver final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  /// How a rank's messages name a place in the parent's matrix.
  struct Placement {
    std::function<std::string(int rank)> where;
    std::function<Index(Index)> global_row;
  };

  /// The matrix belongs to the local context. The caller keeps its values up to date.
  LocalSolver(const NodeInputs<T>& parent, const Branch& branch, const SharedStorage<T>& matrix,
              Hints<V> hints, Placement placement);

  /// Whether this rank's matrix has no rows, and so no solver.
  bool is_empty() const { return child_ == nullptr; }

  void follow_values() override;
  bool updates_in_place() const override;
  SharedOperator<V> inverse(Orientation orientation, int columns) override;
  std::string remark() const override { return remark_; }
  std::string describe() const override { return child_ ? child_->view() : ""; }

 private:
  void run_on_all_ranks(const std::function<void()>& work);
  std::string first_of(std::string text) const;

  const Communicator& ranks_;
  const FactorWatch& watch_;
  std::unique_ptr<MatrixSource<T>> matrix_;
  Hints<V> hints_;
  Placement placement_;
  OwnedNode<T> child_;
  bool kept_products_ = true;
  std::string remark_;
};

}  // namespace resolvent::detail
