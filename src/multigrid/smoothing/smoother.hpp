#pragma once

// A smoother is a few steps x ← x + ω W (b − A x), where W is diagonal and no eigenvalue of W A is above 1.

#include <vector>

#include "multigrid/product/level_matrix.hpp"
#include "resolvent/multigrid.hpp"

namespace resolvent::detail {

/// The ω of each step. For Chebyshev they are the reciprocals of the polynomial's roots.
std::vector<double> step_lengths(Smoother smoother, Index steps);

/// Whether a level's precision holds its matrix.
enum class Resolution {
  enough,
  faint,  ///< Some row is little more than rounding error.
  not_finite,
};

/// 1 / W is λ times the rows' 1-norms in the user's units: λ Σ |aᵢⱼ| gⱼ / gᵢ. By Gershgorin λ = 1 always
/// serves. For a Hermitian matrix, Lanczos looks for a lower one.
template <class V>
class SmootherWeights {
 public:
  /// A row whose norm is below the least is faint, and is weighed as if it were not.
  SmootherWeights(Backend& backend, Index rows, RealOf<V> least_norm)
      : weights_(backend, rows), least_norm_(least_norm) {}

  /// Blocks.
  Resolution set(const LevelMatrix<V>& matrix, const RealOf<V>* scales, bool is_hermitian);

  const RealOf<V>* data() const { return weights_.data(); }
  double bound() const { return bound_; }

 private:
  Buffer<RealOf<V>> weights_;
  RealOf<V> least_norm_;
  double bound_ = 0;
};

}  // namespace resolvent::detail
