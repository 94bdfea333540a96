#pragma once

// A hierarchy is built for S = Φ G⁻¹ A G⁻¹ / κ, whose diagonal is real and about 1 in whatever units A comes.
// G and κ are powers of two, so that the scaling rounds nothing, and Φ undoes the sign of A's diagonal.

#include <memory>
#include <string>

#include "distributed/halo_plan.hpp"
#include "resolvent/multigrid.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The shape of the user's unknowns.
template <class V>
struct Unknowns {
  int block = 1;
  Columns<const V> near_null_space{.count = 0};
};

/// One V-cycle from zero, as an approximate inverse of A.
template <class V>
class ScaledCycle : public Operator<V> {
 public:
  using Operator<V>::Operator;

  /// False if the new values need a new hierarchy, in which case this one is of no more use. Blocks.
  virtual bool refresh(const Csr<V>& matrix) = 0;
  virtual void reserve(int columns) = 0;
  virtual std::string describe() const = 0;
};

/// Throws FactorisationError if the matrix is not finite, or beyond a precision that the options name. It
/// refers to the matrix's pattern, in joined form, and to the plan for that. Collective, and blocks.
template <class V>
std::unique_ptr<ScaledCycle<V>> make_scaled_cycle(const Csr<V>& matrix, const HaloPlan& plan,
                                                  const Unknowns<V>& unknowns,
                                                  const MultigridOptions& options);

}  // namespace resolvent::detail
