#pragma once

#include <memory>

#include "multigrid/coarsening/coarsening.hpp"
#include "multigrid/features.hpp"
#include "resolvent/multigrid.hpp"

namespace resolvent::detail {

/// Coarsening by smoothed aggregation (Vaněk, Mandel and Brezina), for a hierarchy whose finest matrix is as
/// described.
template <class L>
std::unique_ptr<Coarsening<L>> make_smoothed_aggregation(const MultigridOptions& options, bool is_hermitian,
                                                         const MatrixFeatures& features);

}  // namespace resolvent::detail
