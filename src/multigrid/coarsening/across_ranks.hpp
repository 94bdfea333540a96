#pragma once

// What a hierarchy needs of several ranks, beyond halos and ghost rows.

#include "multigrid/coarsening/owned_csr.hpp"
#include "sparse/derived/dense_blocks.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// A rank's rows in joined form, with the plan for their ghost columns.
template <class V>
struct OwnedRows {
  OwnedCsr<V> arrays;
  HaloPlan plan;
};

/// The adjoint of a matrix in joined form. Its ghosts are whole nodes of `block` of the matrix's rows.
/// Collective.
template <class V>
OwnedRows<V> adjoint(const Csr<V>& matrix, const RowLayout& rows, const Ghosts& columns, int block,
                     BlockShape expected = {});

/// If there are too few rows for the ranks that own them, a layout in which neighbours have given theirs to
/// the first among them. No more than `rows_for_one` all go to one rank. Collective.
std::optional<RowLayout> on_fewer_ranks(const RowLayout& layout, Index least_rows_per_rank,
                                        Index rows_for_one);

int ranks_with_rows(const RowLayout& layout);

/// The identity between such a layout and the one that it came from, in either direction. Collective.
template <class V>
OwnedRows<V> identity_between(const RowLayout& rows, const RowLayout& columns);

}  // namespace resolvent::detail
