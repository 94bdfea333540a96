#pragma once

// Scales a matrix, and may reorder its rows, so that good pivots lie on or near its diagonal.

#include "core/buffer.hpp"
#include "factor/direct/symmetry.hpp"
#include "operator/factor_watch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// B = P R A C, on the pattern of B + Bᵀ. The diagonal matrices R and C hold powers of two, and are equal
/// unless the factors are LU. All arrays are in device memory.
template <class S>
struct ScaledGraph {
  host::Symmetry symmetry;
  Pattern graph;             ///< Each row ascends and has its diagonal.
  const S* values;           ///< B(row, column).
  const S* mirror_values;    ///< B(column, row). Only LU has them.
  const double* row_scales;  ///< By the rows of A.
  const double* column_scales;
  const LocalIndex* origins;  ///< Row i of B is row origins[i] of A. Null if P = I.
  /// The other unknown of a likely 2 × 2 pivot, or the unknown itself. Null if there are none.
  const LocalIndex* partners;
  /// Whether an unknown has no partner, and is no pivot until its neighbours are eliminated. Null if none is.
  const bool* is_weak;
  bool lacks_matching;  ///< Whether the diagonal is weak, and the scales come from balancing alone.
  bool has_new_graph;   ///< Whether the graph differs from that of the last values.
};

/// For matrices that share a pattern. It allocates only for the first values, for a new graph, or where the
/// host finishes a matching.
template <class V>
class PivotScaling {
 public:
  /// The matrix's pattern must outlive it. `hermitian` also takes a complex symmetric matrix. Two entries
  /// that should match may differ by the tolerance, as a share of the scaled matrix's entries.
  PivotScaling(Backend& backend, const Pattern& matrix, host::Symmetry symmetry, double tolerance);
  ~PivotScaling();

  /// The pattern of A + Aᵀ, which is the graph unless LU reorders the rows.
  Pattern graph() const;

  /// Of A + shift diag(A), whose values must be finite. The result is good until the next call. Throws
  /// InputError if they lack the symmetry, and FactorisationError if their zeros make A singular. If they are
  /// scaled already, only dense rows and columns are scaled further. Blocks.
  ScaledGraph<Wide<V>> scale(const Csr<V>& matrix, double shift, bool is_scaled = false,
                             const FactorWatch& watch = {});

  /// From now on a weak diagonal's scales come from a matching. The next graph counts as new.
  void require_matching();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace resolvent::detail
