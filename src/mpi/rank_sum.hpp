#pragma once

#include <cuda_runtime_api.h>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// Every rank's terms, `count` to a slot. The first rank's are in `first_slot`, and the others follow it in
/// a circle.
struct GatheredTerms {
  const double* slots;
  Index count;
  int ranks;
  int first_slot = 0;
};

/// Neither NCCL nor NVSHMEM promises an order for its own reductions, so they only gather.
void add_in_rank_order(const GatheredTerms& terms, double* totals, cudaStream_t stream);

}  // namespace resolvent::detail
