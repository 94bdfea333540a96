#pragma once

// A hierarchy is built for S = Φ G⁻¹ A G⁻¹ / κ, whose diagonal is real and about 1 in whatever units A comes.
// G and κ are powers of two, so that the scaling rounds nothing, and Φ undoes the sign of A's diagonal.

#include <memory>
#include <string>

#include "distributed/halo_plan.hpp"
#include "multigrid/cycle.hpp"

namespace resolvent::detail {

/// The shape of the user's unknowns.
template <class V>
struct Unknowns {
  int block = 1;
  Columns<const V> near_null_space{.count = 0};
  bool may_split_off_constraints = false;
};

/// One V-cycle from zero, as an approximate inverse of A.
template <class V>
class ScaledCycle {
 public:
  virtual ~ScaledCycle() = default;

  /// False if the new values need a new hierarchy, in which case this one is of no more use. Blocks.
  virtual bool refresh(const Csr<V>& matrix) = 0;
  /// As PreconditionerNode::inverse().
  virtual SharedOperator<V> inverse(CycleVariant<V> variant, int columns) = 0;
  virtual CoarsestLevel<V> handed_over() const = 0;
  virtual std::string describe() const = 0;
};

/// Throws FactorisationError if the matrix is not finite, or beyond a precision that the options name. It
/// refers to the matrix's pattern, in joined form, and to the plan for that. With `hands_over`, which
/// needs full precision, the coarsest level is left to another solver. Null if the unknowns hold
/// the multipliers of a solid's constraints, and those may be split off. Collective, and blocks.
template <class V>
std::unique_ptr<ScaledCycle<V>> make_scaled_cycle(const Csr<V>& matrix, const HaloPlan& plan,
                                                  const Unknowns<V>& unknowns,
                                                  const MultigridOptions& options, bool hands_over);

}  // namespace resolvent::detail
