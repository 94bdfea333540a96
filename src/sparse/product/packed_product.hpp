#pragma once

// y = A x on the GPU, from the packed form: a warp for each slice, and a lane for each row.

#include "sparse/product/csr_product.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

template <int Most, class Round>
RV_KERNEL void last_round(int steps, Round round) {
  if constexpr (Most > 0) {
    if (steps == Most) return round(std::integral_constant<int, Most>{});
    last_round<Most - 1>(steps, round);
  }
}

/// Covers `steps` with calls of `round(count)`, whose counts are constants of at most Most. So no load needs
/// a test.
template <int Most, class Round>
RV_KERNEL void in_rounds(int steps, Round round) {
  RV_ROLLED
  for (; steps >= Most; steps -= Most) round(std::integral_constant<int, Most>{});
  last_round<Most - 1>(steps, round);
}

/// The sums of one slice's rows. Each round issues the loads of several steps before it uses any.
template <class V>
struct SliceSums {
  static constexpr int in_flight = loads_in_flight<V>;

  Csr<V> matrix;
  Packed<V> packed;

  template <class Warp, class Column>
  RV_KERNEL auto operator()(Warp warp, Index index, const Slice& slice, const Column& column) const {
    if (slice.kind() == SliceKind::csr) return csr_row_sums(warp, matrix, index * warp_size, 1, column);
    auto sums = warp.template per_lane<V>();
    if (slice.kind() == SliceKind::narrow_csr) {
      add_narrow_rows(warp, slice, column.x, sums);
    } else if (slice.is_symmetric()) {
      const auto first_row = static_cast<unsigned>(index) * warp_size;
      warp.each([&](int lane) { sums[lane] = symmetric_sum(slice.count(), column.x, first_row + lane); });
    } else {
      warp.each([&](int lane) { sums[lane] = padded_sum(slice, column.x, lane); });
    }
    return sums;
  }

  template <class Warp, class RowSums>
  RV_KERNEL void add_narrow_rows(Warp warp, const Slice& slice, const V* x, RowSums& sums) const {
    const Word* words = kept(packed.words(slice));
    const auto* ends = reinterpret_cast<const Narrow*>(words + 1);
    auto rows = warp.template per_lane<Range>();
    warp.each([&](int lane) { rows[lane] = {lane > 0 ? ends[lane - 1] : 0, ends[lane]}; });
    add_run(warp, matrix.values + slice.first_value(), ends + warp_size, slice.count(), x + *words, rows, 1,
            sums);
  }

  RV_KERNEL V padded_sum(const Slice& slice, const V* x, int lane) const {
    if (slice.kind() == SliceKind::diagonals) return diagonals_sum(slice, x, lane);
    switch (slice.run()) {
      case 1:
        return ell_sum<1>(slice, x, lane);
      case 2:
        return ell_sum<2>(slice, x, lane);
      case 3:
        return ell_sum<3>(slice, x, lane);
      case 4:
        return ell_sum<4>(slice, x, lane);
      default:
        return ell_sum<max_run>(slice, x, lane);
    }
  }

  /// `input(k)` loads the entry of x for the round's value k.
  template <int Count, class Input>
  RV_KERNEL static void add_round(const V*& next_value, V& sum, Input input) {
    Sums<V, Count> values;
    Sums<V, Count> inputs;
    RV_UNROLL
    for (int k = 0; k < Count; ++k, next_value += warp_size) values[k] = load_streaming(next_value);
    loads_issued();
    RV_UNROLL
    for (int k = 0; k < Count; ++k) inputs[k] = input(k);
    loads_issued();
    RV_UNROLL
    for (int k = 0; k < Count; ++k) sum += Padding<V>::product(values[k], inputs[k]);
  }

  RV_KERNEL V diagonals_sum(const Slice& slice, const V* x, int lane) const {
    const Quad* quads = kept(packed.quads + slice.first_quad());
    const V* values = kept(packed.values + slice.first_value() + lane);
    x = kept(x + lane);
    V sum{};
    in_rounds<in_flight>(slice.count(), [&](auto steps) {
      Sums<Quad, ceil_div(steps, Quad::size)> columns;
      RV_UNROLL
      for (int k = 0; k < steps; k += Quad::size) columns[k / Quad::size] = load_streaming(quads++);
      add_round<steps>(values, sum, [&](int k) { return x[columns[k / Quad::size].words[k % Quad::size]]; });
    });
    return sum;
  }

  RV_KERNEL V symmetric_sum(int count, const V* x, unsigned row) const {
    const V* stored = kept(packed.values);
    x = kept(x);
    // The cache is best spent on the vectors if they fit, and else on keeping a value until its second use.
    const bool spares_vectors = matrix.rows * Index{sizeof(V)} <= cached_vector_bytes;
    V sum{};
    int first = 0;
    in_rounds<in_flight>(count, [&](auto steps) {
      Sums<Quad, ceil_div(steps, Quad::size)> diagonals;
      RV_UNROLL
      for (int k = 0; k < steps; k += Quad::size)
        diagonals[k / Quad::size] = packed.diagonals[(first + k) / Quad::size];
      Sums<V, steps> values;
      Sums<V, steps> inputs;
      RV_UNROLL
      for (int k = 0; k < steps; ++k) {
        const unsigned column = row + diagonals[k / Quad::size].words[k % Quad::size];
        const V* at = stored + upper_place(row, column, first + k, count);
        values[k] = spares_vectors ? load_streaming(at) : *at;
        inputs[k] = x[column];
      }
      loads_issued();
      RV_UNROLL
      for (int k = 0; k < steps; ++k) {
        const bool is_lower = 2 * (first + k) + 1 < count;
        sum += Padding<V>::product(is_lower ? conj(values[k]) : values[k], inputs[k]);
      }
      first += steps;
    });
    return sum;
  }

  template <int Run>
  RV_KERNEL V ell_sum(const Slice& slice, const V* x, int lane) const {
    const Word* words = kept(packed.words(slice));
    const V* values = kept(packed.values + slice.first_value() + lane);
    x = kept(x + *words++);
    // Either width is read as the word that holds it.
    const int bits = slice.kind() == SliceKind::narrow_ell ? 16 : 32;
    int bit = slice.leader_rank(lane) * bits;
    V sum{};
    in_rounds<std::max(1, (3 * in_flight / 4) / Run)>(slice.count(), [&](auto steps) {
      const int bits_per_step = count_lanes(slice.leaders()) * bits;
      Sums<unsigned, steps> loaded;
      RV_UNROLL
      for (int k = 0; k < steps; ++k) loaded[k] = words[static_cast<unsigned>(bit + k * bits_per_step) / 32];
      add_round<steps * Run>(values, sum, [&](int k) {
        const unsigned index = loaded[k / Run] >> (bit + k / Run * bits_per_step) % 32U & ~0U >> (32 - bits);
        return (x + index)[k % Run];
      });
      bit += steps * bits_per_step;
    });
    return sum;
  }
};

template <class V>
struct PackedProduct {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;

  SliceSums<V> sums_of;
  ProductVectors<V> vectors;

  RV_KERNEL Index warps() const { return sums_of.matrix.slices(); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    vectors.run(team, [&](auto& column) {
      team.for_each_warp(
          sums_of.packed.slices, static_cast<int>(warps()), [&](auto warp, int index, Slice slice) {
            const auto row = [&](int lane) { return static_cast<unsigned>(index) * warp_size + lane; };
            const auto rows = static_cast<unsigned>(sums_of.matrix.rows);
            auto partners = warp.template per_lane<V>();
            warp.each([&](int lane) {
              if (row(lane) < rows) partners[lane] = column.partner(row(lane));
            });
            const auto sums = sums_of(warp, index, slice, column);
            warp.each([&](int lane) {
              if (row(lane) < rows) vectors.finish_row(column, row(lane), partners[lane], sums[lane]);
            });
          });
    });
  }
};

}  // namespace resolvent::detail
