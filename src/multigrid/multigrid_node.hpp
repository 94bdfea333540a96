#pragma once

#include "multigrid/padded_blocks.hpp"
#include "multigrid/scaled_cycle.hpp"
#include "operator/local_solver.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

/// It decides how much of the hierarchy outlives a change of values, and keeps the coarse solver if there is
/// one. Multipliers that hold a solid's mean motion would hide its nodes and its rotations, so it leaves such
/// a matrix to field split, which comes back with the solid alone.
template <class T>
class MultigridNode final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit MultigridNode(const NodeInputs<T>& inputs)
      : inputs_(inputs), coarse_branches_(inputs.branches()) {}

  void follow_values() override;
  bool updates_in_place() const override;
  SharedOperator<V> inverse(Orientation orientation, int columns) override;
  std::string remark() const override;
  std::string describe() const override;
  const Subspace<V>* detected_null_space() const override {
    return split_ ? split_->detected_null_space() : nullptr;
  }

 private:
  Backend& backend() const { return inputs_.matrix->backend(); }
  std::optional<Reuse> named_reuse() const;
  Reuse intended_reuse() const;
  int find_block_size();
  void find_whole_pattern(int block);
  void rebuild();
  void split_off_constraints();
  void follow_coarsest();

  template <class Use>
  auto with_whole_rows(Use use) const;

  NodeInputs<T> inputs_;
  std::vector<Branch> coarse_branches_;  // One, or none.
  std::optional<HaloPlan> no_ghosts_;
  std::optional<JoinedRows> joined_;
  std::optional<PaddedBlocks> padded_;
  std::unique_ptr<ScaledCycle<V>> cycle_;
  std::optional<SparseMatrix<T>> coarsest_rows_;
  std::optional<DerivedMatrix<T>> coarsest_block_;
  std::optional<LocalSolver<T>> coarse_solver_;
  OwnedNode<T> split_;      // With it, there is no hierarchy here.
  bool is_whole_ = false;   // A hierarchy that an exception has left half done is neither kept nor refreshed.
  bool is_in_use_ = false;  // Until then, no graph holds the cycle.
  Reuse last_done_ = Reuse::rebuild;
  int split_axes_ = 0;    // Of a solid whose nodes are split between ranks.
  int search_steps_ = 0;  // That found the rigid-body modes, if any.
  Index bytes_ = 0;
  double off_rank_share_ = 0;
};

}  // namespace resolvent::detail
