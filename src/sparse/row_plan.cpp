#include "sparse/row_plan.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

namespace {

/// Spreads each row over more lanes until there are enough warps, or a warp's entries are one round of loads.
int choose_lanes_per_row(const Backend& backend, Index rows, Index short_entries) {
  if (!backend.is_accelerator()) return 1;
  constexpr Index entries_in_a_round = 8 * warp_size;
  const Index enough_lanes = Index{backend.max_teams()} * gpu_team_size / 4;
  int lanes = 1;
  while (lanes < warp_size && rows * lanes < enough_lanes &&
         short_entries * warp_size > entries_in_a_round * rows * lanes) {
    lanes *= 2;
  }
  return lanes;
}

}  // namespace

RowPlan::RowPlan(Backend& backend, const Pattern& pattern) {
  const Buffer<Index> piece_counts(backend, pattern.slices() + 1);
  const auto totals = reduce(backend, pattern.slices(), MeasureSlices{pattern, piece_counts.data()});
  const Index short_entries = totals[MeasureSlices::short_entries];
  filled_rows = totals[MeasureSlices::filled_rows];
  lanes_per_row = choose_lanes_per_row(backend, pattern.rows, short_entries);
  suits_slices =
      lanes_per_row == 1 && 2 * short_entries > std::max(totals[MeasureSlices::lane_steps], pattern.entries);

  if (totals[MeasureSlices::pieces] == 0) return;
  pieces = Buffer<Piece>(backend, totals[MeasureSlices::pieces]);
  exclusive_scan(backend, piece_counts.data(), pattern.slices());
  for_each(backend, pattern.slices(), ListPieces{pattern, piece_counts.data(), pieces.data()});
}

}  // namespace resolvent::detail
