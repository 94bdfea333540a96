#pragma once

// The elimination of one front's pivots, with threshold pivoting.

#include "factor/direct/host/dense_kernels.hpp"
#include "factor/direct/panels.hpp"
#include "factor/direct/pivot_tests.hpp"
#include "operator/factor_watch.hpp"

namespace resolvent::detail::host {

/// A dense square matrix, of which a symmetric one has only the lower triangle. Pivots may be taken from its
/// first rows and columns, which are fully summed.
template <class S>
struct Front {
  S* values;
  Index stride;
  LocalIndex size;
  LocalIndex summed;
  LocalIndex* rows;     ///< The matrix's own numbers for them.
  LocalIndex* columns;  ///< The same array, if it is symmetric.

  S& operator()(Index row, Index column) const { return values[row + column * stride]; }
  Front without_first(LocalIndex pivots) const {
    return {values + pivots * (stride + 1),
            stride,
            size - pivots,
            summed - pivots,
            rows + pivots,
            columns + pivots};
  }
};

/// Whether a front of this size is worth sharing among threads, and a check of the watch for each column.
inline bool is_large(Index size) { return size > 200; }

/// Reports the share of the forecast multiplications that all threads together have done.
struct NumericProgress {
  const FactorWatch& watch;
  double forecast;
  std::atomic<Index> done = 0;

  void add(Index multiplications) {
    watch.report(FactorPhase::numeric, static_cast<double>(done += multiplications) / forecast);
  }
};

/// What the elimination of a panel needs beside its front.
template <class S>
struct PanelWorkspace {
  Arena<S> work;
  Arena<RealOf<S>> packed_work;
  Arena<RealOf<S>> scratch;
};

/// Pivots are found a panel at a time. A candidate's column is brought up to date in a copy, so that one that
/// fails leaves the front as it was. With W = U D, the rest of the front then loses L Wᵀ.
template <class S>
class FrontEliminator {
 public:
  /// All the pivots of a definite matrix must have the given sign.
  FrontEliminator(Symmetry symmetry, double sign, PivotBounds bounds, Threads threads,
                  NumericProgress& progress, PanelWorkspace<S>& workspace, PanelStore<S>& store);

  /// Appends panels to the store, with the matrix's own numbers for steps. Returns the contribution, whose
  /// fully summed part is what found no stable pivot. Throws FactorisationError where that cannot be delayed.
  Front<S> eliminate(Front<S> front);

 private:
  /// The pivots that a candidate gave: 0, 1 or 2.
  int try_definite();
  int try_indefinite(LocalIndex candidate);
  int try_unsymmetric(LocalIndex candidate);

  S* lower(int column) const { return lower_ + Index{front_.size} * column; }
  S* work(int column) const { return workspace_.work.data() + Index{front_.size} * column; }
  void subtract_panel(S* target, const S* trapezoid, const S* other, LocalIndex row, LocalIndex from) const;
  void load_symmetric_column(LocalIndex column, S* target) const;
  double largest_but(S* column, LocalIndex skipped, LocalIndex also_skipped) const;
  LocalIndex largest_summed(const S* column, LocalIndex skipped) const;
  void exchange_rows(S* trapezoid, int columns, LocalIndex one, LocalIndex other) const;
  void move_to_pivot(LocalIndex pivot, LocalIndex from);
  void take_single_pivot(const S* column);
  void take_double_pivot();

  void update_rest();
  void store_panel();
  void report_panel();
  [[noreturn]] void refuse_column(LocalIndex column) const;
  [[noreturn]] void refuse_rest() const;

  Symmetry symmetry_;
  double sign_;
  PivotBounds bounds_;
  Threads threads_;
  NumericProgress& progress_;
  Index unreported_ = 0;  // Multiplications.
  PanelStore<S>& store_;
  const DenseKernels<S>& kernels_ = dense_kernels<S>();
  PanelWorkspace<S>& workspace_;

  Front<S> front_{};  // From the panel's first pivot on.
  S* lower_ = nullptr;
  int pivots_ = 0;  // Of the panel so far.
};

}  // namespace resolvent::detail::host
