#include "eigenpairs/inertia.hpp"

#include <algorithm>

namespace resolvent::detail {

namespace {

struct EigenvalueInterval {
  double low;
  double high;
};

/// Factors at a shift that is nearer than this to an eigenvalue may count it on either side.
double margin_of(const RitzPair& pair) {
  return 4 * pair.error + pair.goal(1e-7, RitzPair::roundings_accepted);
}

/// Where the eigenvalues lie that are more wanted than the edge. Empty if that is no interval.
std::optional<EigenvalueInterval> more_wanted_than(const Ranking& ranking, double edge) {
  const double level = -ranking(edge);
  const bool has_left = ranking.which != Which::above;
  const bool has_right = ranking.which != Which::below;
  if (level <= std::abs(ranking.offset)) return std::nullopt;
  return EigenvalueInterval{ranking.shift - (has_left ? 1 / (level + ranking.offset) : 0),
                            ranking.shift + (has_right ? 1 / (level - ranking.offset) : 0)};
}

/// The widest such interval that ends short of the last pair, and whose ends keep clear of all pairs. So the
/// other copies of the last eigenvalue are not missed.
std::optional<EigenvalueInterval> interval_to_count(const Ranking& ranking, std::span<const RitzPair> pairs) {
  for (auto last = pairs.rbegin(); last != pairs.rend(); ++last) {
    const double distance = last->value - ranking.shift;
    if (std::abs(distance) <= margin_of(*last)) break;
    const auto interval = more_wanted_than(ranking, last->value - std::copysign(margin_of(*last), distance));
    if (!interval) return std::nullopt;
    const auto is_clear = [&](double end) {
      return end == ranking.shift || std::ranges::all_of(pairs, [&](const RitzPair& pair) {
               return std::abs(pair.value - end) > margin_of(pair) / 2;
             });
    };
    if (is_clear(interval->low) && is_clear(interval->high)) return interval;
  }
  return EigenvalueInterval{ranking.shift, ranking.shift};
}

}  // namespace

template <class T>
std::optional<Index> count_missed(const Pencil<T>& pencil, ShiftedFactors<T>& factors, const Ranking& ranking,
                                  std::span<const RitzPair> pairs, const Heartbeat& heartbeat) {
  const std::optional<Index> at_shift = factors.eigenvalues_below();
  const std::optional<EigenvalueInterval> interval = interval_to_count(ranking, pairs);
  if (!at_shift || !interval || pencil.has_constraints()) return std::nullopt;
  if (interval->low == interval->high) return 0;

  const auto count_below = [&](double end) -> std::optional<Index> {
    const bool is_left_of_all = at_shift == 0 && end < factors.shift() && !pencil.is_buckling();
    if (end == factors.shift() || is_left_of_all) return at_shift;
    factors.release();
    ShiftedFactors<T> counting(pencil, end, std::nullopt, heartbeat);
    return counting.factor() ? counting.eigenvalues_below() : std::nullopt;
  };
  const std::optional<Index> low = count_below(interval->low);
  const std::optional<Index> high = low ? count_below(interval->high) : std::nullopt;
  if (!low || !high) return std::nullopt;
  const Index found = std::ranges::count_if(
      pairs, [&](const RitzPair& pair) { return pair.value > interval->low && pair.value < interval->high; });
  return *high - *low >= found ? std::optional(*high - *low - found) : std::nullopt;
}

#define RV_INSTANTIATE(T)                                                                          \
  template std::optional<Index> count_missed(const Pencil<T>&, ShiftedFactors<T>&, const Ranking&, \
                                             std::span<const RitzPair>, const Heartbeat&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
