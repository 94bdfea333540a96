#pragma once

#include "eigenpairs/inverses.hpp"

namespace resolvent::detail {

/// The Sturm sequence check (Grimes, Lewis and Simon, SIAM J. Matrix Anal. Appl. 15, 1994): how many
/// eigenvalues are clearly more wanted than the last of these converged pairs, and are not among them. It
/// factors A − τB at each end of that interval, and first releases the given factors. Empty if no count can
/// be trusted.
template <class T>
std::optional<Index> count_missed(const Pencil<T>& pencil, ShiftedFactors<T>& factors, const Ranking& ranking,
                                  std::span<const RitzPair> pairs, const Heartbeat& heartbeat);

}  // namespace resolvent::detail
