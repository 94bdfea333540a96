#pragma once

// Complete factors P R A C Q = L D Uᵀ. L and U are unit lower triangular, and D has blocks of one or two
// rows. A symmetric matrix keeps no U: it is L, or for a Hermitian one the conjugate of L.

#include <cstring>
#include <memory>
#include <vector>

#include "backend/cpu/host_memory.hpp"
#include "factor/direct/symmetry.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

/// Factors of half the size might.
class FactorsDoNotFit : public OutOfMemoryError {
 public:
  using OutOfMemoryError::OutOfMemoryError;
};

/// The columns of L and U for some consecutive pivots. Each is a dense trapezoid, whose first rows are those
/// of the pivots, and whose stride is its rows. U's values follow L's.
struct FactorPanel {
  Index first_value;
  Index first_index;  ///< In the lists of the steps that the rows stand for.
  LocalIndex first_step;
  LocalIndex rows;
  int pivots;

  RV_KERNEL Index first_value_of(bool upper) const {
    return first_value + (upper ? Index{rows} * pivots : 0);
  }
};

/// A row of D⁻¹.
template <class S>
struct InversePivot {
  S diagonal;
  S coupling{};
  int partner = 0;  ///< The coupling's column less the row's: −1, 1, or 0 if there is none.

  RV_KERNEL S times(const S* own) const {
    return partner == 0 ? diagonal * own[0] : diagonal * own[0] + coupling * own[partner];
  }
};

/// The inverse of the pivot [a b'; b c].
template <class S>
struct InverseOfDouble {
  InversePivot<S> top;
  InversePivot<S> bottom;

  RV_KERNEL static InverseOfDouble of(S a, S b, S b_mirrored, S c) {
    const S inverse = S{1} / (a * c - b * b_mirrored);
    return {{c * inverse, -b_mirrored * inverse, 1}, {a * inverse, -b * inverse, -1}};
  }
};

/// Of the block of D⁻¹ that starts at this row.
template <class S>
RV_KERNEL S determinant_of_block(const InversePivot<S>* first) {
  if (first->partner == 0) return first->diagonal;
  return first[0].diagonal * first[1].diagonal - first[0].coupling * first[1].coupling;
}

/// The same block's, if it is Hermitian.
template <class S>
RV_KERNEL int negative_eigenvalues(const InversePivot<S>* first) {
  const bool has_both_signs = first->partner != 0 && real(determinant_of_block(first)) < 0;
  return has_both_signs ? 1 : real(first->diagonal) < 0 ? 1 + first->partner : 0;
}

/// The row or the column of A that a step eliminates, and its scale.
struct StepOrigin {
  double scale;
  LocalIndex index;
};

namespace host {

/// Uninitialised memory that is taken from its end, like a stack's. It has a cache line to itself, since its
/// neighbour may be another thread's.
template <class S>
class alignas(64) Arena {
 public:
  S* data() const { return data_.get(); }
  Index size() const { return size_; }
  void resize(Index size) { size_ = size; }

  /// Room for so many more, which resize() can then claim. It may move what is there.
  S* room_for(Index more) {
    if (size_ + more > capacity_) {
      const Index capacity = std::max(size_ + more, capacity_ + capacity_ / 2);
      Memory larger(static_cast<S*>(allocate_host(capacity * Index{sizeof(S)})));
      if (size_ > 0) std::memcpy(larger.get(), data(), size_ * sizeof(S));
      data_ = std::move(larger);
      capacity_ = capacity;
    }
    return data() + size_;
  }

 private:
  struct Free {
    void operator()(S* data) const { deallocate_host(data); }
  };
  using Memory = std::unique_ptr<S, Free>;

  Memory data_;
  Index size_ = 0;
  Index capacity_ = 0;
};

/// The panels of one thread's subtrees, or of the top of the tree, in the order of elimination.
template <class S>
struct PanelStore {
  Arena<S> values;
  std::vector<FactorPanel> panels;
  std::vector<LocalIndex> lower_steps;
  std::vector<LocalIndex> upper_steps;  ///< Empty if there is no U.
  std::vector<InversePivot<S>> pivots;
  LocalIndex first_step = 0;

  const std::vector<LocalIndex>& steps(bool upper) const { return upper ? upper_steps : lower_steps; }
};

/// Consecutive panels of one store.
struct PanelRun {
  int store;
  LocalIndex first;
  LocalIndex end;
};

/// An entry outside the diagonal blocks of a block triangular matrix, by its steps.
template <class S>
struct BlockCoupling {
  LocalIndex row;
  LocalIndex column;
  S value;
};

/// Diagonal blocks that depend only on those of earlier stages. Each list ends where the next stage's starts.
struct SolveStage {
  Index first_run = 0;
  Index first_coupling = 0;
};

template <class S>
struct PanelFactors {
  Symmetry symmetry = Symmetry::none;
  std::vector<PanelStore<S>> stores;  ///< Only the last depends on the others.
  std::vector<StepOrigin> rows;
  std::vector<StepOrigin> columns;
  std::vector<SolveStage> stages;  ///< And one more, which is empty.
  std::vector<PanelRun> runs;
  std::vector<BlockCoupling<S>> couplings;

  Index size() const { return std::ssize(rows); }
  bool has_upper() const { return symmetry == Symmetry::none; }
};

}  // namespace host

}  // namespace resolvent::detail
