#include "factor/direct/analysis/scaling/pairing.hpp"

namespace resolvent::detail::analysis {

template <class S>
PairingCounts pair_weak_unknowns(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts,
                                 const Pairing& pairing, int* work) {
  constexpr int most_rounds = 16;
  const Timed timed(backend, "scaling pairs");
  const Index n = matrix.graph.rows;
  int* ranks = work;
  LocalIndex* choices = work + n;
  PairingCounts counts{.unpaired = sum_of_items(backend, n, MarkWeak{shifts, pairing})};
  for (int round = 0; round < most_rounds && counts.unpaired > 1; ++round) {
    fold_rows(backend, matrix.graph, PivotRank<S>{matrix, shifts, pairing.is_weak, nullptr}, ranks);
    fold_rows(backend, matrix.graph, PivotRank<S>{matrix, shifts, pairing.is_weak, ranks}, choices);
    const Index paired = sum_of_items(backend, n, PairChoices{choices, pairing});
    if (paired == 0) break;
    counts = {counts.paired + paired, counts.unpaired - paired};
  }
  return counts;
}

#define RV_INSTANTIATE(S)                                                                                   \
  template PairingCounts pair_weak_unknowns(Backend&, const GraphValues<S>&, const Shifts&, const Pairing&, \
                                            int*);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
