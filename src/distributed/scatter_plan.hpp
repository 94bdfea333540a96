#pragma once

#include <optional>

#include "distributed/halo_plan.hpp"

namespace resolvent::detail {

/// One direction of a scatter. Each pair goes to the owner of its target, who fetches the sources as ghosts.
/// So an entry travels once to each rank that needs it, and no sum depends on the layouts.
class ScatterPlan {
 public:
  /// Collective. The indices must be in range.
  ScatterPlan(const RowLayout& source_rows, std::span<const Index> sources, const RowLayout& target_rows,
              std::span<const Index> targets);

  const HaloPlan& halo() const { return halo_; }
  const RowLayout& source_rows() const { return halo_.ghosts().layout; }
  const RowLayout& target_rows() const { return target_rows_; }
  /// A global index that is the target of several pairs: the same on every rank.
  std::optional<Index> repeated_target() const { return repeated_target_; }

  /// This rank's entries that are targets, in ascending order.
  const Array<Index>& targets() const { return targets_; }
  /// Where each target's sources begin, in device memory; null if each has one.
  const Index* starts() const { return starts_.data(); }
  /// As the halo numbers them: own entries, and then ghosts.
  const Buffer<Index>& sources() const { return sources_; }

 private:
  struct Pair {
    Index source;
    Index target;
  };

  ScatterPlan(const RowLayout& source_rows, const RowLayout& target_rows, const std::vector<Pair>& pairs);
  static std::vector<Pair> pairs_by_target(std::span<const Index> sources, const RowLayout& target_rows,
                                           std::span<const Index> targets);
  static Ghosts ghosts_among(const RowLayout& source_rows, const std::vector<Pair>& pairs);

  HaloPlan halo_;
  RowLayout target_rows_;
  std::optional<Index> repeated_target_;
  Array<Index> targets_;
  Buffer<Index> starts_;
  Buffer<Index> sources_;
};

}  // namespace resolvent::detail
