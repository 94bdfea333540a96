#pragma once

// The threads that work on one system in memory. A team may interleave several systems, thread by thread, so
// that they share each index that is read and each cache line. All its crews must then take the same branches
// around what waits. On the host a crew is one thread, and a team's crews take turns.

#include "batch/group.hpp"

namespace resolvent::detail::batch {

/// An array whose entries lie 2^shift apart, between those of the team's other systems.
template <class V>
struct Interleaved {
  V* data;
  int shift;

  RV_KERNEL V& operator[](int i) const { return data[i << shift]; }
};

class Crew {
 public:
  static constexpr int largest_sum = 48;

  /// What the crews need at the start of their team's shared memory.
  RV_KERNEL static int shared_bytes(int threads, int shift = 0) {
    return 2 * largest_sum * (threads / warp_size << shift);
  }

  /// `f(crew, member)` for each of the team's 2^shift systems.
  template <class F>
  RV_KERNEL static void in_team([[maybe_unused]] const SizedTeam& team, int shift, F f) {
    Crew crew;
#ifdef RV_ON_GPU
    crew.shift_ = shift;
    crew.shared_ = team.shared;
    f(crew, crew.member());
#else
    for (int member = 0; member < 1 << shift; ++member) f(crew, member);
#endif
  }

#ifdef RV_ON_GPU
  RV_KERNEL int rank() const { return static_cast<int>(threadIdx.x >> shift_); }
  RV_KERNEL int size() const { return static_cast<int>(blockDim.x >> shift_); }
  RV_KERNEL int most_lanes() const { return warp_size >> shift_; }
  RV_KERNEL static void sync() { __syncthreads(); }
  /// Whether it holds for any system of the team.
  RV_KERNEL static bool any(bool holds) { return __syncthreads_or(holds) != 0; }
#else
  static int rank() { return 0; }
  static int size() { return 1; }
  static int most_lanes() { return 1; }
  static void sync() {}
  static bool any(bool holds) { return holds; }
#endif
  RV_KERNEL bool leads() const { return rank() == 0; }

  /// `f(i)` for i in [first, last). Loops over the same range give each i to the same thread.
  template <class F>
  RV_KERNEL void each(int first, int last, F f) const {
    RV_ROLLED
    for (int i = first + rank(); i < last; i += size()) f(i);
  }

  /// Of `f(i, sum)`, with the same bits in every thread. It is also a sync().
  template <class Sum, class F>
  RV_KERNEL Sum total(int first, int last, F f) {
    Sum own{};
    each(first, last, [&](int i) { f(i, own); });
    return total(own);
  }

  template <class Sum>
  RV_KERNEL Sum total(Sum own) {
#ifdef RV_ON_GPU
    static_assert(sizeof(Sum) <= largest_sum);
    constexpr int few_warps = 8;
    const int warps = static_cast<int>(blockDim.x / warp_size);
    const int place = gpu::Warp::lane() >> shift_;
    // The two halves take turns, so that one barrier is enough.
    half_ = shared_bytes(static_cast<int>(blockDim.x), shift_) / 2 - half_;
    const Interleaved<Sum> sums{reinterpret_cast<Sum*>(shared_ + half_) + member(), shift_};
    own = sum_across(own, 1 << shift_, warp_size);
    if (place == 0) sums[static_cast<int>(threadIdx.x / warp_size)] = own;
    sync();
    const bool is_shared = warps > few_warps;
    own = Sum{};
    RV_ROLLED
    for (int warp = is_shared ? place : 0; warp < warps; warp += is_shared ? most_lanes() : 1)
      own += sums[warp];
    if (is_shared) own = sum_across(own, 1 << shift_, warp_size);
#endif
    return own;
  }

  /// How many threads should share each of so many sums of that mean length.
  RV_KERNEL int lanes_for(int sums, int length) const {
    constexpr int terms_for_a_lane = 16;
    int lanes = 1;
    while (lanes < most_lanes() && lanes < length &&
           (2 * lanes * sums <= size() || lanes * terms_for_a_lane < length)) {
      lanes *= 2;
    }
    return lanes;
  }

  /// `finish(i, sum)` for i in [first, last), where `share(i, lane)` is one of `lanes` shares of the sum.
  template <class Share, class Finish>
  RV_KERNEL void each_sum(int first, int last, [[maybe_unused]] int lanes, Share share, Finish finish) const {
#ifdef RV_ON_GPU
    const int bits = first_lane(lanes);
    const int lane = rank() & (lanes - 1);
    const int in_warp = (gpu::Warp::lane() >> shift_) >> bits;
    RV_ROLLED
    for (int i = first + (rank() >> bits); i - in_warp < last; i += size() >> bits) {
      decltype(share(i, lane)) sum{};
      if (i < last) sum = share(i, lane);
      sum = sum_across(sum, 1 << shift_, lanes << shift_);
      if (i < last && lane == 0) finish(i, sum);
    }
#else
    for (int i = first; i < last; ++i) finish(i, share(i, 0));
#endif
  }

 private:
#ifdef RV_ON_GPU
  RV_KERNEL int member() const { return static_cast<int>(threadIdx.x) & ((1 << shift_) - 1); }

  std::byte* shared_ = nullptr;
  int shift_ = 0;
  int half_ = 0;
#endif
};

/// Where an array of a team's work lies: in its shared memory, or in its part of device memory.
struct Placed {
  Index offset = 0;
  bool is_shared = false;
};

/// Each team's part of device memory.
struct Workspace {
  std::byte* data;
  Index bytes;

  template <class V>
  RV_KERNEL V* at(const SizedTeam& team, Placed place) const {
    return reinterpret_cast<V*>((place.is_shared ? team.shared : data + team.index * bytes) + place.offset);
  }
};

}  // namespace resolvent::detail::batch
