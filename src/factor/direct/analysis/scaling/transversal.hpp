#pragma once

// Scales are fit for pivoting if each row and each column has a large entry of its own. Where several
// constraints share their only large one, as in a late interior-point step, the rest of them is lost in
// cancellation. So the weak unknowns bid for neighbours, and evict one another, until each has its own
// (Bertsekas's auction). Each path of such choices ends at a strong diagonal entry, and can be split in
// pairs.

#include "factor/direct/analysis/scaling/shifts.hpp"

namespace resolvent::detail::analysis {

/// Whether a short auction finds one. The values are not yet scaled. The work space has four entries for each
/// row. Blocks.
template <class S>
bool has_large_transversal(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts, int* work);

struct Auction {
  static constexpr LocalIndex nobody = -1;
  int* is_bidding;
  int* prices;  ///< How often each neighbour has been won.
  LocalIndex* bidders;
  LocalIndex* owners;
};

struct OpenAuction {
  using Sum = Index;
  Shifts shifts;
  Auction auction;

  RV_KERNEL void operator()(Index i, Sum& bidding) const {
    bidding += auction.is_bidding[i] = shifts.is_weak(i) ? 1 : 0;
    auction.prices[i] = 0;
    auction.bidders[i] = auction.owners[i] = Auction::nobody;
  }
};

/// A rule of for_each_row. An unknown bids for its cheapest neighbour, and among those for the largest entry.
template <class S>
struct PlaceBids {
  using Sum = Highest<std::uint64_t>;
  /// The least exponent of an entry times its mirror image. Cancellation may cost so many bits.
  static constexpr int least_exponent = -14;
  static constexpr int highest_price = 255;
  GraphValues<S> matrix;
  Shifts shifts;
  Auction auction;

  RV_KERNEL bool skips(Index row) const { return auction.is_bidding[row] == 0; }

  /// From the leading bits on: the price, the entry, a tie-break and the column. 0 is no bid.
  RV_KERNEL std::uint64_t load(Index row, Index k) const {
    const LocalIndex column = matrix.graph.columns[k];
    const int exponent = exponent_of(matrix.values[k]) + exponent_of(matrix.mirror_values[k]) +
                         shifts.rows.shifts[row] + shifts.columns.shifts[row] + shifts.rows.shifts[column] +
                         shifts.columns.shifts[column];
    if (exponent < least_exponent) return 0;
    const auto cheapness = static_cast<std::uint64_t>(highest_price - auction.prices[column]);
    const auto size = static_cast<std::uint64_t>(std::min(exponent, 0) - least_exponent);
    const std::uint64_t tie = scrambled(static_cast<std::uint32_t>(k)) >> 16;
    return cheapness << 56 | size << 48 | tie << 32 | static_cast<std::uint32_t>(column);
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, std::uint64_t bid, Sum& best) { best += {bid}; }
  RV_KERNEL void finish(Index row, const Sum& best) const {
    if (best.value != 0)
      atomic_max(auction.bidders + static_cast<std::uint32_t>(best.value), static_cast<int>(row));
  }
};

/// It counts the neighbours that get their first owner.
struct AwardBids {
  using Sum = Index;
  Auction auction;

  RV_KERNEL void operator()(Index i, Sum& settled) const {
    const LocalIndex winner = auction.bidders[i];
    if (winner == Auction::nobody) return;
    if (auction.owners[i] == Auction::nobody) {
      ++settled;
    } else {
      auction.is_bidding[auction.owners[i]] = 1;
    }
    auction.is_bidding[winner] = 0;
    auction.owners[i] = winner;
    auction.bidders[i] = Auction::nobody;
    ++auction.prices[i];
  }
};

}  // namespace resolvent::detail::analysis
