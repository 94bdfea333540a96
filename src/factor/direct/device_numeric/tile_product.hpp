#pragma once

// One team's tile of C − A Bᵀ, on the tensor cores where a GPU has them for double precision.

#include "factor/direct/device_numeric/device_front.hpp"
#include "factor/direct/device_numeric/sharing.hpp"

#ifdef RV_GPU_COMPILER
#include "backend/gpu/tensor_cores.cuh"
#endif

namespace resolvent::detail {

/// Columns of a rectangle or of a packed trapezoid, from `first` on.
template <class S>
struct TileOperand {
  const S* values;
  LocalIndex first;
  bool is_packed;

  RV_KERNEL const S* column(int k, Index stride) const {
    return values + ((first + k) * stride - (is_packed ? rows_left_out<S>(first + k) : 0));
  }
};

/// Only entries on and below the diagonal are computed. A and B are indexed as the rows and the columns of C
/// are, and the tile starts on whole chunks.
template <class S>
struct TileProduct {
  TileOperand<S> a;
  TileOperand<S> b;
  Index stride;
  int depth;
  bool conjugates_b;
  LocalIndex tile_row;
  LocalIndex tile_column;
  LocalIndex end_of_rows;
  LocalIndex first_column;
  LocalIndex end_of_columns;

  RV_KERNEL bool has_column(LocalIndex j) const { return j >= first_column && j < end_of_columns; }
};

#ifdef RV_GPU_COMPILER
namespace gpu {

/// Some columns of a tile's A and B in shared memory. The padding puts a fragment's entries in different
/// banks.
template <class S>
struct alignas(16) TileSlice {
  static constexpr int depth = 64 / sizeof(S);
  static constexpr int padding = 32 / sizeof(S);
  S a[depth][front_tile_rows<S> + padding];
  S b[depth][front_tile_columns + padding];
};

/// A group of 32 threads has 32 rows of a tile, and each thread four rows of so many columns.
template <class S>
inline constexpr int columns_of_thread = is_complex<S> ? 4 : 8;

/// A thread's sums, in the tensor cores' fragments of 16 × 8 entries.
template <class S>
class FragmentSums {
 public:
  __device__ static int row(int m) { return static_cast<int>(threadIdx.x % 32 / 4) + 8 * m; }
  __device__ static int column(int n) { return static_cast<int>(threadIdx.x % 4) * 2 + n / 2 * 8 + n % 2; }

  __device__ S operator()(int m, int n) const {
    if constexpr (is_complex<S>) {
      return {sums_[0][m / 2][n / 2][m % 2 * 2 + n % 2], sums_[1][m / 2][n / 2][m % 2 * 2 + n % 2]};
    } else {
      return sums_[0][m / 2][n / 2][m % 2 * 2 + n % 2];
    }
  }

  __device__ __forceinline__ void add(const TileSlice<S>& slice, int first_row, int first_column,
                                      [[maybe_unused]] bool conjugates) {
#pragma unroll
    for (int first = 0; first < TileSlice<S>::depth; first += 4) {
      const int k = first + static_cast<int>(threadIdx.x % 4);
      S a[4];
#pragma unroll
      for (int m = 0; m < 4; ++m) a[m] = slice.a[k][first_row + row(m)];
#pragma unroll
      for (int n = 0; n < columns_of_thread<S> / 2; ++n) {
        const S b = slice.b[k][first_column + row(n)];
#pragma unroll
        for (int m = 0; m < 2; ++m) {
          const S upper = a[2 * m];
          const S lower = a[2 * m + 1];
          add_fragment_product(sums_[0][m][n], real(upper), real(lower), real(b));
          if constexpr (is_complex<S>) {
            const double imaginary = conjugates ? -b.im : b.im;
            add_fragment_product(sums_[1][m][n], upper.im, lower.im, b.re);
            add_fragment_product(sums_[0][m][n], upper.im, lower.im, -imaginary);
            add_fragment_product(sums_[1][m][n], upper.re, lower.re, imaginary);
          }
        }
      }
    }
  }

 private:
  double sums_[is_complex<S> ? 2 : 1][2][columns_of_thread<S> / 2][4] = {};
};

/// The same by ordinary arithmetic. A thread's rows and columns are consecutive, so that it loads them at
/// once.
template <class S>
class PlainSums {
 public:
  __device__ static int row(int m) { return static_cast<int>(threadIdx.x % 8) * 4 + m; }
  __device__ static int column(int n) {
    return static_cast<int>(threadIdx.x % 32 / 8) * columns_of_thread<S> + n;
  }

  __device__ S operator()(int m, int n) const { return sums_[m][n]; }

  __device__ __forceinline__ void add(const TileSlice<S>& slice, int first_row, int first_column,
                                      bool conjugates) {
#pragma unroll
    for (int k = 0; k < TileSlice<S>::depth; ++k) {
      const auto a = *reinterpret_cast<const Run<4>*>(&slice.a[k][first_row + row(0)]);
      const auto b =
          *reinterpret_cast<const Run<columns_of_thread<S>>*>(&slice.b[k][first_column + column(0)]);
#pragma unroll
      for (int n = 0; n < columns_of_thread<S>; ++n) {
        const S factor = conjugates ? conj(b.entries[n]) : b.entries[n];
#pragma unroll
        for (int m = 0; m < 4; ++m) sums_[m][n] += a.entries[m] * factor;
      }
    }
  }

 private:
  template <int Size>
  struct alignas(16) Run {
    S entries[Size];
  };

  S sums_[4][columns_of_thread<S>] = {};
};

/// Slices of A and B pass through a ring in shared memory.
template <class S>
class TileMultiplier {
 public:
  __device__ explicit TileMultiplier(const TileProduct<S>& product) : product_(product) {}

  template <class Source, class Target>
  __device__ __forceinline__ void run(Source source, Target target) {
    const int slices = (product_.depth + Slice::depth - 1) / Slice::depth;
    const int group_row = static_cast<int>(threadIdx.x % front_tile_rows<S> / 32) * 32;
    const int group_column = static_cast<int>(threadIdx.x / front_tile_rows<S>) * 4 * columns_of_thread<S>;
    const LocalIndex first_row = product_.tile_row + group_row;
    const LocalIndex first_column = product_.tile_column + group_column;
    const bool has_work = first_row < product_.end_of_rows && first_column < product_.end_of_columns &&
                          first_column < first_row + 32;
    Sums sums;
#pragma unroll
    for (int slice = 0; slice < stages - 1; ++slice) fetch(slice, slice);
    for (int slice = 0, stage = 0; slice < slices; ++slice, stage = stage + 1 == stages ? 0 : stage + 1) {
      await_copies<stages - 2>();
      __syncthreads();
      fetch(slice + stages - 1, stage == 0 ? stages - 1 : stage - 1);
      if (has_work) sums.add(ring()[stage], group_row, group_column, product_.conjugates_b);
    }
    if (!has_work) return;

    const auto is_stored = [&](int m, int n) {
      const LocalIndex i = first_row + Sums::row(m);
      const LocalIndex j = first_column + Sums::column(n);
      return product_.has_column(j) && i >= j && i < product_.end_of_rows;
    };
#pragma unroll
    for (int pair = 0; pair < columns_of_thread<S>; pair += 2) {
      S old[2][4];
#pragma unroll
      for (int n = pair; n < pair + 2; ++n) {
        const S* column = source(first_column + Sums::column(n)) + first_row;
#pragma unroll
        for (int m = 0; m < 4; ++m)
          old[n - pair][m] = is_stored(m, n) ? load_streaming(column + Sums::row(m)) : S{};
      }
#pragma unroll
      for (int n = pair; n < pair + 2; ++n) {
        S* column = target(first_column + Sums::column(n)) + first_row;
#pragma unroll
        for (int m = 0; m < 4; ++m) {
          if (is_stored(m, n)) column[Sums::row(m)] = old[n - pair][m] - sums(m, n);
        }
      }
    }
  }

 private:
  using Slice = TileSlice<S>;
  using Sums = std::conditional_t<has_tensor_cores<RealOf<S>>, FragmentSums<S>, PlainSums<S>>;
  static constexpr int stages = is_complex<S> ? 4 : 3;

  struct Ring {
    Slice slices[stages];
  };
  __device__ static Slice* ring() { return team_memory<Ring>().slices; }

  /// What lies beyond the matrix becomes zero.
  template <int Width>
  __device__ __forceinline__ void fetch_part(S (&target)[Slice::depth][Width + Slice::padding],
                                             const TileOperand<S>& operand, LocalIndex first, LocalIndex end,
                                             int slice) const {
    constexpr int chunks = Width / scalars_in_chunk<S>;
    const int i = static_cast<int>(threadIdx.x % chunks) * scalars_in_chunk<S>;
    const int bytes =
        std::max(0, std::min(end - first - i, int{scalars_in_chunk<S>})) * static_cast<int>(sizeof(S));
#pragma unroll
    for (int round = 0; round < Slice::depth * chunks / gpu_team_size; ++round) {
      const int k = round * (gpu_team_size / chunks) + static_cast<int>(threadIdx.x / chunks);
      const int column = slice * Slice::depth + k;
      const bool exists = column < product_.depth && bytes > 0;
      start_copy(&target[k][i], exists ? operand.column(column, product_.stride) + first + i : operand.values,
                 exists ? bytes : 0);
    }
  }

  __device__ __forceinline__ void fetch(int slice, int stage) const {
    if (slice * Slice::depth < product_.depth) {
      fetch_part<front_tile_rows<S>>(ring()[stage].a, product_.a, product_.tile_row, product_.end_of_rows,
                                     slice);
      fetch_part<front_tile_columns>(ring()[stage].b, product_.b, product_.tile_column,
                                     product_.end_of_columns, slice);
    }
    close_copies();
  }

  const TileProduct<S>& product_;
};

}  // namespace gpu
#endif

/// `source(j)` and `target(j)` give column j of C and of the result, and may be the same.
template <class S, class Source, class Target>
RV_KERNEL void subtract_tile_product(const TileProduct<S>& product, Source source, Target target) {
#ifdef RV_ON_GPU
  gpu::TileMultiplier<S>(product).run(source, target);
#else
  const LocalIndex end = std::min(product.tile_row + front_tile_rows<S>, product.end_of_rows);
  for (LocalIndex j = product.tile_column; j < product.tile_column + front_tile_columns; ++j) {
    if (!product.has_column(j)) continue;
    const LocalIndex first = std::max(j, product.tile_row);
    S sums[front_tile_rows<S>] = {};
    for (int k = 0; k < product.depth; ++k) {
      const S* column = product.a.column(k, product.stride);
      const S factor = product.b.column(k, product.stride)[j];
      for (LocalIndex i = first; i < end; ++i)
        sums[i - first] += column[i] * (product.conjugates_b ? conj(factor) : factor);
    }
    for (LocalIndex i = first; i < end; ++i) target(j)[i] = source(j)[i] - sums[i - first];
  }
#endif
}

}  // namespace resolvent::detail
