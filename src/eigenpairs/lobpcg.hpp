#pragma once

#include "eigenpairs/iteration.hpp"

namespace resolvent::detail {

/// The columns of LOBPCG's block. Those beyond the count are guard vectors, which keep a cluster at the
/// block's edge from slowing the last pairs.
inline Index lobpcg_block_size(Index count) { return count + std::max<Index>(2, (count + 3) / 4); }

/// Improves `found`, which may start with any number of columns, towards one end of the spectrum. If the
/// preconditioner stands for A − σB and a Ritz value passes σ, the reason is `indefinite_preconditioner`. If
/// all the block's values are zero, it is `singular`. After a guess it also searches for missed pairs.
template <class T>
StopReason run_lobpcg(Pencil<T>& pencil, EigenIteration& iteration, SpectrumEnd end,
                      const PanelMap<T>& preconditioner, std::optional<double> shift, RitzPairs<T>& found);

}  // namespace resolvent::detail
