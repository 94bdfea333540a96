#pragma once

#include <optional>

#include "core/buffer.hpp"
#include "precondition/small_solve.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The size given, which must divide each rank's rows. With none, the largest up to 8 whose diagonal blocks
/// are full, and have rows of one length. Collective, and blocks.
int block_size_for(Backend& backend, const Communicator& ranks, const Pattern& matrix,
                   std::optional<Index> given);

/// Counts the rows that speak against each block size.
struct RefuteBlockSizes {
  static constexpr int occupancy = 4;
  static constexpr int largest = 8;
  /// A longer row would hold up its thread, and is bisected. If it is not sorted, its block may be missed.
  static constexpr Index longest_scanned = 4096;
  using Sum = Sums<int, largest + 1>;
  Pattern pattern;

  RV_KERNEL void operator()(Index row, Sum& against) const {
    unsigned nearby = 0;  // Bit b is set if the row has column row − largest + b.
    Index k = pattern.begin(row);
    Index end = pattern.end(row);
    if (end - k > longest_scanned) {
      k = lower_bound(pattern.columns, k, end, row - largest);
      end = lower_bound(pattern.columns, k, end, row + largest);
    }
    for (; k < end; ++k) {
      const Index bit = pattern.columns[k] - row + largest;
      if (bit >= 0 && bit < 2 * largest) nearby |= 1U << bit;
    }
    RV_UNROLL
    for (int size = 2; size <= largest; ++size) {
      const auto place = static_cast<int>(row) % size;
      const unsigned block = ((1U << size) - 1) << (largest - place);
      against[size] +=
          (nearby & block) != block || pattern.length(row) != pattern.length(row - place) ? 1 : 0;
    }
  }
};

/// A thread inverts each block. Finds the first row of the first singular one.
template <class V>
struct InvertBlocks {
  static constexpr int occupancy = 4;
  using Sum = FirstIndex;
  Csr<V> matrix;
  int size;
  V* blocks;  ///< Zero, as are the inverses.
  V* inverses;

  RV_KERNEL void operator()(Index block, Sum& singular) const {
    const Index first = block * size;
    const auto block_in = [&](V* all) { return SmallMatrix<V>{all + first, size, size, matrix.rows}; };
    singular.note(first, !invert_diagonal_block(matrix, first, block_in(blocks), block_in(inverses)));
  }
};

/// Entry j of a row of the blocks' adjoints.
template <class V>
struct AdjointOfBlocks {
  Index rows;
  int size;
  const V* blocks;

  RV_KERNEL V operator()(Index at) const {
    const Index row = at % rows;
    const Index place = row % size;
    return conj(blocks[place * rows + row - place + at / rows]);
  }
};

template <class V>
struct MultiplyBlocks {
  static constexpr int occupancy = 4;
  Index rows;
  int size;
  const V* inverses;
  Columns<const V> x;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(rows, [&](Index row) {
      const V* block = x[team.column()] + (row - static_cast<int>(row) % size);
      V sum{};
      for (int j = 0; j < size; ++j) sum += load_streaming(inverses + j * rows + row) * block[j];
      y[team.column()][row] = sum;
    });
  }
};

}  // namespace resolvent::detail
