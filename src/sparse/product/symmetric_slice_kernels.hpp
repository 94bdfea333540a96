#pragma once

// The kernels that find which slices are symmetric, as sparse/product/slice.hpp describes.

#include "sparse/product/slice.hpp"

namespace resolvent::detail {

/// Notes column − row for each step of the model, and which slices have as many steps.
struct ListDiagonals {
  const Slice* slices;
  const Quad* quads;
  Index count;
  Index model;
  Word* diagonals;
  bool* is_full;

  RV_KERNEL void operator()(Index i) const {
    const Slice slice = slices[model];
    if (i < count) is_full[i] = slices[i].padded_values() == slice.padded_values();
    if (i >= slice.quads() * Quad::size) return;
    diagonals[i] =
        reinterpret_cast<const Word*>(quads + slice.first_quad())[i] - static_cast<Word>(model * warp_size);
  }
};

/// It compares the values themselves, so nothing is assumed of the matrix.
template <class V>
struct FindSymmetricSlices {
  Packed<V> packed;
  const bool* is_full;
  Slice* slices;

  RV_KERNEL bool matches_image(const Slice& slice, int row, int step) const {
    const int steps = slice.count();
    const int column = packed.words(slice)[step] + row % warp_size;
    if (column - row != reinterpret_cast<const Word*>(packed.diagonals)[step]) return false;
    if (2 * step + 1 >= steps) return column >= row;
    if (column >= row || !is_full[column / warp_size]) return false;
    const V own = packed.values[slice.first_value() + step * warp_size + row % warp_size];
    const V image = packed.values[upper_place(row, column, step, steps)];
    return Padding<V>::is(own) ? Padding<V>::is(image) : own == conj(image);
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    Slice slice = slices[index];
    if (slice.kind() != SliceKind::diagonals || !is_full[index]) return;
    const LaneMask matching = warp.ballot([&](int lane) {
      const int row = static_cast<int>(index) * warp_size + lane;
      int step = 0;
      while (step < slice.count() && matches_image(slice, row, step)) ++step;
      return step == slice.count();
    });
    slice.set_symmetric(matching == all_lanes);
    warp.sync();
    warp.each([&](int lane) {
      if (lane == 0) slices[index] = slice;
    });
  }
};

}  // namespace resolvent::detail
