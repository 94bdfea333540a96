#pragma once

#include "core/buffer.hpp"
#include "operator/factor_watch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Nested dissection by the back end's kernels, or minimum degree if there is no small separator: entry k of
/// the result is the unknown that is eliminated kth. The graph is symmetric, and each row ascends and has its
/// diagonal. If each unknown is given a partner, which may be itself, the two are ordered as one; `partners`
/// may be null. The same graph always gives the same order. Blocks.
Buffer<LocalIndex> dissect_on_device(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                     const FactorWatch& watch = {});

}  // namespace resolvent::detail
