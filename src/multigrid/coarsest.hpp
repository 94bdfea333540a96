#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "multigrid/precision.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The dense inverse of the coarsest matrix, so that its solve is one launch.
///
/// The matrix may be singular. Its diagonal is first raised by a shift above the rounding errors that it
/// carries, and a pivot that is still lost is replaced by the diagonal entry.
template <class V, class L>
class CoarsestInverse {
 public:
  CoarsestInverse(Backend& backend, Index rows);

  /// The inverse amplifies rounding errors along a null vector by 1 / shift. `pins_null_vectors`, which needs
  /// a Hermitian matrix and blocks, holds one unknown for each of them instead.
  void set_values(const Csr<V>& matrix, double shift, bool pins_null_vectors);
  /// After set_values(), before the adjoint is applied.
  void find_adjoint();
  void apply(Columns<const L> b, Columns<L> x, StopFlags stopped, bool as_adjoint) const;

 private:
  void invert(const Csr<V>& matrix, double shift, const int* is_pinned);
  std::vector<int> choose_pins(double shift) const;

  Backend& backend_;
  Index rows_;
  Index size_;               ///< Whole panels.
  Buffer<Wide<V>> inverse_;  ///< Row after row.
  Buffer<Wide<V>> adjoint_;
};

}  // namespace resolvent::detail
