#pragma once

// One team's tile of C − A Bᵀ, on the tensor cores where a GPU has them for double precision.

#include "factor/direct/fronts/device_front.hpp"
#include "factor/direct/fronts/sharing.hpp"

#ifdef RV_GPU_COMPILER
#include "backend/gpu/tensor_cores.cuh"
#endif

namespace resolvent::detail {

/// Only entries on and below the diagonal are computed. A and B are indexed as the rows and the columns of C
/// are, and the tile starts on whole chunks.
template <class S>
struct TileProduct {
  const S* a;
  const S* b;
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

/// Groups of 32 threads take 32 rows each, in fragments of 16 × 8 entries. A thread has two columns of rows
/// r and r + 8 of each. Slices of A and B pass through a ring in shared memory.
template <class S>
class TileMultiplier {
 public:
  __device__ explicit TileMultiplier(const TileProduct<S>& product) : product_(product) {}

  template <class Source, class Target>
  __device__ __forceinline__ void run(Source source, Target target) {
    const int slices = (product_.depth + slice_depth - 1) / slice_depth;
    const LocalIndex first_row = product_.tile_row + group_row();
    const LocalIndex first_column = product_.tile_column + group_column();
    const bool has_work = first_row < product_.end_of_rows && first_column < product_.end_of_columns &&
                          first_column < first_row + 32;
#pragma unroll
    for (int slice = 0; slice < stages - 1; ++slice) fetch(slice, slice);
    for (int slice = 0, stage = 0; slice < slices; ++slice, stage = stage + 1 == stages ? 0 : stage + 1) {
      await_copies<stages - 2>();
      __syncthreads();
      fetch(slice + stages - 1, stage == 0 ? stages - 1 : stage - 1);
      if (has_work) multiply(memory().stage[stage]);
    }
    if (!has_work) return;
#pragma unroll
    for (int n = 0; n < fragment_columns; ++n) {
      const LocalIndex j = first_column + 8 * n + 2 * in_quad();
      const auto is_stored = [&](int m, int side) {
        const LocalIndex i = first_row + quad() + 8 * m;
        return product_.has_column(j + side) && i >= j + side && i < product_.end_of_rows;
      };
      S old[2][4];
#pragma unroll
      for (int side = 0; side < 2; ++side) {
        const S* column = source(j + side) + first_row + quad();
#pragma unroll
        for (int m = 0; m < 4; ++m) old[side][m] = is_stored(m, side) ? load_streaming(column + 8 * m) : S{};
      }
#pragma unroll
      for (int side = 0; side < 2; ++side) {
        S* column = target(j + side) + first_row + quad();
#pragma unroll
        for (int m = 0; m < 4; ++m) {
          if (is_stored(m, side)) column[8 * m] = old[side][m] - sum(m / 2, n, 2 * (m % 2) + side);
        }
      }
    }
  }

 private:
  static constexpr int rows = front_tile_rows<S>;
  static constexpr int columns = front_tile_columns;
  static constexpr int parts = is_complex<S> ? 2 : 1;
  static constexpr int fragment_columns = 4 / parts;
  static constexpr int slice_depth = 8 / parts;
  static constexpr int stages = is_complex<S> ? 4 : 3;
  static constexpr int padding = 32 / sizeof(S);  // It puts a fragment's entries in different banks.

  struct Slice {
    S a[slice_depth][rows + padding];
    S b[slice_depth][columns + padding];
  };
  struct Memory {
    Slice stage[stages];
  };

  __device__ static Memory& memory() { return team_memory<Memory>(); }
  __device__ static int quad() { return static_cast<int>(threadIdx.x % 32 / 4); }
  __device__ static int in_quad() { return static_cast<int>(threadIdx.x % 4); }
  __device__ static int group_row() { return static_cast<int>(threadIdx.x / 32 % (rows / 32)) * 32; }
  __device__ static int group_column() { return static_cast<int>(threadIdx.x / rows) * 8 * fragment_columns; }

  __device__ S sum(int m, int n, int k) const {
    if constexpr (is_complex<S>) {
      return {sums_[0][m][n][k], sums_[1][m][n][k]};
    } else {
      return sums_[0][m][n][k];
    }
  }

  /// What lies beyond the matrix becomes zero.
  template <int Width>
  __device__ __forceinline__ void fetch_part(S (&target)[slice_depth][Width + padding], const S* matrix,
                                             LocalIndex first, LocalIndex end, int slice) const {
    constexpr int chunks = Width / scalars_in_chunk<S>;
    const int i = static_cast<int>(threadIdx.x % chunks) * scalars_in_chunk<S>;
    const int bytes =
        std::max(0, std::min(end - first - i, int{scalars_in_chunk<S>})) * static_cast<int>(sizeof(S));
#pragma unroll
    for (int round = 0; round < slice_depth * chunks / gpu_team_size; ++round) {
      const int k = round * (gpu_team_size / chunks) + static_cast<int>(threadIdx.x / chunks);
      const int column = slice * slice_depth + k;
      const bool exists = column < product_.depth && bytes > 0;
      start_copy(&target[k][i], exists ? matrix + first + i + column * product_.stride : matrix,
                 exists ? bytes : 0);
    }
  }

  __device__ __forceinline__ void fetch(int slice, int stage) const {
    if (slice * slice_depth < product_.depth) {
      fetch_part<rows>(memory().stage[stage].a, product_.a, product_.tile_row, product_.end_of_rows, slice);
      fetch_part<columns>(memory().stage[stage].b, product_.b, product_.tile_column, product_.end_of_columns,
                          slice);
    }
    close_copies();
  }

  __device__ __forceinline__ void multiply(const Slice& slice) {
#pragma unroll
    for (int first = 0; first < slice_depth; first += 4) {
      const int k = first + in_quad();
      S a[4];
#pragma unroll
      for (int m = 0; m < 4; ++m) a[m] = slice.a[k][group_row() + quad() + 8 * m];
#pragma unroll
      for (int n = 0; n < fragment_columns; ++n) {
        const S b = slice.b[k][group_column() + quad() + 8 * n];
#pragma unroll
        for (int m = 0; m < 2; ++m) {
          const S upper = a[2 * m];
          const S lower = a[2 * m + 1];
          add_fragment_product(sums_[0][m][n], real(upper), real(lower), real(b));
          if constexpr (is_complex<S>) {
            const double imaginary = product_.conjugates_b ? -b.im : b.im;
            add_fragment_product(sums_[1][m][n], upper.im, lower.im, b.re);
            add_fragment_product(sums_[0][m][n], upper.im, lower.im, -imaginary);
            add_fragment_product(sums_[1][m][n], upper.re, lower.re, imaginary);
          }
        }
      }
    }
  }

  const TileProduct<S>& product_;
  double sums_[parts][2][fragment_columns][4] = {};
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
      const S* column = product.a + k * product.stride;
      const S factor = product.b[j + k * product.stride];
      for (LocalIndex i = first; i < end; ++i)
        sums[i - first] += column[i] * (product.conjugates_b ? conj(factor) : factor);
    }
    for (LocalIndex i = first; i < end; ++i) target(j)[i] = source(j)[i] - sums[i - first];
  }
#endif
}

/// Which columns of each front lose the terms L Wᵀ of the window's pivots.
enum class Updated {
  next_block,  ///< Into its trial columns.
  rest,
  border,
};

/// The grid's columns are the sides.
template <class S>
struct UpdateFronts {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int occupancy = 2;
  DeviceFronts<S> all;
  const FrontTile* tiles;
  int window;
  Updated updated;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const FrontTile tile = tiles[team.index()];
    const DeviceFront<S> front = all.shapes[tile.front];
    const FrontState& state = all.states[tile.front];
    const int side = team.column();
    const bool is_block = updated == Updated::next_block;
    const LocalIndex first = updated == Updated::border ? front.summed : state.eliminated;
    const LocalIndex origin = first - first % scalars_in_chunk<S>;
    const LocalIndex first_pending = state.first_pending(window);
    const S* lower = front.summed_column(0, first_pending);
    const S* scaled = all.scaled_column(front, 0);
    const TileProduct<S> product{
        .a = side == 0 ? lower : scaled,
        .b = side == 0 ? scaled : lower,
        .stride = front.stride(),
        .depth = state.eliminated - first_pending,
        .conjugates_b = host::is_hermitian(all.symmetry),
        .tile_row = origin + tile.row * front_tile_rows<S>,
        .tile_column = origin + tile.column * front_tile_columns,
        .end_of_rows = front.size,
        .first_column = first,
        .end_of_columns = is_block ? std::min(first + pivot_block<S>, state.end_of_candidates) : front.size};
    if (product.tile_row >= front.size || std::max(first, product.tile_column) >= product.end_of_columns ||
        (product.depth == 0 && !is_block))
      return;
    const auto source = [&](LocalIndex j) { return front.column(side, j); };
    subtract_tile_product(product, source, [&](LocalIndex j) {
      return is_block ? all.trial_column(front, first, side, j - first) : source(j);
    });
  }
};

}  // namespace resolvent::detail
