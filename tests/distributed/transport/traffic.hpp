#pragma once

// Routes and sums whose results are known, driven in stream order.

#include <algorithm>
#include <functional>
#include <vector>

#include "core/internals.hpp"
#include "core/ranks/global_sums.hpp"
#include "support/ranks.hpp"

namespace resolvent::testing {

/// Numbers on the device, in rows of one length.
class DeviceRows {
 public:
  DeviceRows(const Context& context, int rows, Index length, const std::function<double(int, Index)>& entry)
      : backend_(detail::backend_of(context)), length_(length), values_(backend_, rows * length) {
    std::vector<double> values;
    for (Index k = 0; k < values_.size(); ++k)
      values.push_back(entry(static_cast<int>(k / length), k % length));
    backend_.copy(values_.data(), values.data(), {values_.bytes()}, detail::Direction::to_device);
  }
  DeviceRows(const Context& context, int rows, Index length)
      : DeviceRows(context, rows, length, [](int, Index) { return -1; }) {}

  std::vector<double> download(int row) const {
    std::vector<double> values(length_);
    backend_.copy(values.data(), at(row), {length_ * Index{sizeof(double)}}, detail::Direction::to_host);
    return values;
  }

  void write_to(void* target, int row, Index count) const { copy(target, at(row), count); }
  void read_from(const void* source, int row, Index count) const { copy(at(row), source, count); }
  double* at(int row) const { return values_.data() + row * length_; }

 private:
  /// By a kernel, as in a solver: a sum of one term for each entry.
  void copy(void* target, const void* source, Index count) const {
    const detail::Partials<double> terms{static_cast<double*>(const_cast<void*>(source)), 1};
    for_each_warp(backend_, count,
                  detail::AddTeams{terms, static_cast<int>(count), static_cast<double*>(target)});
  }

  detail::Backend& backend_;
  Index length_;
  detail::Buffer<double> values_;
};

/// How many items go from one rank to another.
using Pattern = std::function<Index(int from, int to, int ranks)>;

inline Index ring(int from, int to, int ranks) { return to == (from + 1) % ranks ? 5 + from : 0; }
inline Index all_to_all(int from, int to, int /*ranks*/) { return 1 + 2 * from + 7 * to; }

/// A channel whose numbers say which round, ranks and place they belong to. Rounds take turns at items of
/// each width up to the widest.
class Traffic {
 public:
  Traffic(const Context& context, const Pattern& pattern, int rounds, Index widest = 1)
      : rank_(context.rank()),
        rounds_(rounds),
        widest_(widest),
        route_(route_of(context, pattern)),
        channel_(detail::ranks_of(context).transport().open(route_, widest * Index{sizeof(double)})),
        outgoing_(context, rounds, route_.sent() * widest,
                  [&](int round, Index k) { return number(route_.sends, true, round, k); }),
        incoming_(context, rounds, route_.received() * widest) {}

  void pack(int round) const { outgoing_.write_to(channel_->outbox(), round, route_.sent() * width(round)); }
  void exchange(int round, const std::function<void()>& meanwhile = {}) const {
    channel_->exchange(width(round) * Index{sizeof(double)}, meanwhile);
  }
  void unpack(int round) const {
    incoming_.read_from(channel_->inbox(), round, route_.received() * width(round));
  }

  void run(int round, const std::function<void()>& meanwhile = {}) const {
    pack(round);
    exchange(round, meanwhile);
    unpack(round);
  }

  void expect_all_arrived() const {
    for (int round = 0; round < rounds_; ++round) {
      std::vector<double> expected(route_.received() * widest_);
      for (Index k = 0; k < std::ssize(expected); ++k) expected[k] = number(route_.receives, false, round, k);
      EXPECT_EQ(incoming_.download(round), expected) << "in round " << round;
    }
  }

 private:
  /// The peers are in opposite orders in the two boxes.
  static detail::Route route_of(const Context& context, const Pattern& pattern) {
    detail::Route route;
    const int ranks = context.ranks();
    for (int peer = 0; peer < ranks; ++peer) {
      const int source = ranks - 1 - peer;
      if (const Index count = pattern(context.rank(), peer, ranks); count > 0)
        route.sends.push_back({peer, route.sent(), count});
      if (const Index count = pattern(source, context.rank(), ranks); count > 0)
        route.receives.push_back({source, route.received(), count});
    }
    return route;
  }

  Index width(int round) const { return 1 + round % widest_; }

  /// Entry k of a box, or -1 past its end.
  double number(const std::vector<detail::Leg>& legs, bool is_sent, int round, Index k) const {
    for (const auto& [peer, first, count] : legs) {
      if (k >= (first + count) * width(round)) continue;
      const int pair = is_sent ? 100 * rank_ + peer : 100 * peer + rank_;
      return 1e12 * round + 1e8 * pair + static_cast<double>(k - first * width(round));
    }
    return -1;
  }

  int rank_;
  int rounds_;
  Index widest_;
  detail::Route route_;
  std::unique_ptr<detail::Channel> channel_;
  DeviceRows outgoing_;
  DeviceRows incoming_;
};

/// An adder whose terms differ by rank and round, and round off when they are added.
class Sums {
 public:
  Sums(const Context& context, int rounds, Index capacity)
      : ranks_(detail::ranks_of(context)),
        capacity_(capacity),
        adder_(ranks_.transport().make_adder(capacity)),
        terms_(context, rounds, capacity, [&](int round, Index k) { return term(ranks_.rank(), round, k); }),
        totals_(context, rounds, capacity) {}

  detail::Adder& adder() const { return *adder_; }
  void pack(int round) const { terms_.write_to(adder_->terms(), round, capacity_); }
  void unpack(int round) const { totals_.read_from(adder_->totals(), round, capacity_); }

  void run(int round, Index count) const {
    pack(round);
    adder_->add(count);
    totals_.read_from(adder_->totals(), round, count);
  }

  void expect_totals(int round, Index count) const {
    const std::vector<double> totals = totals_.download(round);
    // Those on the stream add in the ranks' order, as this does.
    const double tolerance = ranks_.transport().is_stream_ordered() ? 0 : 1e-14;
    for (Index k = 0; k < count; ++k) {
      double expected = 0;
      for (int rank = 0; rank < ranks_.size(); ++rank) expected += term(rank, round, k);
      EXPECT_NEAR(totals[k], expected, tolerance * expected) << "term " << k << " in round " << round;
    }
    std::vector<double> of_first_rank = totals;
    ranks_.broadcast(of_first_rank, 0);
    EXPECT_EQ(totals, of_first_rank);
  }

 private:
  static double term(int rank, int round, Index k) {
    return (1 + rank * rank) / static_cast<double>(3 + 7 * round + rank + k);
  }

  const detail::Communicator& ranks_;
  Index capacity_;
  std::unique_ptr<detail::Adder> adder_;
  DeviceRows terms_;
  DeviceRows totals_;
};

}  // namespace resolvent::testing
