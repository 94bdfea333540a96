#pragma once

#include <array>

#include "sparse/derived.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

template <class T>
class SplitOperator;

/// A rank's rows of a distributed matrix: the block of the columns that it owns, and the block of the rest,
/// whose columns are the plan's ghosts.
template <class T>
class SplitMatrix {
 public:
  /// The blocks belong to the local context, and fit the layouts.
  SplitMatrix(const RowLayout& rows, SharedStorage<T> local, SharedStorage<T> off_rank,
              std::shared_ptr<const HaloPlan> plan);
  ~SplitMatrix();

  const Context& context() const { return rows_.context(); }
  const Communicator& ranks() const { return ranks_of(context()); }
  const RowLayout& row_layout() const { return rows_; }
  const RowLayout& column_layout() const { return plan_->ghosts().layout; }
  /// Of all ranks.
  Index entries() const { return entries_; }

  const SharedStorage<T>& local() const { return local_; }
  const SharedStorage<T>& off_rank() const { return off_rank_; }
  const HaloPlan& plan() const { return *plan_; }
  /// With the current values, which the caller guards.
  SplitCsr<Native<T>> blocks() const {
    return {local_->csr(local_->read_values()), off_rank_->csr(off_rank_->read_values()), plan_.get()};
  }

  /// Another matrix with the same layouts and ghosts. Collective.
  std::shared_ptr<SplitMatrix> with_blocks(SharedStorage<T> local, SharedStorage<T> off_rank) const {
    return std::make_shared<SplitMatrix>(rows_, std::move(local), std::move(off_rank), plan_);
  }
  /// The same, with the same values.
  std::shared_ptr<SplitMatrix> in_format(SparseFormat format) const;

  /// Changes with every write to the values on any rank. Collective.
  Index version() const { return ranks().total(local_->version() + off_rank_->version()); }

  /// The one that SparseMatrix::multiply() uses. It is kept, for its channel.
  SplitOperator<T>& product(Form form);

 private:
  RowLayout rows_;
  SharedStorage<T> local_;
  SharedStorage<T> off_rank_;
  std::shared_ptr<const HaloPlan> plan_;
  Index entries_;
  std::array<std::unique_ptr<SplitOperator<T>>, 4> products_;
};

template <class T>
using SharedSplit = std::shared_ptr<SplitMatrix<T>>;

/// Null unless the matrix is distributed.
template <class T>
const SharedSplit<T>& split_of(const SparseMatrix<T>& matrix) {
  return Internals::split(matrix);
}

}  // namespace resolvent::detail
