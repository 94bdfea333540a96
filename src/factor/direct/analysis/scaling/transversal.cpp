#include "factor/direct/analysis/scaling/transversal.hpp"

#include "sparse/for_each_row.hpp"

namespace resolvent::detail::analysis {

template <class S>
bool has_large_transversal(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts, int* work) {
  constexpr int most_rounds = 100;
  static_assert(most_rounds < PlaceBids<S>::highest_price);
  const Timed timed(backend, "scaling auction");
  const Index n = matrix.graph.rows;
  const Auction auction{work, work + n, work + 2 * n, work + 3 * n};
  Index bidding = sum_of_items(backend, n, OpenAuction{shifts, auction});
  for (int round = 0; round < most_rounds && bidding > 0; ++round) {
    for_each_row(backend, matrix.graph, PlaceBids<S>{matrix, shifts, auction});
    bidding -= sum_of_items(backend, n, AwardBids{auction});
  }
  return bidding == 0;
}

#define RV_INSTANTIATE(S) \
  template bool has_large_transversal(Backend&, const GraphValues<S>&, const Shifts&, int*);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
