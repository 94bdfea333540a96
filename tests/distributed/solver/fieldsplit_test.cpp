#include "solver/split_checks.hpp"
#include "support/ranks.hpp"

namespace resolvent::testing {
namespace {

/// On one device a rank has no rows. Where the fields are not interleaved, ranks also lack whole fields.
void on_three_ranks(void (*check)(const RowLayout&)) {
  on_every_group([&](const Context& context) {
    if (context.ranks() != 3 && tested_transport() != mpi::Transport::nvshmem) return;
    const Index rows = SaddlePoint({}).size();
    const Index nodes = RowLayout::even(context, rows / 3).local_rows();
    check(context.device() == Device::cpu ? uneven_layout(context, rows, 3)
                                          : RowLayout::from_local_rows(context, 3 * nodes));
  });
}

TEST(DistributedFieldSplit, DefaultsSuitSaddlePoints) { on_three_ranks(expect_defaults_to_suit<double>); }
TEST(DistributedFieldSplit, ExactFactorsTakeOneToThreeIterations) { on_three_ranks(expect_exact_factors); }
TEST(DistributedFieldSplit, FindsAFreeConstantBehindAnyWalls) {
  on_three_ranks(expect_any_walls_to_enclose<double>);
}
TEST(DistributedFieldSplit, SuitsInteriorPointSteps) { on_three_ranks(expect_interior_point_steps); }
TEST(DistributedFieldSplit, Nests) { on_three_ranks(expect_splits_within_splits); }
TEST(DistributedFieldSplit, PassesOnANullSpace) {
  on_three_ranks(expect_declared_null_space_to_reach_complement);
}
TEST(DistributedFieldSplit, TakesBlocksAndASchurMatrix) { on_three_ranks(expect_blocks_and_schur_matrix); }

}  // namespace
}  // namespace resolvent::testing
