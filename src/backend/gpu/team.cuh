#pragma once

// The GPU's warps and teams. backend/cpu/team.hpp documents their members.

#include "backend/grid.hpp"
#include "backend/portable.hpp"

namespace resolvent::detail::gpu {

inline constexpr int warps_per_team = gpu_team_size / warp_size;

/// Applies a shuffle to each 32-bit word of a value.
template <class V, class Shuffle>
__device__ __forceinline__ V shuffle_words(const V& value, Shuffle shuffle) {
  unsigned words[ceil_div(sizeof(V), sizeof(unsigned))] = {};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) word = shuffle(word);
  V shuffled;
  memcpy(&shuffled, words, sizeof value);
  return shuffled;
}

template <class V>
__device__ __forceinline__ V shuffle_down(const V& value, int distance) {
  return shuffle_words(value, [=](unsigned word) { return word_further_on(word, distance); });
}

struct Warp {
  /// The calling lane's copy, whichever lane is named.
  template <class V>
  struct PerLane {
    V value{};
    __device__ V& operator[](int /*lane*/) { return value; }
    __device__ const V& operator[](int /*lane*/) const { return value; }
  };

  __device__ static int lane() { return static_cast<int>(threadIdx.x % warp_size); }
  /// The shuffle tells the compiler that the lanes agree.
  __device__ static unsigned index_in_team() { return word_of_lane(threadIdx.x / warp_size, 0); }

  template <class V>
  __device__ static PerLane<V> per_lane() {
    return {};
  }

  template <class V, int Size>
  __device__ static V* scratch() {
    alignas(V) __shared__ char memory[warps_per_team][Size * sizeof(V)];
    return reinterpret_cast<V*>(memory[threadIdx.x / warp_size]);
  }
  __device__ static void sync() { sync_lanes(); }

  template <class F>
  __device__ __forceinline__ static void each(F f) {
    f(lane());
  }

  template <class F>
  __device__ static LaneMask ballot(F holds) {
    return lanes_where(holds(lane()));
  }

  template <class F>
  __device__ static int min(F value) {
    return min_of_lanes(value(lane()));
  }

  template <class F>
  __device__ static int max(F value) {
    return max_of_lanes(value(lane()));
  }

  template <class F>
  __device__ static int sum(F value) {
    return sum_of_lanes(value(lane()));
  }

  template <class V>
  __device__ static V broadcast(const PerLane<V>& values, int lane) {
    return shuffle_words(values.value, [=](unsigned word) { return word_of_lane(word, lane); });
  }

  template <class V>
  __device__ static void sum_groups(PerLane<V>& values, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      values.value += shuffle_down(values.value, distance);
    }
  }
};

/// A thread block. Teams take tiles of a range in turn, so that together they sweep memory once.
struct Team {
  __device__ static int index() { return static_cast<int>(blockIdx.x); }
  __device__ static int count() { return static_cast<int>(gridDim.x); }
  __device__ static int column() { return static_cast<int>(blockIdx.y); }
  __device__ static bool leads() { return threadIdx.x == 0; }
  __device__ static void sync() { __syncthreads(); }

  template <class F>
  __device__ __forceinline__ static void for_each(Index n, F f, Order order = Order::forward) {
    const Index stride = Index{count()} * gpu_team_size;
    if (order == Order::forward) {
      for (Index i = Index{index()} * gpu_team_size + threadIdx.x; i < n; i += stride) f(i);
    } else {
      const Index last_tile = ceil_div(n, gpu_team_size) - 1 - index();
      Index i = last_tile * gpu_team_size + threadIdx.x;
      if (i >= n) i -= stride;
      for (; i >= 0; i -= stride) f(i);
    }
  }

  template <class Load, class Use>
  __device__ __forceinline__ static void for_each_staged(Index n, Load load, Use use) {
    using Item = decltype(load(n));
    constexpr int batch = generate_batch<Item>;
    for_each_tile<batch>(
        n,
        [&](Index first) {
          Item items[batch];
#pragma unroll
          for (int k = 0; k < batch; ++k) items[k] = load(first + k * gpu_team_size);
#pragma unroll
          for (int k = 0; k < batch; ++k) use(first + k * gpu_team_size, items[k]);
        },
        [&](Index i) { use(i, load(i)); });
  }

  template <class Sum, class Load, class Add>
  __device__ __forceinline__ static Sum reduce_staged(Index n, Load load, Add add) {
    Sum own{};
    for_each_staged(n, load, [&](Index i, const auto& item) { add(i, item, own); });
    return sum(own);
  }

  template <class V, class F>
  __device__ __forceinline__ static void generate(Index n, V* out, F f) {
    for_each_staged(n, f, [=](Index i, const V& value) { out[i] = value; });
  }

  template <class Sum, class F>
  __device__ __forceinline__ static Sum reduce(Index n, F f, Order order = Order::forward) {
    Sum own{};
    for_each(
        n, [&](Index i) { f(i, own); }, order);
    return sum(own);
  }

  template <class Sum, class F>
  __device__ __forceinline__ static Sum reduce_read_only(Index n, F f) {
    constexpr int batch = sizeof(Sum) <= 64 ? 4 : 1;
    Sum own{};
    for_each_tile<batch>(
        n,
        [&](Index first) {
#pragma unroll
          for (int k = 0; k < batch; ++k) f(first + k * gpu_team_size, own);
        },
        [&](Index i) { f(i, own); });
    return sum(own);
  }

  template <class F>
  __device__ __forceinline__ static void for_each_warp(Index n, F f) {
    const Index stride = Index{count()} * warps_per_team;
    for (Index i = Index{index()} * warps_per_team + threadIdx.x / warp_size; i < n; i += stride)
      f(Warp{}, i);
  }

  template <class Item, class F>
  __device__ __forceinline__ static void for_each_warp(const Item* items, int n, F f) {
    const int stride = count() * warps_per_team;
    int i = index() * warps_per_team + Warp::index_in_team();
    if (i >= n) return;
    for (Item next = items[i]; i < n; i += stride) {
      const Item item = next;
      if (i + stride < n) next = items[i + stride];
      f(Warp{}, i, item);
    }
  }

  template <int Batch, class Sum, class Load, class Prepare, class Use>
  __device__ __forceinline__ static bool sweep(int n, Order order, Sum& own, Load load, Prepare prepare,
                                               Use use) {
    // Rows that run off either end wrap round to more than any int.
    const unsigned threads = count() * gpu_team_size;
    const unsigned stride = order == Order::forward ? threads : -threads;
    const unsigned tile = order == Order::forward ? index() : (n - 1) / gpu_team_size - index();
    unsigned row = tile * gpu_team_size + threadIdx.x;
    const auto holds = [&](int k) { return row + k * stride < static_cast<unsigned>(n); };
    decltype(load(0)) items[Batch];
    const auto load_batch = [&] {
#pragma unroll
      for (int k = 0; k < Batch; ++k) {
        if (holds(k)) items[k] = load(row + k * stride);
      }
    };
    load_batch();
    if (!prepare()) return false;
    do {
#pragma unroll
      for (int k = 0; k < Batch; ++k) {
        if (holds(k)) use(row + k * stride, items[k], own);
      }
      row += Batch * stride;
      load_batch();
    } while (holds(0));
    return true;
  }

  template <class Sum>
  __device__ __forceinline__ static Sum sum(Sum own) {
    alignas(Sum) __shared__ char memory[warps_per_team * sizeof(Sum)];
    auto* warp_sums = reinterpret_cast<Sum*>(memory);
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2) own += shuffle_down(own, distance);
    sync();  // An earlier sum may still be read.
    if (Warp::lane() == 0) warp_sums[threadIdx.x / warp_size] = own;
    sync();
    Sum all = warp_sums[0];
#pragma unroll
    for (int warp = 1; warp < warps_per_team; ++warp) all += warp_sums[warp];
    return all;
  }

  template <class Sum>
  __device__ __forceinline__ static Sum total(const Sum* partials, int count) {
    constexpr int in_flight = sizeof(Sum) <= 32 ? 4 : 1;
    Sum own{};
    for (int first = static_cast<int>(threadIdx.x); first < count; first += in_flight * gpu_team_size) {
      Sum loaded[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        loaded[k] = first + k * gpu_team_size < count ? partials[first + k * gpu_team_size] : Sum{};
      }
#pragma unroll
      for (const Sum& partial : loaded) own += partial;
    }
    return sum(own);
  }

 private:
  /// `whole(first)` where the thread has Batch entries, gpu_team_size apart; `single(i)` for those left over.
  template <int Batch, class Whole, class Single>
  __device__ __forceinline__ static void for_each_tile(Index n, Whole whole, Single single) {
    constexpr Index tile = Batch * gpu_team_size;
    Index first = index() * tile + threadIdx.x;
    for (; first + (Batch - 1) * gpu_team_size < n; first += count() * tile) whole(first);
#pragma unroll 1
    for (; first < n && Batch > 1; first += gpu_team_size) single(first);
  }
};

}  // namespace resolvent::detail::gpu
