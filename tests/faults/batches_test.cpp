// The kernels of batches, each on a tiny input, for compute-sanitizer as in every_kernel_test.cpp.

#include "batch/batches.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class EveryKernelOfBatches : public ::testing::Test {};
using BatchScalars = ::testing::Types<double, std::complex<float>>;
TYPED_TEST_SUITE(EveryKernelOfBatches, BatchScalars);

TYPED_TEST(EveryKernelOfBatches, SolvesDenseSystems) {
  for (const int rows : {2, 4, 7, 12, 15, 20, 35, 66, 129}) {
    auto general = dense_batch<TypeParam>(rows, 2);
    auto definite = dominant_batch<TypeParam>(full_pattern(rows), 1, Symmetry::hermitian, true);
    general.operands.columns = 2;
    general.change(1, [](TypeParam& value, Index i, Index) { value *= i == 0 ? 0 : 1; });
    on_every_device([&](const Context& context) {
      general.expect(general.solve(context), {1});
      definite.expect(definite.solve(context, "-pc_type cholesky"));
    });
  }
}

TYPED_TEST(EveryKernelOfBatches, SolvesSparseSystems) {
  const auto grid = dominant_batch<TypeParam>(stencil(12, 11), 2, Symmetry::hermitian);
  const HostBatch<TypeParam> repeated{from_rows(2, {{1, 0, 1}, {0}}), false, {1, 2, 3, 4}};
  on_every_device([&](const Context& context) {
    for (const char* options : {"", "-ksp_type cg -pc_type ilu", "-ksp_type bcgs"})
      grid.expect(grid.solve(context, options), {}, 1e-2);
    repeated.expect(repeated.solve(context));
  });
}

}  // namespace
}  // namespace resolvent::testing
