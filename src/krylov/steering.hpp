#pragma once

// The norm in which a method measures its residual where the rows of the matrix differ widely in size.

#include <optional>

#include "operator/row_weights.hpp"

namespace resolvent::detail {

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

/// How a method is made to see the equilibrated residual. With no weights it sees the plain one.
struct Steering {
  std::optional<RowWeights> weights{};
  NormShares* shares = nullptr;  ///< On the device, if the method weighs its norm. Else it runs on W A.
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
