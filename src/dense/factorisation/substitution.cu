#include "backend/gpu/launch.cuh"
#include "core/in_turn.hpp"
#include "dense/factorisation/substitution.hpp"

namespace resolvent::detail {

namespace {

template <class V>
class BlockRow {
 public:
  __device__ explicit BlockRow(const Substitution<V>& system) : system_(system) {}

  __device__ __forceinline__ void solve() {
    alignas(Shared) __shared__ char memory[sizeof(Shared)];
    Shared& shared = *reinterpret_cast<Shared*>(memory);
    if (thread() == 0) shared.first = static_cast<Index>(atomicAdd(system_.tickets, 1)) * block;
    __syncthreads();
    first_ = shared.first;

    // Neighbouring threads read neighbouring entries, whichever way the matrix lies.
    const bool rows_are_contiguous = system_.col_step == 1 || system_.col_step == -1;
    row_ = rows_are_contiguous ? thread() / shares : thread() % block;
    share_ = rows_are_contiguous ? thread() % shares : thread() / block;
    // Rows past the end repeat the last one, and are thrown away.
    const Index row = min(first_ + row_, system_.n - 1);
    entries_ = system_.matrix + row * system_.row_step + share_ * system_.col_step;

    const V b = share_ == 0 ? conjugated(system_.x[row * system_.x_step]) : V{};
    load_diagonal_block(shared);
    shared.remainders[share_][row_] = subtract_tiles(b, shared);
    __syncthreads();
    if (thread() < warp_size) block == warp_size ? substitute(shared) : substitute_by_halves(shared);
  }

 private:
  using Slot = typename Substitution<V>::Slot;
  static constexpr int block = Substitution<V>::block;
  static constexpr int words = Substitution<V>::slots_per_unknown;
  static constexpr int shares = gpu_team_size / block;  // The threads of one row take its columns in turn.
  static constexpr int per_thread = block / shares;
  static constexpr Slot arrived = Slot{1} << 32;
  static constexpr unsigned back_off_nanoseconds = 200;

  struct Shared {
    V triangle[block * (block + 1) / 2];  // Packed by rows, with the reciprocals of the diagonal.
    V unknowns[2][block];                 // Tiles use the two in turn, and so need only one barrier each.
    V remainders[shares][block];
    Index first;

    __device__ V* row(int i) { return triangle + i * (i + 1) / 2; }
  };

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  /// conj(T) x = b is solved as T conj(x) = conj(b).
  __device__ V conjugated(V value) const { return system_.conjugate ? conj(value) : value; }

  __device__ Slot* slot(Index i, int word) const { return &system_.slots[i + word * system_.n]; }

  __device__ V entry(Index first_col, int k) const {
    return load_streaming(entries_ + (first_col + k * shares) * system_.col_step);
  }

  __device__ __forceinline__ void load_diagonal_block(Shared& shared) const {
    const int stored = first_ + row_ >= system_.n ? 0 : system_.unit_diagonal ? row_ : row_ + 1;
    V* row = shared.row(row_);
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      const int col = share_ + k * shares;
      if (col <= row_) row[col] = col < stored ? entry(first_, k) : V{1};
    }
    if (row_ % shares == share_) row[row_] = V{1} / row[row_];
  }

  __device__ __forceinline__ V subtract_tiles(V remainder, Shared& shared) const {
    for (Index col = 0; col < first_; col += block) {
      V tile[per_thread];
#pragma unroll
      for (int k = 0; k < per_thread; ++k) tile[k] = entry(col, k);
      V* unknowns = shared.unknowns[col / block % 2];
      if (thread() < block) {
        if (first_ - col > 2 * block) sleep_until_posted(col + block - 1);
        unknowns[thread()] = await(col + thread());
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < per_thread; ++k) remainder -= tile[k] * unknowns[share_ + k * shares];
    }
    return remainder;
  }

  /// One warp, whose lanes each have a row of the block.
  __device__ __forceinline__ void substitute(Shared& shared) const {
    const int lane = thread();
    V remainder{};
#pragma unroll
    for (const auto& remainders : shared.remainders) remainder += remainders[lane];
    post(first_ + lane, eliminate(remainder, shared.row(lane), [](int, V) {}));
  }

  /// One warp, whose lanes each have a row in the block's top half and one in its bottom half.
  __device__ __forceinline__ void substitute_by_halves(Shared& shared) const {
    const int lane = thread();
    V top{};
    V bottom{};
#pragma unroll
    for (const auto& remainders : shared.remainders) {
      top += remainders[lane];
      bottom += remainders[warp_size + lane];
    }
    const V* bottom_row = shared.row(warp_size + lane);
    post(first_ + lane,
         eliminate(top, shared.row(lane), [&](int col, V unknown) { bottom -= bottom_row[col] * unknown; }));
    post(first_ + warp_size + lane, eliminate(bottom, bottom_row + warp_size, [](int, V) {}));
  }

  /// Solves a triangle of one row a lane, and returns the lane's unknown. All lanes see each `found(col, x)`.
  template <class Found>
  __device__ __forceinline__ static V eliminate(V remainder, const V* row, Found found) {
    const int lane = thread();
    const V reciprocal = row[lane];
#pragma unroll
    for (int col = 0; col < warp_size; ++col) {
      const V entry = row[col];  // Loaded by every lane, so that it is not in the chain of dependent steps.
      const V unknown = gpu::Warp::broadcast<V>({remainder * reciprocal}, col);
      if (col < lane) remainder -= entry * unknown;
      found(col, unknown);
    }
    return remainder * reciprocal;
  }

  __device__ __forceinline__ void post(Index i, V unknown) const {
    if (i >= system_.n) return;
    unsigned bits[words];
    memcpy(bits, &unknown, sizeof unknown);
#pragma unroll
    for (int word = 0; word < words; ++word) publish(slot(i, word), arrived | bits[word]);
    system_.x[i * system_.x_step] = conjugated(unknown);
  }

  /// Hundreds of teams wait for the same few cache lines. Those whose turn is far off watch a single slot,
  /// and so leave the lines to the team that is next.
  __device__ __forceinline__ void sleep_until_posted(Index i) const {
    while ((load_published(slot(i, 0)) & arrived) == 0) gpu::sleep_for<back_off_nanoseconds>();
  }

  /// The wait ends, since the unknown belongs to an earlier ticket, whose team posts even a NaN.
  __device__ __forceinline__ V await(Index i) const {
    unsigned bits[words];
    for (Slot all = 0; all == 0;) {
      all = arrived;
#pragma unroll
      for (int word = 0; word < words; ++word) {
        const Slot posted = load_published(slot(i, word));
        bits[word] = static_cast<unsigned>(posted);
        all &= posted;
      }
    }
    V unknown;
    memcpy(&unknown, bits, sizeof unknown);
    return unknown;
  }

  const Substitution<V>& system_;
  Index first_ = 0;
  int row_ = 0;
  int share_ = 0;
  const V* entries_ = nullptr;
};

}  // namespace

template <class V>
template <class Team>
RV_KERNEL void Substitution<V>::operator()(Team /*team*/) const {
#ifdef RV_ON_GPU
  BlockRow<V>(*this).solve();
#endif
}

#define RV_INSTANTIATE(V) RV_GPU_KERNEL(Substitution<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
