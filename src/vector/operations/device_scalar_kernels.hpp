#pragma once

// The kernels that leave a reduction's result on the device, and those that read their coefficients there.

#include "core/kernels.hpp"
#include "vector/kernels.hpp"
#include "vector/measure_kernels.hpp"
#include "vector/update_kernels.hpp"

namespace resolvent::detail::device_scalars {

/// A reduction's partial sums, as `width` doubles for each team.
struct TeamSums {
  const double* data;
  int teams;
  int width;
};

/// What a run of doubles in a sum stands for. Its value is their number.
enum class Quantity { real = 1, complex = 2, root_of_squares = 3 };

/// One team for each result adds up its run of doubles. The runs lie side by side.
template <class V>
struct StoreTotals {
  static constexpr int longest_run = 3;
  static constexpr int occupancy = 2;
  TeamSums sums;
  Quantity quantity;
  V* results;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    using Run = Sums<double, longest_run>;
    const int length = static_cast<int>(quantity);
    const double* first = sums.data + team.column() * length;
    const Run total = team.template reduce<Run>(sums.teams, [&](Index partial, Run& sum) {
      RV_UNROLL
      for (int k = 0; k < longest_run; ++k) sum[k] += k < length ? first[partial * sums.width + k] : 0.0;
    });
    if (!team.leads()) return;
    const bool is_root = quantity == Quantity::root_of_squares;
    V result = static_cast<RealOf<V>>(is_root ? SumOfSquares{total[0], total[1], total[2]}.root() : total[0]);
    if constexpr (is_complex<V>) result.im = is_root ? 0 : static_cast<RealOf<V>>(total[1]);
    results[team.column()] = result;
  }
};

template <class V>
struct StoreGreatest {
  Partials<measures::Greatest<RealOf<V>>> partials;
  V* result;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const auto greatest = partials.total(team);
    if (team.leads()) *result = greatest.value;
  }
};

/// factor × numerator / denominator × entries[i], where a null numerator or denominator counts as 1.
template <class V>
struct Term {
  V factor{};
  const V* numerator = nullptr;
  const V* denominator = nullptr;
  const V* entries = nullptr;

  /// In double precision, since the product may be out of V's range where the quotient is not.
  RV_KERNEL V coefficient() const {
    Wide<V> value = widen(factor);
    if (numerator != nullptr) value = value * widen(*numerator);
    if (denominator != nullptr) value = value / widen(*denominator);
    return static_cast<V>(value);
  }
};

/// out = x + y. Each thread finds the coefficients once, and reads no vector whose coefficient is zero.
template <class V>
struct Axpby {
  static constexpr int occupancy = 4;
  Index n;
  V* out;
  Term<V> x;
  Term<V> y;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const V alpha = x.coefficient();
    const V beta = y.coefficient();
    const bool has_x = !(alpha == V{0});
    const bool has_y = !(beta == V{0});
    if (has_x && has_y) {
      team.generate(n, out, updates::Combination<V, 2>{{alpha, beta}, {x.entries, y.entries}, 2});
    } else if (has_x || has_y) {
      team.generate(n, out, Scaled<V>{has_x ? alpha : beta, has_x ? x.entries : y.entries});
    } else {
      team.for_each(n, [&](Index i) { out[i] = V{0}; });
    }
  }
};

/// out += factor Σ alphas[k] xs[k], over the first `count` vectors but those whose coefficient is zero.
/// The spare places of the last group are loaded all the same, and must repeat a vector.
template <class V>
struct MultiAxpy {
  static constexpr int widest = 16;
  static constexpr int group = 4;
  static constexpr int occupancy = 4;
  V* out;
  V factor;
  const V* alphas;
  int count;
  const V* xs[widest];  // NOLINT(*-c-arrays): std::array's members are not GPU code.

  RV_KERNEL void operator()(Index i) const {
    V sum{};
    // With constant indices the pointers need no stack, and with no branch a group's loads overlap.
    RV_UNROLL
    for (int first = 0; first < widest; first += group) {
      if (first >= count) break;
      RV_UNROLL
      for (int k = first; k < first + group; ++k) {
        const V alpha = alphas[k < count ? k : first];
        const V longer = sum + alpha * xs[k][i];
        sum = k >= count || alpha == V{0} ? sum : longer;
      }
    }
    out[i] += factor * sum;
  }
};

}  // namespace resolvent::detail::device_scalars
