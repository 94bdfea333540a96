#pragma once

// y = A x on the GPU, from the packed form: a warp for each slice, and a lane for each row.

#include "sparse/long_rows.hpp"
#include "sparse/product_vectors.hpp"
#include "sparse/slice.hpp"

namespace resolvent::detail {

template <class V>
struct PackedProduct {
  static constexpr int occupancy = 4;
  static constexpr int in_flight = sizeof(V) > 8 ? 4 : 8;

  Pattern pattern;
  Packed<V> packed;
  ProductVectors<V> vectors;
  int ahead_slices, ahead_words, ahead_values;

  RV_KERNEL Index warps() const { return pattern.slices(); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    vectors.run(team, [&](auto& column) {
      team.for_each_warp(warps(), [&](auto warp, Index index) {
        const Slice slice = packed.slices[index];
        warp.each([&](int lane) {
          prefetch_ahead(slice, index, lane);
          const Index row = index * warp_size + lane;
          if (row >= pattern.rows) return;
          const V partner = column.partner(row);
          V sum = row_sum(slice, column.x, row, lane);
          if (slice.has_long_rows && is_long(pattern.length(row))) {
            sum = sum_of_pieces(column.piece_sums, pattern.begin(row), pattern.end(row));
          }
          vectors.finish_row(column, row, partner, sum);
        });
      });
    });
  }

  RV_KERNEL void prefetch_ahead(const Slice& slice, Index index, int lane) const {
    if (ahead_slices > 0 && lane == 0 && index + ahead_slices < warps())
      prefetch(packed.slices + index + ahead_slices);
    if (ahead_words > 0) {
      const Index word = slice.first_word + ahead_words + lane * 16;
      if (lane * 16 < slice.words && word < packed.word_count) prefetch(packed.words + word);
    }
    if (ahead_values > 0) {
      constexpr int per_line = 64 / sizeof(V);
      const Index value = slice.first_value + ahead_values - 1 + lane * per_line;
      if (lane * per_line < slice.values && value < pattern.entries) prefetch(packed.values + value);
    }
  }

  RV_KERNEL V row_sum(const Slice& slice, const V* x, Index row, int lane) const {
    if (slice.kind == SliceKind::diagonals) return diagonals_sum(slice, x, row, lane);
    switch (slice.run) {
      case 1:
        return indexed_sum<1>(slice, x, lane);
      case 2:
        return indexed_sum<2>(slice, x, lane);
      case 3:
        return indexed_sum<3>(slice, x, lane);
      case 4:
        return indexed_sum<4>(slice, x, lane);
      default:
        return indexed_sum<max_run>(slice, x, lane);
    }
  }

  /// Each round issues the loads of several steps before it uses any. A lane that sits a step out adds zero.
  template <int Count>
  RV_KERNEL static void add_products(const Sums<V, Count>& values, const Sums<V, Count>& inputs, V& sum) {
    RV_UNROLL
    for (int k = 0; k < Count; ++k) sum += unfused_product(values[k], inputs[k]);
  }

  RV_KERNEL V diagonals_sum(const Slice& slice, const V* x, Index row, int lane) const {
    const auto* diagonals = reinterpret_cast<const Diagonal*>(packed.words + slice.first_word);
    const V* own_values = packed.values + slice.first_value;
    int position = 0;
    V sum{};
    for (int first = 0; first < slice.steps; first += in_flight) {
      Diagonal steps[in_flight];  // NOLINT(*-c-arrays)
      Sums<V, in_flight> values;
      Sums<V, in_flight> inputs;
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k < slice.steps) steps[k] = diagonals[first + k];
      }
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (has_lane(steps[k].lanes, lane)) {
          values[k] = load_streaming(own_values + (position + rank_in(steps[k].lanes, lane)));
          inputs[k] = x[static_cast<int>(row) + steps[k].offset];
        }
        position += count_lanes(steps[k].lanes);
      }
      add_products(values, inputs, sum);
    }
    return sum;
  }

  template <int Run>
  RV_KERNEL V indexed_sum(const Slice& slice, const V* x, int lane) const {
    constexpr int batch = (in_flight + 1) / Run > 1 ? (Run == 1 ? in_flight : (in_flight + 1) / Run) : 1;
    const Word* words = packed.words + slice.first_word;
    const V* own_values = packed.values + slice.first_value;
    x += slice.base;
    int position = 0;
    int index_position = 0;
    V sum{};
    for (int first = 0; first < slice.steps; first += batch) {
      Sums<LaneMask, batch> lanes;
      Sums<int, batch> indices;
      Sums<V, batch * Run> values;
      Sums<V, batch * Run> inputs;
      RV_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k < slice.steps) lanes[k] = words[first + k];
      }
      RV_UNROLL
      for (int k = 0; k < batch; ++k) {
        const LaneMask leaders = lanes[k] & slice.leaders;
        const int width = count_lanes(lanes[k]);
        if (has_lane(lanes[k], lane)) {
          indices[k] = slice.index(words, index_position + leader_rank_in(leaders, lane));
          RV_UNROLL
          for (int j = 0; j < Run; ++j) {
            values[k * Run + j] =
                load_streaming(own_values + (position + j * width + rank_in(lanes[k], lane)));
          }
        }
        position += Run * width;
        index_position += count_lanes(leaders);
      }
      RV_UNROLL
      for (int k = 0; k < batch * Run; ++k) {
        if (has_lane(lanes[k / Run], lane)) inputs[k] = x[indices[k / Run] + k % Run];
      }
      add_products(values, inputs, sum);
    }
    return sum;
  }
};

}  // namespace resolvent::detail
