#pragma once

// Solves with complete factors, on the device that their matrix is on.

#include "core/buffer.hpp"
#include "factor/direct/panels.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// Solves L D Uᵀ x = b, or U D Lᵀ x = b if it is transposed, with the unknowns in the order of their steps.
/// For a Hermitian matrix it leaves the conjugate of x, so that no sweep conjugates an entry of L.
template <class S>
class PanelSweeps {
 public:
  virtual ~PanelSweeps() = default;

  /// In place, in the back end's stream.
  virtual void solve(Columns<S> x, StopFlags stopped) const = 0;
  /// After new values. Sweeps that keep room of their own make it fit the new pivots.
  virtual void follow_factors() {}
};

/// The factors must outlive it.
template <class S>
std::unique_ptr<PanelSweeps<S>> make_host_substitution(Backend& backend, const host::PanelFactors<S>& factors,
                                                       bool transposed, int columns);

}  // namespace resolvent::detail
