#pragma once

#include <algorithm>
#include <array>

#include "backend/grid.hpp"
#include "backend/portable.hpp"

namespace resolvent::detail::cpu {

/// A warp whose lanes take turns. Code outside the callbacks is uniform: the same for all lanes.
/// gpu::Warp has the same members.
struct Warp {
  /// A variable of which each lane has its own copy.
  template <class V>
  static std::array<V, warp_size> per_lane() {
    return {};
  }

  /// Uninitialised memory that the lanes share. Call sync() between one lane's write and another's read.
  template <class V, int Size>
  static std::array<V, Size> scratch() {
    return {};
  }
  static void sync() {}

  template <class F>
  static void each(F f) {
    for (int lane = 0; lane < warp_size; ++lane) f(lane);
  }

  template <class F>
  static LaneMask ballot(F holds) {
    LaneMask mask = 0;
    each([&](int lane) { mask |= LaneMask{holds(lane)} << lane; });
    return mask;
  }

  template <class F>
  static int min(F value) {
    int least = value(0);
    for (int lane = 1; lane < warp_size; ++lane) least = std::min(least, value(lane));
    return least;
  }

  template <class F>
  static int max(F value) {
    return ~min([&](int lane) { return ~value(lane); });
  }

  template <class F>
  static int sum(F value) {
    int total = 0;
    each([&](int lane) { total += value(lane); });
    return total;
  }

  template <class V>
  static V broadcast(const std::array<V, warp_size>& values, int lane) {
    return values[lane];
  }

  /// Gives the first lane of each group of `size` lanes the group's sum. The size is a power of two.
  template <class V>
  static void sum_groups(std::array<V, warp_size>& values, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      for (int lane = 0; lane + distance < warp_size; ++lane) values[lane] += values[lane + distance];
    }
  }
};

/// A team of one thread, whose share of a range is contiguous. gpu::Team has the same members.
/// A Sum is any trivially copyable type with `+=`, for which `Sum{}` is neutral.
class Team {
 public:
  Team(int index, int count, int column) : index_(index), count_(count), column_(column) {}

  int index() const { return index_; }
  int count() const { return count_; }
  int column() const { return column_; }
  /// True for one thread of the team.
  static bool leads() { return true; }
  /// Waits for the team's other threads, and makes their writes visible.
  static void sync() {}

  /// `f(i)` for this team's share of [0, n). The calls must not depend on each other.
  template <class F>
  void for_each(Index n, F f, Order /*order*/ = Order::forward) const {
    const Index last = end(n);
#pragma omp simd
    for (Index i = begin(n); i < last; ++i) f(i);
  }

  /// `out[i] = f(i)`. Of `out`, f may read only entry i.
  template <class V, class F>
  void generate(Index n, V* out, F f) const {
    for_each(n, [=](Index i) { out[i] = f(i); });
  }

  /// `f(i, sum)`, in a fixed order. Every thread gets the team's sum.
  template <class Sum, class F>
  Sum reduce(Index n, F f, Order /*order*/ = Order::forward) const {
    constexpr int lanes = sizeof(Sum) <= 64 ? 8 : 1;  // Independent sums, so that the loop vectorises.
    std::array<Sum, lanes> sums{};
    const Index last = end(n);
    Index i = begin(n);
    for (; i + lanes <= last; i += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) f(i + lane, sums[lane]);
    }
    for (; i < last; ++i) f(i, sums[0]);
    return total(sums.data(), lanes);
  }

  /// Like reduce(), for an f that writes nothing, so that the GPU can overlap several of its loads.
  template <class Sum, class F>
  Sum reduce_read_only(Index n, F f) const {
    return reduce<Sum>(n, f);
  }

  /// `use(i, load(i))`. The GPU loads several entries before it uses any. A compiler does not do that across
  /// a store, nor across the branch in a division or a square root.
  template <class Load, class Use>
  void for_each_staged(Index n, Load load, Use use) const {
    for_each(n, [=](Index i) { use(i, load(i)); });
  }

  /// `add(i, load(i), sum)`, staged in the same way.
  template <class Sum, class Load, class Add>
  Sum reduce_staged(Index n, Load load, Add add) const {
    return reduce<Sum>(n, [=](Index i, Sum& sum) { add(i, load(i), sum); });
  }

  /// `f(warp, i)`, with a whole warp for each i.
  template <class F>
  void for_each_warp(Index n, F f) const {
    for (Index i = n * index_ / count_; i < n * (index_ + 1) / count_; ++i) f(Warp{}, i);
  }

  /// `f(warp, i, items[i])`. The GPU loads each item a turn ahead.
  template <class Item, class F>
  void for_each_warp(const Item* items, int n, F f) const {
    for_each_warp(n, [&](Warp warp, Index i) { f(warp, static_cast<int>(i), items[i]); });
  }

  /// If `prepare()` holds, `use(i, load(i), own)` for this team's share of [0, n); `own` is the thread's sum.
  /// The GPU loads Batch entries at a time, and the first of them while it prepares.
  template <int Batch, class Sum, class Load, class Prepare, class Use>
  bool sweep(int n, Order /*order*/, Sum& own, Load load, Prepare prepare, Use use) const {
    if (!prepare()) return false;
    if constexpr (std::is_empty_v<Sum>) {
      for_each_staged(n, load, [&](Index i, const auto& item) { use(i, item, own); });
    } else {
      own = reduce_staged<Sum>(n, load, use);
    }
    return true;
  }

  /// The team's sum of what each thread holds.
  template <class Sum>
  static Sum sum(const Sum& own) {
    return own;
  }

  /// The sum of an array, with the same bits in every thread of every team.
  template <class Sum>
  static Sum total(const Sum* partials, int count) {
    Sum sum{};
    for (int k = 0; k < count; ++k) sum += partials[k];
    return sum;
  }

 private:
  /// Shares start on whole cache lines, so that no two threads write to one.
  Index boundary(Index n, int team) const { return std::min(n, ceil_div(n, 16) * team / count_ * 16); }
  Index begin(Index n) const { return boundary(n, index_); }
  Index end(Index n) const { return boundary(n, index_ + 1); }

  int index_;
  int count_;
  int column_;
};

}  // namespace resolvent::detail::cpu
