#pragma once

// A rank's rows as one CSR matrix, whose columns are its own and then its ghosts. Set-up works on this form,
// since one rank's kernels then serve unchanged.

#include "distributed/halo.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// A rank's two blocks. On one rank there is no plan, and no off-rank block.
template <class V>
struct SplitCsr {
  Csr<V> local;
  Csr<V> off_rank{};
  const HaloPlan* plan = nullptr;
};

/// Appends these global indices to the ghosts, unless they are there or own, with the rest of their nodes.
void add_ghosts(Ghosts& ghosts, std::vector<Index> indices, int block);

/// The numbers that a rank gives global indices, which must be own or among its ghosts.
std::vector<LocalIndex> local_indices(const Ghosts& ghosts, const std::vector<Index>& indices);

/// The pattern of two blocks side by side. Its ghosts are whole nodes of `block` columns.
struct JoinedRows {
  /// The off-rank block's columns are the ghosts given. Collective.
  JoinedRows(const Pattern& local, const Pattern& off_rank, const Ghosts& ghosts, int block);
  template <class V>
  explicit JoinedRows(const SplitCsr<V>& matrix, int block = 1)
      : JoinedRows(matrix.local, matrix.off_rank, matrix.plan->ghosts(), block) {}

  template <class V>
  Buffer<V> values(const Csr<V>& local, const Csr<V>& off_rank) const;

  HaloPlan plan;
  Buffer<Index> offsets;
  Buffer<LocalIndex> columns;
  Pattern pattern;
};

/// A temporary copy of a distributed matrix in that form, or a view of a matrix on one rank.
template <class V>
class WholeRows {
 public:
  /// Collective, like extend().
  explicit WholeRows(const SplitCsr<V>& matrix) : csr_(matrix.local) {
    if (matrix.plan == nullptr) return;
    values_ = joined_.emplace(matrix).values(matrix.local, matrix.off_rank);
    csr_ = {joined_->pattern, values_.data()};
  }

  const Csr<V>& csr() const { return csr_; }
  /// A vector with an entry for each column.
  Extended<V> extend(const V* own) const {
    return joined_ ? extended(joined_->plan, own) : Extended<V>{.data = own};
  }

 private:
  std::optional<JoinedRows> joined_;
  Buffer<V> values_;
  Csr<V> csr_;
};

}  // namespace resolvent::detail
