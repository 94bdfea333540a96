#pragma once

// The kernels that give a matrix its entries.

#include <algorithm>

#include "backend/grid.hpp"
#include "dense/panel.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

enum class Entries { all, lower_triangle };

/// `out(i, j) = entry(i, j)`. Of `out`, the entry may read only (i, j). If it has a member `inspect`, that
/// sees each value as it is stored.
///
/// Each warp takes a run of entries in column-major order, which goes on from one column into the next, so
/// that short columns keep the lanes as busy as long ones.
template <class Entry>
struct GenerateEntries {
  using V = std::invoke_result_t<Entry, Index, Index>;
  static constexpr int batch = sizeof(V) == 16 ? 4 : 8;
  static constexpr int run = batch * warp_size;
  static constexpr int occupancy = 4;

  Panel<V> out;
  Entries entries;
  Entry entry;

  template <class Warp>
  RV_KERNEL void operator()([[maybe_unused]] Warp warp, Index item) const {
    Index col = item * run / out.rows;
    Index row = item * run - col * out.rows;
#ifdef RV_ON_GPU
    if (row >= first_row(col) && row + run <= out.rows) {
      within_column(row + warp.lane(), col);
    } else if (row + run > first_row(col)) {
      across_columns(row, col, warp.lane());
    }
#else
    for (Index left = run; left > 0 && col < out.cols; ++col, row = 0) {
      const Index end = std::min(out.rows, row + left);
      for (Index i = std::max(row, first_row(col)); i < end; ++i) store(out(i, col), entry(i, col));
      left -= end - row;
    }
#endif
  }

  // In these two, all of a lane's loads come before its stores, so that they are in flight together.

  RV_KERNEL void within_column(Index row, Index col) const {
    V values[batch];  // NOLINT(*-c-arrays)
    RV_UNROLL
    for (int k = 0; k < batch; ++k) values[k] = entry(row + k * warp_size, col);
    RV_UNROLL
    for (int k = 0; k < batch; ++k) store(out(row + k * warp_size, col), values[k]);
  }

  RV_KERNEL void across_columns(Index row, Index col, int lane) const {
    V values[batch];    // NOLINT(*-c-arrays)
    V* targets[batch];  // NOLINT(*-c-arrays)
    RV_UNROLL
    for (int k = 0; k < batch; ++k) {
      advance(row, col, k == 0 ? lane : warp_size);
      targets[k] = col < out.cols && row >= first_row(col) ? &out(row, col) : nullptr;
      if (targets[k] != nullptr) values[k] = entry(row, col);
    }
    RV_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (targets[k] != nullptr) store(*targets[k], values[k]);
    }
  }

  RV_KERNEL void store(V& target, V value) const {
    if constexpr (requires { entry.inspect(value); }) entry.inspect(value);
    target = value;
  }

  RV_KERNEL Index first_row(Index col) const { return entries == Entries::lower_triangle ? col : 0; }

  /// Moves on by at most warp_size entries.
  RV_KERNEL void advance(Index& row, Index& col, int steps) const {
    row += steps;
    if (row < out.rows) return;
    const auto beyond = static_cast<unsigned>(row - out.rows);
    const auto length = static_cast<unsigned>(out.rows < warp_size ? out.rows : warp_size);
    col += 1 + beyond / length;
    row = beyond % length;
  }
};

template <class V>
struct ConstantEntry {
  V value;
  RV_KERNEL V operator()(Index /*i*/, Index /*j*/) const { return value; }
};

template <class V>
struct RandomEntry {
  UniformBetween<V> sequence;
  Index rows;
  RV_KERNEL V operator()(Index i, Index j) const { return sequence(i + j * rows); }
};

template <class V>
struct ScaledEntry {
  V alpha;
  Panel<const V> x;
  RV_KERNEL V operator()(Index i, Index j) const { return alpha * x(i, j); }
};

template <class V>
struct AxpyEntry {
  V alpha;
  Panel<const V> x;
  Panel<const V> y;
  RV_KERNEL V operator()(Index i, Index j) const { return alpha * x(i, j) + y(i, j); }
};

template <class V>
struct DiagonallyScaledEntry {
  Panel<const V> x;
  const V* diagonal;
  bool scales_rows;
  RV_KERNEL V operator()(Index i, Index j) const { return diagonal[scales_rows ? i : j] * x(i, j); }
};

/// Row i is row order[i] of x, or row i if there is no order. Rows past the last of x are zero.
template <class V>
struct GatheredEntry {
  Panel<const V> x;
  const Index* order;
  bool conjugate;

  RV_KERNEL V operator()(Index i, Index j) const {
    const V value = i < x.rows ? x(order != nullptr ? order[i] : i, j) : V{};
    return conjugate ? conj(value) : value;
  }
};

/// Each warp turns one tile in its scratch memory, so that both the loads and the stores run along columns.
template <class V>
struct TransposeTile {
  static constexpr int size = 16;
  static constexpr int pitch = size + 1;  // Spreads a row over the banks.
  static constexpr int batch = size * size / warp_size;
  static constexpr int occupancy = 4;

  Panel<const V> x;
  Panel<V> out;
  bool conjugate;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index item) const {
    const Index tiles_down = ceil_div(x.rows, size);
    const Index row = item % tiles_down * size;
    const Index col = item / tiles_down * size;
    auto tile = warp.template scratch<V, size * pitch>();
    sweep(warp, [&](int i, int j) {
      tile[i * pitch + j] = row + i < x.rows && col + j < x.cols ? load_streaming(&x(row + i, col + j)) : V{};
    });
    sweep(warp, [&](int j, int i) {
      const V value = tile[i * pitch + j];
      if (row + i < x.rows && col + j < x.cols) out(col + j, row + i) = conjugate ? conj(value) : value;
    });
  }

  /// `f(a, b)` for the whole tile, with neighbouring lanes on neighbouring a.
  template <class Warp, class F>
  RV_KERNEL static void sweep(Warp warp, F f) {
    warp.each([&](int lane) {
      RV_UNROLL
      for (int k = 0; k < batch; ++k) f(lane % size, lane / size + k * (warp_size / size));
    });
    warp.sync();
  }
};

template <class V>
struct ShiftedEntry {
  V alpha;
  Panel<const V> x;
  RV_KERNEL V operator()(Index i, Index j) const { return x(i, j) + alpha; }
};

}  // namespace resolvent::detail
