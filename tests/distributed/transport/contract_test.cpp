// What every transport must do. RESOLVENT_TEST_TRANSPORT chooses one.

#include <cstdint>

#include "distributed/transport/traffic.hpp"

namespace resolvent::testing {
namespace {

constexpr int rounds = 6;

void expect_delivery(const Pattern& pattern, Index widest = 3) {
  on_every_group([&](const Context& context) {
    const Traffic traffic(context, pattern, rounds, widest);
    for (int round = 0; round < rounds; ++round) traffic.run(round);
    traffic.expect_all_arrived();
  });
}

TEST(Transport, IsTheOneNamed) {
  on_every_group([](const Context& context) {
    using enum mpi::Transport;
    EXPECT_EQ(context.transport(), to_string(tested_transport()));
    EXPECT_EQ(detail::ranks_of(context).transport().is_stream_ordered(),
              tested_transport() == nccl || tested_transport() == nvshmem);
  });
}

TEST(Channel, GoesRoundARing) { expect_delivery(ring); }

TEST(Channel, JoinsAllRanks) { expect_delivery(all_to_all); }

TEST(Channel, HasLegsToTheRankItself) {
  expect_delivery([](int from, int to, int /*ranks*/) { return from == to ? 4 : 0; });
}

TEST(Channel, LeavesSomeRanksOut) {
  expect_delivery([](int from, int to, int ranks) { return from == ranks - 1 && to == 0 ? 9 : 0; });
}

TEST(Channel, MovesLongLegs) {
  expect_delivery([](int from, int to, int ranks) { return 4001 * ring(from, to, ranks); }, 1);
}

TEST(Channel, RunsOtherWorkMeanwhileEvenWithNoLegs) {
  on_every_group([](const Context& context) {
    for (const Pattern& pattern : {Pattern(ring), Pattern([](int, int, int) { return 0; })}) {
      const Traffic traffic(context, pattern, rounds);
      const DeviceRows chain(context, rounds + 1, 1, [](int row, Index) { return row == 0 ? 42 : 0; });
      for (int round = 0; round < rounds; ++round)
        traffic.run(round, [&] { chain.write_to(chain.at(round + 1), round, 1); });
      traffic.expect_all_arrived();
      EXPECT_EQ(chain.download(rounds), std::vector{42.0});
    }
  });
}

/// The sender hears nothing back, so only the transport can keep it from running ahead.
TEST(Channel, KeepsTheInboxForASlowReader) {
  on_every_group([](const Context& context) {
    const auto from_first = [](int from, int /*to*/, int /*ranks*/) { return from == 0 ? 3 : 0; };
    const Traffic traffic(context, from_first, rounds);
    const Index delay = Index{1} << (context.device() == Device::gpu ? 28 : 16);
    const detail::Buffer<std::byte> ballast(detail::backend_of(context), context.rank() == 0 ? 0 : delay);
    for (int round = 0; round < rounds; ++round) {
      traffic.pack(round);
      traffic.exchange(round);
      for (int pass = 0; pass < 50; ++pass) ballast.zero();
      traffic.unpack(round);
    }
    traffic.expect_all_arrived();
  });
}

TEST(Adder, GivesEveryRankTheSameBits) {
  on_every_group([](const Context& context) {
    constexpr std::array<Index, rounds> counts{1, 301, 2, 129, 301, 7};
    const Sums sums(context, rounds, 301);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(sums.adder().terms()) % 16, 0);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(sums.adder().totals()) % 16, 0);
    for (int round = 0; round < rounds; ++round) sums.run(round, counts[round]);
    for (int round = 0; round < rounds; ++round) sums.expect_totals(round, counts[round]);
  });
}

TEST(Transport, ReplaysInAGraphWithNoWaits) {
  if (tested_transport() == mpi::Transport::staged || tested_transport() == mpi::Transport::gpu_aware)
    GTEST_SKIP() << "the host takes part in this transport";
  on_every_group([](const Context& context) {
    constexpr int replays = 24;
    constexpr Index count = 5;
    const Traffic overlapped(context, all_to_all, replays);
    const Traffic plain(context, ring, replays);
    const Sums sums(context, replays, count);
    const DeviceRows spare(context, 2, 1);
    const auto compute = [&] { spare.write_to(spare.at(1), 0, 1); };
    const auto iterate = [&] {
      compute();
      overlapped.exchange(0, compute);
      compute();
      sums.adder().add(count);
      compute();
      plain.exchange(0);
      compute();
    };

    const Tally tally(context);
    const detail::Graph graph = detail::backend_of(context).capture(iterate);
    for (int replay = 0; replay < replays; ++replay) {
      overlapped.pack(replay);
      plain.pack(replay);
      sums.pack(replay);
      replay % 5 == 4 ? iterate() : graph();  // A solver mixes the two.
      overlapped.unpack(replay);
      plain.unpack(replay);
      sums.unpack(replay);
    }
    EXPECT_EQ(tally.waits(), 0);
    EXPECT_EQ(tally.allocations(), 0);

    overlapped.expect_all_arrived();
    plain.expect_all_arrived();
    for (int replay = 0; replay < replays; ++replay) sums.expect_totals(replay, count);
  });
}

}  // namespace
}  // namespace resolvent::testing
