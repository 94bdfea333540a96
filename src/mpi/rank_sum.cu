#include "backend/gpu/runtime.hpp"
#include "mpi/rank_sum.hpp"

namespace resolvent::detail {

namespace {

constexpr int terms_per_block = 128;

__global__ void add_ranks(GatheredTerms terms, double* totals) {
  const Index term = Index{blockIdx.x} * terms_per_block + threadIdx.x;
  if (term >= terms.count) return;
  double total = 0;
  for (int rank = 0; rank < terms.ranks; ++rank)
    total += terms.slots[(terms.first_slot + rank) % terms.ranks * terms.count + term];
  totals[term] = total;
}

}  // namespace

/// Not through the back end's launchers: this library has its own copy of the runtime, and only that copy
/// knows the kernel.
void add_in_rank_order(const GatheredTerms& terms, double* totals, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>((terms.count + terms_per_block - 1) / terms_per_block);
  const cudaLaunchConfig_t configuration{.gridDim = blocks, .blockDim = terms_per_block, .stream = stream};
  gpu::check(cudaLaunchKernelEx(&configuration, add_ranks, terms, totals), "add up the ranks' sums");
}

}  // namespace resolvent::detail
