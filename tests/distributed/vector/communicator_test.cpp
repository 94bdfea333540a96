#include "core/ranks/communicator.hpp"

#include "core/internals.hpp"
#include "distributed/vector/comparison.hpp"

namespace resolvent::testing {
namespace {

using detail::Communicator;
using detail::ranks_of;

/// Its sum depends on the order.
struct Digits {
  Index value;
  Index scale = 10;

  Digits& operator+=(const Digits& next) {
    return *this = {value * next.scale + next.value, scale * next.scale};
  }
};

TEST(Collectives, JoinTheRanksInTheirOrder) {
  on_every_context([](const Context& context) {
    const Communicator& ranks = ranks_of(context);
    const int rank = ranks.rank();
    const int last = ranks.size() - 1;
    EXPECT_EQ(ranks.total(Digits{rank + 1}).value, (std::array{1, 12, 123, 1234}.at(last)));
    EXPECT_EQ(ranks.max(-rank), 0);
    EXPECT_EQ(ranks.total_before(rank + 1), rank * (rank + 1) / 2);
    EXPECT_TRUE(ranks.any(rank == last));
    EXPECT_EQ(ranks.all(rank == last), last == 0);
    const std::vector<double> halves = ranks.all_gather(rank - 0.5);
    for (int peer = 0; peer <= last; ++peer) EXPECT_EQ(halves.at(peer), peer - 0.5);
    for (int root = 0; root <= last; ++root) {
      std::string text(rank + 1, static_cast<char>('a' + rank));
      ranks.broadcast(text, root);
      EXPECT_EQ(text, std::string(root + 1, static_cast<char>('a' + root)));
    }
  });
}

TEST(Collectives, DeliverListsOfAnyLength) {
  on_every_context([](const Context& context) {
    const auto list = [](int from, int to) { return std::vector((from + to) % 3 * 5000, 10 * from + to); };
    std::vector<std::vector<int>> lists(context.ranks());
    for (int peer = 0; peer < context.ranks(); ++peer) lists[peer] = list(context.rank(), peer);
    lists = ranks_of(context).all_to_all(std::move(lists));
    for (int peer = 0; peer < context.ranks(); ++peer)
      EXPECT_TRUE(lists.at(peer) == list(peer, context.rank()));
  });
}

TEST(Layouts, CoverTheRowsInOrder) {
  on_every_context([](const Context& context) {
    for (const Index count : {0, 2, 101, 3000}) {
      const RowLayout rows = RowLayout::even(context, count);
      EXPECT_EQ(rows.rows(), count);
      const Index share = count / context.ranks();
      EXPECT_LE(std::abs(rows.local_rows() - share), 1 + share / 8);
      EXPECT_EQ(rows, RowLayout::from_local_rows(context, rows.local_rows()));
      EXPECT_TRUE(count != 3000 || rows.first_row() % 6 == 0);
    }
    const RowLayout rows = uneven_layout(context, 12);
    for (Index i = 0; i < 12; ++i) {
      EXPECT_LE(rows.first_row_of(rows.owner(i)), i);
      EXPECT_GT(rows.first_row_of(rows.owner(i) + 1), i);
    }
    EXPECT_REFUSED(rows.owner(12), InputError, "there is no row 12");
    EXPECT_REFUSED(rows.first_row_of(-1), InputError, "there is no rank -1");
  });
}

TEST(MpiContexts, SpanTheCommunicator) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const Context context = mpi::context(MPI_COMM_WORLD, {.device = Device::simulated});
  EXPECT_EQ(context.rank(), rank);
  EXPECT_EQ(context.device(), Device::simulated);
  EXPECT_FALSE(context.local().is_distributed());
  EXPECT_FALSE(mpi::context(MPI_COMM_SELF, {.device = Device::cpu}).is_distributed());
}

TEST(MpiContexts, RefuseWhatCannotWork) {
  using enum mpi::Transport;
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  EXPECT_REFUSED(mpi::context(MPI_COMM_NULL), InputError, "MPI_COMM_NULL");
  EXPECT_REFUSED(mpi::context(MPI_COMM_WORLD, {Device::cpu, nccl}), DeviceError, "nccl cannot be used");
  EXPECT_REFUSED(mpi::context(MPI_COMM_WORLD, {Device::cpu, staged, rank == 0 ? -1 : 1}), InputError,
                 "-1 threads");
  if (size == 1) return;
  EXPECT_REFUSED(mpi::context(MPI_COMM_WORLD, {rank == 1 ? Device::cpu : Device::simulated}), InputError,
                 "the kind of device differs");
  EXPECT_REFUSED(mpi::context(MPI_COMM_WORLD, {Device::cpu, rank == 1 ? staged : gpu_aware}), InputError,
                 "the transport differs");
  const std::optional<Device> device = rank == 1 ? std::nullopt : std::optional(Device::simulated);
  EXPECT_REFUSED(mpi::context(MPI_COMM_WORLD, {device}), InputError, "the kind of device differs");
}

}  // namespace
}  // namespace resolvent::testing
