#pragma once

// The interface between a hierarchy and a way to choose its coarse levels.

#include <functional>

#include "multigrid/coarsening/prolongation.hpp"
#include "multigrid/coarsening/transfer.hpp"

namespace resolvent::detail {

/// The level to be coarsened. Its matrix is scaled, and in joined form.
template <class L>
struct FineLevel {
  Csr<L> matrix;
  const HaloPlan& plan;
  const NearNullSpace<L>& near_null_space;
  const RealOf<L>* column_scales;  ///< The near-null space's scales, with their ghosts.
  const RealOf<L>* weights;        ///< The smoother's diagonal.
  Index depth;                     ///< 0 for the finest.
  /// Says that the matrix's values are needed no more, so that they may be freed.
  std::function<void()> release_values;
};

/// What a Transfer is built from, and the level that it leads to.
template <class L>
struct CoarseSpace {
  RowLayout layout;
  NearNullSpace<L> near_null_space;
  OwnedCsr<L> tentative;
  TransferSmoothers<L> smoothers;
  Index most_entries;  ///< Of the coarse matrix. Beyond them the smoothers are dropped.
};

template <class L>
class Coarsening {
 public:
  virtual ~Coarsening() = default;

  /// Nothing if a coarser level would not be worth its cost. Collective, and blocks.
  virtual std::optional<CoarseSpace<L>> coarsen(const FineLevel<L>& fine) const = 0;
};

}  // namespace resolvent::detail
