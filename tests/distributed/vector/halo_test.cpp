#include "distributed/halo.hpp"

#include "distributed/vector/comparison.hpp"

namespace resolvent::testing {
namespace {

using namespace detail;

/// Three columns, with unsorted ghosts. Entry (i, j) is 100 j + i.
void expect_halos_to_work(const Context& context) {
  constexpr int columns = 3;
  const RowLayout rows = uneven_layout(context, 40);
  const HaloPlan plan(Ghosts{rows, descending_ghosts(rows, context.rank())});
  const Index own = rows.local_rows();
  const Index stride = own + plan.ghosts().count();
  std::vector<double> expected;
  for (Index k = 0; k < columns * stride; ++k) {
    const Index label = k / stride * 100 + plan.ghosts().global(k % stride);
    expected.push_back(static_cast<double>(label));
  }
  std::vector<double> start = expected;
  for (Index k = 0; k < columns * stride; ++k) start[k] = k % stride < own ? start[k] : -1;

  const Buffer<double> data = uploaded(plan.backend(), start);
  const Columns<double> owned{data.data(), stride, columns};
  const Columns<double> ghosts{data.data() + own, stride, columns};
  int overlapped = 0;
  GhostFetch<double>(plan, columns + 1)(owned, ghosts, [&] { ++overlapped; });
  EXPECT_EQ(overlapped, 1);
  EXPECT_EQ(downloaded(plan.backend(), data.data(), data.size()), expected);
  EXPECT_EQ(downloaded(plan.backend(), extended(plan, owned[1]).data, stride),
            std::vector(expected.begin() + stride, expected.begin() + 2 * stride));

  const Buffer<int> stopped = uploaded(plan.backend(), std::vector{0, 1, 0});
  GhostReturn<double>(plan, columns)(ghosts, owned, {stopped.data(), 1});
  for (const int column : {0, 2}) {
    for (Index i = 0; i < own; ++i) {
      if ((39 - plan.ghosts().global(i)) % 3 == 0) expected[column * stride + i] *= context.ranks();
    }
  }
  EXPECT_EQ(downloaded(plan.backend(), data.data(), data.size()), expected);
}

TEST(Halos, CarrySeveralColumnsOfUnsortedGhosts) { on_every_context(expect_halos_to_work); }

TEST(Halos, TravelBetweenDeviceMemories) {
  const Context context = mpi::join(Context::simulated(), MPI_COMM_WORLD, mpi::Transport::gpu_aware);
  EXPECT_EQ(context.transport(), "gpu_aware");
  expect_halos_to_work(context);
}

}  // namespace
}  // namespace resolvent::testing
