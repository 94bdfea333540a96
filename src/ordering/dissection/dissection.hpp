#pragma once

#include "core/buffer.hpp"
#include "operator/factor_watch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// George's nested dissection, or on an accelerator minimum degree if there is no small separator: entry k of
/// the result is the unknown that is eliminated kth. The graph is symmetric, and each row
/// ascends. If each unknown is given a partner, which may be itself, the two are ordered as one; `partners`
/// may be null. The same graph always gives the same order, on any number of threads. Blocks.
Buffer<LocalIndex> nested_dissection(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                     const FactorWatch& watch = {});

}  // namespace resolvent::detail
