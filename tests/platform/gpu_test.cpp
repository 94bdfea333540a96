// GPUs and toolkits that lack what the newest have.

#include <gtest/gtest.h>

#include <cstdlib>

#include "core/algorithms.hpp"
#include "core/buffer.hpp"
#include "core/internals.hpp"
#include "resolvent/resolvent.hpp"

namespace resolvent::testing {
namespace {

/// Multigrid's set-up frees much that is still in use on the stream, and its cycle is captured.
std::vector<double> rod_by_multigrid(const Context& context) {
  constexpr Index n = 20'000;
  SparseAssembler<double> assembler(context, n, n);
  for (Index i = 0; i < n; ++i) {
    assembler.add(i, i, 2.01);
    if (i > 0) assembler.add(i, i - 1, -1), assembler.add(i - 1, i, -1);
  }
  Vector<double> b(context, n);
  Vector<double> x(context, n);
  b.set(1);
  EXPECT_TRUE(Solver<double>(assembler.assemble(), "-pc_type gamg").solve(b, x).converged());
  return x.to_host();
}

TEST(GpuWithoutAMemoryPool, GivesTheSameBitsAndReportsALackOfMemory) {
  if (list_gpus().empty()) GTEST_SKIP() << "there is no GPU";
  const std::vector<double> with_a_pool = rod_by_multigrid(Context::gpu());
  setenv("RESOLVENT_NO_MEMORY_POOL", "1", 1);
  const Context context = Context::gpu();
  unsetenv("RESOLVENT_NO_MEMORY_POOL");
  EXPECT_THROW(Vector<double>(context, list_gpus().front().memory_bytes).set(1), OutOfMemoryError);
  EXPECT_EQ(rod_by_multigrid(context), with_a_pool);
  context.release_unused_memory();
  EXPECT_EQ(context.counters().bytes_in_use, 0);
}

TEST(GpuScan, OfCountsPastTwoToTheThirtyFirst) {
  constexpr Index piece = Index{1} << 30;
  constexpr Index n = 2 * piece + 5;
  if (list_gpus().empty() || list_gpus().front().memory_bytes < 12 * n)
    GTEST_SKIP() << "it needs a large GPU";
  const Context context = Context::gpu();
  detail::Backend& backend = detail::backend_of(context);
  const detail::Buffer<Index> counts(backend, n + 1);
  counts.zero();
  const std::vector<Index> places{0, piece - 1, piece, 2 * piece - 1, 2 * piece, n - 1};
  for (const Index place : places) {
    const Index count = place + 1;
    backend.copy(counts.data() + place, &count, {.bytes = sizeof(Index)}, detail::Direction::to_device);
  }
  detail::exclusive_scan(backend, counts.data(), n);
  Index sum = 0;
  for (const Index place : places) {
    EXPECT_EQ(detail::read_back(backend, counts.data() + place), sum);
    sum += place + 1;
    EXPECT_EQ(detail::read_back(backend, counts.data() + place + 1), sum);
  }
}

}  // namespace
}  // namespace resolvent::testing
