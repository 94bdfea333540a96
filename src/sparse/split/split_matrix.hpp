#pragma once

#include <array>

#include "sparse/derived/derived.hpp"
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
  const std::shared_ptr<const HaloPlan>& shared_plan() const { return plan_; }
  /// With the current values, which the caller guards.
  SplitCsr<Native<T>> blocks() const {
    return {local_->csr(local_->read_values()), off_rank_->csr(off_rank_->read_values()), plan_.get()};
  }

  /// Another matrix that shares the arrays. Collective.
  std::shared_ptr<SplitMatrix> in_format(SparseFormat format) const;

  /// Changes with every write to the values on any rank. Collective.
  Index version() const { return ranks().total(local_->version() + off_rank_->version()); }

  /// The one that SparseMatrix::multiply() uses. It is kept, for its channel.
  SplitOperator<T>& product(Form form);

  /// Null unless the values were derived from other distributed matrices'.
  std::shared_ptr<Derivation> derivation;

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

/// Halos travel from the device's memory, so an operation that needs one cannot run beside it.
inline void require_unbound(const char* name, const Operation& operation, const Context& context) {
  if (&operation.backend() != &backend_of(context))
    throw InputError(std::string(name) + ": an operand that is bound to the CPU does not work across ranks");
}

/// Brings a matrix up to date if it is derived, as Derivation::follow_operands() does. It is the distributed
/// one, or else the storage; both may be null. Call it on all ranks, before its values are guarded.
template <class T>
void follow_operands(const SharedStorage<T>& storage, const SharedSplit<T>& split) {
  if (!split) return follow_operands(storage);
  if (split->derivation) split->derivation->follow_operands();
  follow_operands(split->local());
  follow_operands(split->off_rank());
}

}  // namespace resolvent::detail
