#pragma once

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

/// y = factor W x, or factor W⁻¹ x, for each column that has not stopped. y may be x.
template <class V>
struct WeighRowsOf {
  Index rows;
  RowWeights weights;
  bool divides;
  double factor;
  Columns<const V> x;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(rows, y[column], [&](Index i) {
      return static_cast<V>(widen(x[column][i]) * (divides ? 1 / weights(i) : weights(i)) * factor);
    });
  }
};

template <class V>
void weigh_rows(Backend& backend, const WeighRowsOf<V>& kernel);

}  // namespace resolvent::detail
