#include "sparse/cpu_product.hpp"

#include <array>

#include "backend/cpu/cpu_backend.hpp"
#include "sparse/long_rows.hpp"

namespace resolvent::detail {

namespace {

/// A thread takes whole slices, and keeps a slice's sums in vector registers where it can.
template <class V>
struct CpuProduct {
  // With AVX-512, GCC fuses complex products even when told not to, which would change the bits.
  static constexpr bool uses_avx512 = !is_complex<V>;
  using RowSums = std::array<V, warp_size>;
  using Column = typename ProductVectors<V>::Column;

  Csr<V> matrix;
  Packed<V> packed;
  ProductVectors<V> vectors;

  void operator()(cpu::Team team) const {
    vectors.run(team, [&](Column& column) {
      const Index last = first_slice(team.index() + 1, team.count());
      for (Index index = first_slice(team.index(), team.count()); index < last; ++index)
        multiply_slice(index, column);
    });
  }

  /// Teams get equal shares of entries + rows.
  Index first_slice(int team, int teams) const {
    const Index share = (matrix.entries + matrix.slices() * warp_size) * team / teams;
    Index low = 0;
    Index high = matrix.slices();
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (matrix.begin(middle * warp_size) + middle * warp_size < share) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void multiply_slice(Index index, Column& column) const {
    const Index first_row = index * warp_size;
    const auto rows = static_cast<int>(std::min<Index>(warp_size, matrix.rows - first_row));
    RowSums sums{};
    if (packed.slices == nullptr || packed.slices[index].has_long_rows) {
      for (int lane = 0; lane < rows; ++lane) sums[lane] = csr_row_sum(first_row + lane, column);
    } else if (const Slice& slice = packed.slices[index]; slice.kind == SliceKind::diagonals) {
      add_diagonals(slice, column.x, first_row, sums);
    } else {
      add_indexed(slice, column.x + slice.base, sums);
    }
#pragma omp simd
    for (int lane = 0; lane < rows; ++lane) column.y[first_row + lane] = sums[lane];
    if (column.u == nullptr) return;
    const V* u = column.u + first_row;
    column.dots += cpu::Team(0, 1, 0).reduce<Dots<V>>(
        rows, [&](Index lane, Dots<V>& own) { vectors.dots.add(u[lane], sums[lane], own); });
  }

  V csr_row_sum(Index row, const Column& column) const {
    const Index begin = matrix.offsets[row];
    const Index end = matrix.offsets[row + 1];
    if (is_long(end - begin)) return sum_of_pieces(column.piece_sums, begin, end);
    V sum{};
    for (Index k = begin; k < end; ++k) sum += matrix.values[k] * column.x[matrix.columns[k]];
    return sum;
  }

  /// One stream of values is more than the hardware's own prefetcher keeps fed.
  static void prefetch_step(const V* values) {
    constexpr int distance = 4096;
    for (std::size_t byte = 0; byte < warp_size * sizeof(V); byte += 64) {
      prefetch(reinterpret_cast<const char*>(values) + distance + byte);
    }
  }

  void add_diagonals(const Slice& slice, const V* x, Index first_row, RowSums& sums) const {
    const auto* diagonals = reinterpret_cast<const Diagonal*>(packed.words + slice.first_word);
    const V* values = packed.values + slice.first_value;
    for (int step = 0; step < slice.steps; ++step) {
      const Index first_column = first_row + diagonals[step].offset;
      prefetch_step(values);
      if (diagonals[step].lanes == all_lanes) {
#pragma omp simd
        for (int lane = 0; lane < warp_size; ++lane) sums[lane] += values[lane] * x[first_column + lane];
        values += warp_size;
        continue;
      }
      for (LaneMask lanes = diagonals[step].lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = first_lane(lanes);
        sums[lane] += *values++ * x[first_column + lane];
      }
    }
  }

  void add_indexed(const Slice& slice, const V* x, RowSums& sums) const {
    const Word* indices = packed.words + slice.first_word + slice.steps;
    if (slice.kind == SliceKind::narrow) {
      add_indexed(slice, reinterpret_cast<const std::uint16_t*>(indices), x, sums);
    } else {
      add_indexed(slice, reinterpret_cast<const LocalIndex*>(indices), x, sums);
    }
  }

  template <class Stored>
  void add_indexed(const Slice& slice, const Stored* indices, const V* x, RowSums& sums) const {
    const V* values = packed.values + slice.first_value;
    for (int step = 0; step < slice.steps; ++step) {
      const LaneMask lanes = packed.words[slice.first_word + step];
      const LaneMask leaders = lanes & slice.leaders;
      const int width = count_lanes(lanes);
      for (int k = 0; k < slice.run; ++k) prefetch_step(values + k * width);
      if (leaders == all_lanes && slice.run == 1) {
#pragma omp simd
        for (int lane = 0; lane < warp_size; ++lane) sums[lane] += values[lane] * x[indices[lane]];
      } else {
        const V* value = values;
        for (LaneMask left = lanes; left != 0; left &= left - 1, ++value) {
          const int lane = first_lane(left);
          const V* inputs = x + indices[leader_rank_in(leaders, lane)];
          V sum = sums[lane];
          for (int k = 0; k < slice.run; ++k) sum += value[k * width] * inputs[k];
          sums[lane] = sum;
        }
      }
      values += slice.run * width;
      indices += count_lanes(leaders);
    }
  }
};

}  // namespace

template <class V>
int multiply_on_cpu(const CpuBackend& backend, const Csr<V>& matrix, const Packed<V>& packed,
                    const ProductVectors<V>& vectors) {
  const int teams = backend.teams(matrix.entries + matrix.rows, occupancy<CpuProduct<V>>);
  cpu::launch(backend, {teams, vectors.y.count}, CpuProduct<V>{matrix, packed, vectors});
  return teams;
}

#define RV_INSTANTIATE(V) \
  template int multiply_on_cpu(const CpuBackend&, const Csr<V>&, const Packed<V>&, const ProductVectors<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
