#include "multigrid/multigrid.hpp"

#include <fmt/core.h>

#include "core/internals.hpp"
#include "precondition/block_jacobi.hpp"

namespace resolvent::detail {

template <class V>
Reuse Multigrid<V>::intended_reuse() const {
  return cycle_ ? options_.multigrid.reuse.value_or(Reuse::refresh) : Reuse::rebuild;
}

/// Only the joined pattern is kept. The cycle has its own copy of the values.
template <class V>
template <class Use>
auto Multigrid<V>::with_whole_rows(const SplitCsr<V>& matrix, Use use) const {
  if (!joined_) return use(matrix.local, no_ghosts_);
  return use({joined_->pattern, joined_->values(matrix.local, matrix.off_rank).data()}, joined_->plan);
}

template <class V>
void Multigrid<V>::set_blocks(const SplitCsr<V>& matrix) {
  last_done_ = intended_reuse();
  if (last_done_ == Reuse::keep) return;
  Backend& backend = backend_of(context_);
  const Index before = backend.counters().bytes_in_use;
  // A cycle that an exception leaves half refreshed must not be used again.
  auto cycle = std::move(cycle_);
  if (last_done_ == Reuse::refresh) {
    const Timed timed(backend, "gamg refresh");
    const auto refresh = [&](const Csr<V>& rows, const HaloPlan& /*plan*/) { return cycle->refresh(rows); };
    if (with_whole_rows(matrix, refresh)) cycle_ = std::move(cycle);
    bytes_ += backend.counters().bytes_in_use - before;
  }
  cycle.reset();
  if (!cycle_) rebuild(matrix);
}

template <class V>
void Multigrid<V>::rebuild(const SplitCsr<V>& matrix) {
  Backend& backend = backend_of(context_);
  const Timed timed(backend, "gamg build");
  last_done_ = Reuse::rebuild;
  is_reserved_ = false;
  MultigridOptions options = options_.multigrid;
  // From the left, the cycle would be given A v, which can have any size.
  if (options_.side == Side::left) options.precision = options.precision.value_or(Precision::full);
  const auto given_block = options_.block_size ? options_.block_size : hints_.block_size();
  const Unknowns<V> unknowns{block_size_for(backend, ranks_of(context_), matrix.local, given_block),
                             hints_.near_null_space()};
  const Communicator& ranks = ranks_of(context_);
  const auto off_rank = static_cast<double>(ranks.total(matrix.off_rank.entries));
  off_rank_share_ =
      off_rank / std::max(off_rank + static_cast<double>(ranks.total(matrix.local.entries)), 1.0);
  joined_.reset();
  const Index before = backend.counters().bytes_in_use;
  if (matrix.plan != nullptr) joined_.emplace(matrix, unknowns.block);
  cycle_ = with_whole_rows(matrix, [&](const Csr<V>& rows, const HaloPlan& plan) {
    return make_scaled_cycle(rows, plan, unknowns, options);
  });
  bytes_ = backend.counters().bytes_in_use - before;
}

template <class V>
void Multigrid<V>::reserve(int columns) {
  const Counters& counters = backend_of(context_).counters();
  const Index before = counters.bytes_in_use;
  cycle_->reserve(columns);
  bytes_ += counters.bytes_in_use - before;
  is_reserved_ = true;
}

template <class V>
std::string Multigrid<V>::remark() const {
  constexpr double share_that_hurts = 0.25;
  if (off_rank_share_ < share_that_hurts) return {};
  return fmt::format(
      "{:.0f}% of the entries couple different ranks, which costs multigrid time and memory; number the "
      "unknowns "
      "so that each rank's lie together",
      100 * off_rank_share_);
}

template <class V>
std::string Multigrid<V>::describe() const {
  return fmt::format("{}memory {:.1f} MB; {} for the latest values\n", cycle_->describe(),
                     static_cast<double>(bytes_) / 1e6,
                     last_done_ == Reuse::keep      ? "kept"
                     : last_done_ == Reuse::refresh ? "refreshed"
                                                    : "built");
}

#define RV_INSTANTIATE(V) template class Multigrid<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
