#pragma once

// The threads that hold one system in their registers: Parts sets of Lanes lanes. With one part a warp may
// hold several groups, which must then take the same branches. With more, the group is a whole team.
// On the host the threads take turns. Code outside `each` is the same for all the lanes of a part.

#include "batch/arithmetic.hpp"

#ifdef RV_GPU_COMPILER
#include "backend/gpu/team.cuh"
#endif

namespace resolvent::detail::batch {

#ifdef RV_ON_GPU
/// Gives each lane the sum over the lanes that differ from it only in the bits from `low` to below `high`.
template <class Sum>
RV_KERNEL Sum sum_across(Sum own, int low, int high) {
  for (int bit = high / 2; bit >= low; bit /= 2) {
    const int other = gpu::Warp::lane() ^ bit;
    own += gpu::shuffle_words(own, [=](unsigned word) { return gpu::word_of_lane(word, other); });
  }
  return own;
}
#endif

/// `Own` is what each thread keeps.
template <class Own, int Lanes>
struct Part {
  Own* owns;
  int index;

  /// `f(own, lane)`
  template <class F>
  RV_KERNEL void each(F f) const {
#ifdef RV_ON_GPU
    f(*owns, static_cast<int>(threadIdx.x % Lanes));
#else
    for (int lane = 0; lane < Lanes; ++lane) f(owns[lane], lane);
#endif
  }

  /// Of `f(own, lane, sum)` over the lanes.
  template <class Sum, class F>
  RV_KERNEL Sum total(F f, Sum sum = {}) const {
    each([&](Own& own, int lane) { f(own, lane, sum); });
#ifdef RV_ON_GPU
    if constexpr (Lanes == warp_size && std::is_same_v<Sum, Largest>) {
      return {gpu::max_of_lanes(sum.key)};
    } else {
      return sum_across(sum, 1, Lanes);
    }
#else
    return sum;
#endif
  }

  RV_KERNEL static void sync() {
#ifdef RV_ON_GPU
    gpu::sync_lanes();
#endif
  }
};

template <class Own, int Lanes, int Parts>
class Group {
 public:
  RV_KERNEL Group() {
#ifdef RV_ON_GPU
    if constexpr (Parts > 1) part_ = Lanes == warp_size ? gpu::Warp::index_in_team() : threadIdx.x / Lanes;
#endif
  }

  /// `f(index)` for each of the team's groups.
  template <int Groups, class F>
  RV_KERNEL static void in_team(F f) {
#ifdef RV_ON_GPU
    f(Groups == 1 ? 0 : static_cast<int>(threadIdx.x / Lanes));
#else
    for (int index = 0; index < Groups; ++index) f(index);
#endif
  }

  template <class F>
  RV_KERNEL void each_part(F f) {
#ifdef RV_ON_GPU
    f(Part<Own, Lanes>{owns_, part_});
#else
    for (part_ = 0; part_ < Parts; ++part_) f(Part<Own, Lanes>{owns_ + part_ * Lanes, part_});
#endif
  }

  /// `f(own, lane, part)`
  template <class F>
  RV_KERNEL void each(F f) {
    each_part([&](const Part<Own, Lanes>& part) {
      part.each([&](Own& own, int lane) { f(own, lane, part.index); });
    });
  }

  RV_KERNEL static void sync() {
#ifdef RV_ON_GPU
    Parts > 1 ? __syncthreads() : gpu::sync_lanes();
#endif
  }

 private:
#ifdef RV_ON_GPU
  Own owns_[1];
#else
  Own owns_[Lanes * Parts];
#endif
  int part_ = 0;
};

}  // namespace resolvent::detail::batch
