#pragma once

#include "factor/direct/host/kept_scaling.hpp"
#include "factor/direct/host/multifrontal.hpp"
#include "factor/direct/host/stages.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::detail::host {

using OrderOf = std::function<Order(PatternView graph)>;

/// The tree of the named order, or if there is none, of the ordering that suits the pattern.
EliminationTree order_for_factors(PatternView pattern, const OrderOf& order_of,
                                  std::span<const LocalIndex> partners, Threads threads,
                                  const FactorWatch& watch);

/// Complete factors of matrices that share a pattern, on the host's threads.
template <class S>
class Factoriser {
 public:
  /// The symbolic step, which except for Cholesky awaits the first values. An order is that of the columns,
  /// and `order_of` may be null. `hermitian` also takes a complex symmetric matrix. Two entries that should
  /// match may differ by the tolerance, as a share of the scaled matrix's entries.
  Factoriser(Pattern pattern, Symmetry symmetry, OrderOf order_of, Threads threads, double tolerance,
             const FactorWatch& watch);

  /// The values must be finite. Throws InputError if they lack the symmetry, OutOfMemoryError, or
  /// FactorisationError, and can be called again after that. It keeps its workspace, and so allocates again
  /// only for a new scaling or for more delayed pivots.
  void factor(std::span<const Wide<S>> values, bool is_scaled);
  /// LU may then factor only the diagonal blocks of a reducible matrix, which gives no triangles.
  void allow_blocks() { allows_blocks_ = symmetry_ == Symmetry::none; }

  const PanelFactors<S>& factors() const { return factors_; }
  FactorSummary summary() const;

 private:
  void analyse(PatternView pattern, std::span<const LocalIndex> partners);
  Symmetry symmetry_of(const ScaledMatrix<Wide<S>>& matrix);

  Pattern pattern_;
  Symmetry symmetry_;
  OrderOf order_of_;
  Threads threads_;
  double tolerance_;
  const FactorWatch& watch_;

  Pattern reordered_;  // What the tree was made for, if the rows were reordered.
  bool allows_blocks_ = false;
  std::optional<DiagonalBlocks> blocks_;
  std::optional<AssemblyTree> tree_;
  TreePartition partition_;
  KeptScaling<Wide<S>> scaling_;
  std::vector<Index> symmetry_work_;
  std::vector<LocalIndex> stage_work_;
  FrontalWorkspace<S> workspace_;
  PanelFactors<S> factors_;
  double analysis_seconds_ = 0;
  double factor_seconds_ = 0;
};

}  // namespace resolvent::detail::host
