#pragma once

// The dissection's launchers. Several trials on one graph run side by side, as a grid's columns.

#include <type_traits>

#include "operator/factor_watch.hpp"
#include "ordering/dissection/graph.hpp"
#include "ordering/set_up_grid.hpp"

namespace resolvent::detail::dissection {

template <class Kernel>
struct Each {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  LocalIndex size;
  Kernel kernel;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each(size, [&](Index i) {
      const auto vertex = static_cast<LocalIndex>(i);
      if constexpr (std::is_invocable_v<Kernel, Item>) {
        kernel(Item{vertex, team.column(), Index{team.column()} * size});
      } else {
        kernel(vertex);
      }
    });
  }
};

/// `kernel(vertex)` for each vertex, or `kernel(item)` for each vertex in each trial.
template <class Kernel>
void each(Backend& backend, Index size, const Kernel& kernel, int trials = 1) {
  if (size == 0) return;
  launch_teams(backend, {grid_in_set_up(backend, size).teams, trials},
               Each<Kernel>{static_cast<LocalIndex>(size), kernel});
}

/// The Fold of a kernel that gathers nothing.
struct Nothing {
  RV_KERNEL void operator+=(Nothing /*other*/) {}
};

/// The Fold that keeps the greatest of numbers that are not negative.
template <class Number>
struct Greatest {
  Number value = 0;

  RV_KERNEL void operator+=(Greatest other) { value = other.value > value ? other.value : value; }
};

/// On a GPU a group of lanes shares a row, and the whole warp a long one.
template <class Kernel>
struct FoldRows {
  using Fold = typename Kernel::Fold;
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int most_edges_for_a_lane = 24;

  LocalIndex size;
  int group_bits;
  const Index* offsets;
  Kernel kernel;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const auto item = [&](Index vertex) {
      return Item{static_cast<LocalIndex>(vertex), team.column(), Index{team.column()} * size};
    };
#ifdef RV_ON_GPU
    team.for_each_warp(ceil_div(Index{size} << group_bits, warp_size),
                       [&](auto warp, Index i) { fold_in_groups(warp, item(i * warp_size >> group_bits)); });
#else
    team.for_each(size, [&](Index vertex) {
      finish(item(vertex), reads(item(vertex)) ? fold(item(vertex), 0, 1) : Fold{});
    });
#endif
  }

  RV_KERNEL bool reads([[maybe_unused]] Item item) const {
    if constexpr (requires { kernel.reads(item); }) {
      return kernel.reads(item);
    } else {
      return true;
    }
  }

  RV_KERNEL Fold fold(Item item, int place, int stride) const {
    Fold own{};
    const Index end = offsets[item.vertex + 1];
    for (Index edge = offsets[item.vertex] + place; edge < end; edge += stride) kernel.visit(item, edge, own);
    return own;
  }

  RV_KERNEL void finish([[maybe_unused]] Item item, [[maybe_unused]] const Fold& whole) const {
    if constexpr (requires { &Kernel::finish; }) kernel.finish(item, whole);
  }

  template <class Warp>
  RV_KERNEL void fold_in_groups(Warp warp, Item first) const {
    const int group = 1 << group_bits;
    const auto item = [&](int lane) {
      return Item{first.vertex + (lane >> group_bits), first.trial, first.first};
    };
    const auto leads = [&](int lane) { return (lane & (group - 1)) == 0 && item(lane).vertex < size; };
    auto folds = warp.template per_lane<Fold>();
    auto is_long = warp.template per_lane<bool>();
    warp.each([&](int lane) {
      const Item own = item(lane);
      if (own.vertex >= size || !reads(own)) return;
      is_long[lane] = offsets[own.vertex + 1] - offsets[own.vertex] > most_edges_for_a_lane * group;
      if (!is_long[lane]) folds[lane] = fold(own, lane & (group - 1), group);
    });
    if constexpr (!std::is_empty_v<Fold>) warp.sum_groups(folds, group);

    for (LaneMask left = warp.ballot([&](int lane) { return is_long[lane] && leads(lane); }); left != 0;
         left &= left - 1) {
      const int owner = first_lane(left);
      auto shares = warp.template per_lane<Fold>();
      warp.each([&](int lane) { shares[lane] = fold(item(owner), lane, warp_size); });
      if constexpr (!std::is_empty_v<Fold>) {
        warp.sum_groups(shares, warp_size);
        const Fold whole = warp.broadcast(shares, 0);
        warp.each([&](int lane) {
          if (lane == owner) folds[lane] = whole;
        });
      }
    }
    warp.sync();
    warp.each([&](int lane) {
      if (leads(lane)) finish(item(lane), folds[lane]);
    });
  }
};

/// The logarithm of the lanes that share a row: enough for a few edges each, or for one where the GPU would
/// otherwise idle.
inline int group_bits_for(const GraphView& graph, int trials) {
  constexpr Index threads_to_fill_a_gpu = 1 << 17;
  constexpr Index edges_for_a_lane = 8;
  int bits = 0;
  for (; bits < warp_bits; ++bits) {
    const Index lanes = Index{graph.size} << bits;
    if (graph.edges <= lanes * (lanes * trials < threads_to_fill_a_gpu ? 1 : edges_for_a_lane)) break;
  }
  return bits;
}

/// `kernel.visit(item, edge, fold)` for each edge of an item, and then any `kernel.finish(item, fold)`. Folds
/// are joined by `+=`, whose result must not depend on the order. If the kernel has `reads(item)`, the edges
/// are visited only where that holds.
template <class Kernel>
void fold_rows(Backend& backend, const GraphView& graph, const Kernel& kernel, int trials = 1) {
  if (graph.size == 0) return;
  const int group_bits = group_bits_for(graph, trials);
  const Index items = backend.is_accelerator() ? Index{graph.size} << group_bits : graph.edges;
  launch_teams(backend, {grid_in_set_up(backend, items).teams, trials},
               FoldRows<Kernel>{graph.size, group_bits, graph.offsets, kernel});
}

}  // namespace resolvent::detail::dissection
