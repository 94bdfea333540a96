#pragma once

// The norm in which a method measures its residual where the rows of the matrix differ widely in size.

#include "vector/operator.hpp"

namespace resolvent::detail {

/// 2^exponent, held within the normal doubles.
RV_KERNEL double power_of_two(int exponent) {
  const auto bits = static_cast<std::uint64_t>(std::min(std::max(exponent, -1022), 1023) + 1023) << 52;
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/// The diagonal matrix W that equilibrates the rows. Its entries are powers of two, so it adds no rounding.
struct RowWeights {
  const std::int16_t* exponents = nullptr;  ///< Of the rows' norms. With none, W is the identity.
  int offset = 0;                           ///< All weights are multiplied by 2^offset.

  RV_KERNEL double operator()(Index row) const {
    return exponents != nullptr ? power_of_two(offset - exponents[row]) : 1;
  }
  friend bool operator==(const RowWeights&, const RowWeights&) = default;
};

/// A column's residual counts as √(‖plain r‖² + ‖weighted W r‖²), so that one goal serves both tests.
struct NormShares {
  double plain = 1;
  double weighted = 0;
};

struct SteeringNorm {
  RowWeights weights;
  const NormShares* shares = nullptr;  ///< One for each column, on the device. With none, the norm is ‖r‖.

  template <class V>
  RV_KERNEL double squared_term(const NormShares& own, Index row, V entry) const {
    return abs_squared(own.plain * widen(entry)) + abs_squared(own.weighted * weights(row) * widen(entry));
  }
};

struct StoreShares {
  NormShares shares;

  RV_KERNEL NormShares operator()(Index /*i*/) const { return shares; }
};

/// Replaces rᴴr in each team's partial sums with the square of the steering norm. It is a kernel of its own
/// so that a system with even rows pays nothing for it.
template <class V>
struct WeighResidual {
  SteeringNorm norm;
  Index rows;
  Columns<const V> r;
  const V* divisors;  ///< If they are not null, `r` holds the residual over them.
  StopFlags stopped;
  Dots<V>* partials;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    const NormShares shares = norm.shares[column];
    if (stopped[column] || (shares.plain == 1 && shares.weighted == 0)) return;
    const double square = team.template reduce_read_only<double>(rows, [&](Index row, double& sum) {
      const Wide<V> entry = widen(r[column][row]);
      sum += norm.squared_term(shares, row, divisors != nullptr ? widen(divisors[row]) * entry : entry);
    });
    if (team.leads()) partials[column * team.count() + team.index()].square = square;
  }
};

}  // namespace resolvent::detail
