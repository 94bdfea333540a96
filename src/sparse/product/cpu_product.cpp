#include "sparse/product/cpu_product.hpp"

#include <array>

#include "backend/cpu/cpu_backend.hpp"
#include "sparse/product/long_rows.hpp"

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
  int width;  ///< Of a panel. The grid has a column for each.
  ProductVectors<V> vectors;

  /// A tile of slices stays in the core's cache while a panel's columns take their turns. With one slice to a
  /// turn, the vectors would be more streams than the hardware's prefetcher follows.
  void operator()(cpu::Team team) const {
    constexpr Index slices_in_tile = 16;
    const int first = team.column() * width;
    const int count = std::min(width, vectors.y.count - first);
    std::array<Dots<V>, max_panel_width> dots{};
    const Index last = first_slice(team.index() + 1, team.count());
    for (Index tile = first_slice(team.index(), team.count()); tile < last; tile += slices_in_tile) {
      for (int c = 0; c < count; ++c) {
        if (vectors.stopped[first + c]) continue;
        Column column = vectors.column(first + c);
        column.dots = dots[c];
        for (Index index = tile; index < std::min(tile + slices_in_tile, last); ++index)
          multiply_slice(index, column);
        dots[c] = column.dots;
      }
    }
    for (int c = 0; c < count && vectors.dots.partials != nullptr; ++c) {
      if (!vectors.stopped[first + c]) vectors.store_dots(team, first + c, dots[c]);
    }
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
    const Slice slice = packed.slices != nullptr ? packed.slices[index] : Slice{};
    const Word* words = packed.words(slice);
    switch (slice.kind()) {
      case SliceKind::csr:
        for (int lane = 0; lane < rows; ++lane) sums[lane] = csr_row_sum(first_row + lane, column);
        break;
      case SliceKind::narrow_csr:
        add_narrow_rows(slice, reinterpret_cast<const Narrow*>(words + 1), column.x + *words, sums);
        break;
      case SliceKind::diagonals:
        add_diagonals(slice, words, column.x, sums);
        break;
      case SliceKind::narrow_ell:
        add_ell(slice, reinterpret_cast<const Narrow*>(words + 1), column.x + *words, sums);
        break;
      case SliceKind::wide_ell:
        add_ell(slice, words + 1, column.x + *words, sums);
    }
    for (int lane = 0; vectors.scaling.applies && lane < rows; ++lane) {
      sums[lane] = vectors.scaling(sums[lane], column.partner(first_row + lane));
    }
#pragma omp simd
    for (int lane = 0; lane < rows; ++lane) column.y[first_row + lane] = sums[lane];
    if (column.u == nullptr || vectors.dots.partials == nullptr) return;
    const V* u = column.u + first_row;
    column.dots += cpu::Team(0, 1, 0).reduce<Dots<V>>(
        rows, [&](Index lane, Dots<V>& own) { vectors.dots.add(u[lane], sums[lane], own); });
  }

  V csr_row_sum(Index row, const Column& column) const {
    const Index begin = matrix.offsets[row];
    const Index end = matrix.offsets[row + 1];
    if (is_long(end - begin)) return Pieces(begin, end).sum(column.piece_sums, 0, 1);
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

  void add_narrow_rows(const Slice& slice, const Narrow* ends, const V* x, RowSums& sums) const {
    const V* values = matrix.values + slice.first_value();
    const Narrow* indices = ends + warp_size;
    for (int lane = 0, k = 0; lane < warp_size; ++lane) {
      V sum{};
      for (; k < ends[lane]; ++k) sum += values[k] * x[indices[k]];
      sums[lane] = sum;
    }
  }

  void add_diagonals(const Slice& slice, const Word* first_columns, const V* x, RowSums& sums) const {
    const V* values = packed.values + slice.first_value();
    for (int step = 0; step < slice.count(); ++step, values += warp_size) {
      const V* inputs = x + first_columns[step];
      prefetch_step(values);
#pragma omp simd
      for (int lane = 0; lane < warp_size; ++lane)
        sums[lane] += Padding<V>::product(values[lane], inputs[lane]);
    }
  }

  template <class Stored>
  void add_ell(const Slice& slice, const Stored* indices, const V* x, RowSums& sums) const {
    if (slice.leaders() == all_lanes)
      return add_steps(slice, indices, x, sums, [](int lane) { return lane; });
    std::array<Index, warp_size> ranks;
    for (int lane = 0; lane < warp_size; ++lane) ranks[lane] = slice.leader_rank(lane);
    add_steps(slice, indices, x, sums, [&](int lane) { return ranks[lane]; });
  }

  /// Each index is read where it is used. A list of the lanes' columns would not fit in registers.
  template <class Stored, class Rank>
  void add_steps(const Slice& slice, const Stored* indices, const V* x, RowSums& sums, Rank rank_of) const {
    const V* values = packed.values + slice.first_value();
    for (int step = 0; step < slice.count(); ++step, indices += count_lanes(slice.leaders())) {
      for (int k = 0; k < slice.run(); ++k, values += warp_size) {
        prefetch_step(values);
        RowSums inputs;
#pragma GCC unroll 64
        for (int lane = 0; lane < warp_size; ++lane) inputs[lane] = (x + k)[indices[rank_of(lane)]];
#pragma omp simd
        for (int lane = 0; lane < warp_size; ++lane)
          sums[lane] += Padding<V>::product(values[lane], inputs[lane]);
      }
    }
  }
};

}  // namespace

template <class V>
int multiply_on_cpu(const CpuBackend& backend, const Csr<V>& matrix, const Packed<V>& packed, int width,
                    const ProductVectors<V>& vectors) {
  const int teams = backend.teams(matrix.entries + matrix.rows, occupancy<CpuProduct<V>>);
  cpu::launch(backend, {teams, static_cast<int>(ceil_div(vectors.y.count, width))},
              CpuProduct<V>{matrix, packed, width, vectors});
  return teams;
}

#define RV_INSTANTIATE(V)                                                               \
  template int multiply_on_cpu(const CpuBackend&, const Csr<V>&, const Packed<V>&, int, \
                               const ProductVectors<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
