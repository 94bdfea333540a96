#pragma once

#include <functional>

#include "solver/check/field_kernels.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// The sets of unknowns that share their units, as far as a square matrix shows them: entries of comparable
/// size, both ways, join the unknowns of a field. So a solution that dies away is one field, and its tail
/// need not be accurate by itself; a weakly coupled temperature beside a displacement is another. All calls
/// are collective, and block.
template <class V>
class Fields {
 public:
  /// The matrix must outlive it.
  Fields(Backend& backend, const SplitCsr<V>& matrix, RowWeights weights, bool is_definite);

  /// They are good until the next call.
  FieldScales scales(const V* x, double x_largest, const V* b, RowWeights weights) const;
  /// How many times smaller than x its smallest field is. The residual is asked for only if a field is zero.
  double ratio(const FieldScales& scales, const std::function<const V*()>& residual) const;

  /// The most that a field of x is larger than its own part of W b, where that is not zero.
  double growth(const V* x, double x_largest, const V* b, RowWeights weights) const;

 private:
  const Communicator& ranks() const { return plan_ != nullptr ? plan_->ranks() : Communicator::alone(); }
  void link_ranks(const DisjointSets& sets);
  void share_maxima(const FieldScales& scales) const;

  Backend& backend_;
  const HaloPlan* plan_;
  Index own_;
  Buffer<double> roots_;
  FieldCouplings<V> couplings_;
  Buffer<LocalIndex> labels_;
  Buffer<double> largest_;
  Buffer<FieldLink> links_;
  std::optional<GhostFetch<double>> fetch_;
  Buffer<double> exchanged_;  // Own entries and their ghosts.
};

}  // namespace resolvent::detail
