#include "sparse/product/row_plan.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

namespace {

/// A model of a product's time on an accelerator, in rounds: a warp takes one to load and add so many
/// entries.
class Rounds {
 public:
  Rounds(const Backend& backend, const Pattern& pattern, const RowLengths& lengths)
      : warps_at_once_(backend.max_teams() / 2.0 * gpu_team_size / warp_size),
        pattern_(pattern),
        lengths_(lengths) {}

  /// If a warp for each row takes no longer than the entries need anyway, or than a launch for the pieces.
  bool favour_whole_rows() const {
    constexpr double launch = 6;
    constexpr Index most_for_a_lane = 1 << 16;  // Of LaneEntries. Once packed, a row has one lane.
    if (lengths_.longest_row.value > most_for_a_lane) return false;
    return std::max(shared(pattern_.rows), of(lengths_.longest_row.value)) <=
           std::max(launch, shared(of(pattern_.entries)));
  }

  /// Doubles until a warp takes one round, or less than the device does for all the entries or all the warps.
  int lanes_per_row() const {
    const double mean = of(lengths_.load) / static_cast<double>(pattern_.slices());
    const double heaviest = of(lengths_.heaviest_load.value);
    const double slowest =
        heaviest > 2 * mean + 1 ? heaviest : mean;  // Less is not worth the loss of packing.
    const double least = std::max(1.0, 2 * shared(of(lengths_.load)));
    int lanes = 1;
    while (lanes < warp_size && slowest / lanes > std::max(least, shared(pattern_.slices() * 2 * lanes)))
      lanes *= 2;
    return lanes;
  }

 private:
  static double of(Index entries) { return static_cast<double>(entries) / (8 * warp_size); }
  double shared(auto rounds) const { return static_cast<double>(rounds) / warps_at_once_; }

  double warps_at_once_;
  Pattern pattern_;
  RowLengths lengths_;
};

}  // namespace

RowPlan::RowPlan(Backend& backend, const Pattern& pattern) {
  const Buffer<Index> piece_counts(backend, pattern.slices() + 1);
  const RowLengths lengths = reduce(backend, pattern.slices(), MeasureSlices{pattern, piece_counts.data()});
  filled_rows = lengths.filled_rows;
  longest_row = lengths.longest_row.value;
  if (backend.is_accelerator() && pattern.rows > 0) {
    const Rounds rounds(backend, pattern, lengths);
    if (lengths.pieces > 0 && rounds.favour_whole_rows()) {
      lanes_per_row = warp_size;
      return;
    }
    lanes_per_row = rounds.lanes_per_row();
  }
  suits_slices =
      lanes_per_row == 1 && 2 * lengths.short_entries > std::max(lengths.lane_steps, pattern.entries);

  if (lengths.pieces == 0) return;
  pieces = Buffer<Piece>(backend, lengths.pieces);
  exclusive_scan(backend, piece_counts.data(), pattern.slices());
  for_each(backend, pattern.slices(), ListPieces{pattern, piece_counts.data(), pieces.data()});
}

}  // namespace resolvent::detail
