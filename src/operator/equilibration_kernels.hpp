#pragma once

#include "operator/row_weights.hpp"
#include "sparse/csr.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

/// The e for which 2^(e − 1) ≤ size < 2^e.
RV_KERNEL int exponent_above(double size) {
  std::uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return static_cast<int>(bits >> 52 & 0x7FF) - 1022;
}

/// The exponent that a row of this norm is divided by. An empty row, or one that is not finite, is left
/// alone.
RV_KERNEL std::int16_t row_exponent(double norm) {
  return static_cast<std::int16_t>(norm > 0 && is_finite(norm) ? exponent_above(norm) : 0);
}

/// Random in [−1, 1).
RV_KERNEL double centred(const Uniform<double>& uniform, Index i) { return 2 * uniform(i) - 1; }

/// What a row's entries say of it. Sizes are in bits below the row's norm.
struct alignas(4) RowProfile {
  enum Dominance : std::uint8_t { none, weak, strict, twofold };
  static constexpr std::uint8_t vanishing = 255;
  static constexpr std::uint8_t short_constraint = 30;  ///< It has nothing on its diagonal.
  static constexpr std::uint8_t long_constraint = 31;

  bool is_empty : 1;
  bool is_shifted_down : 1;       ///< Its sum and its diagonal entry have opposite signs.
  std::uint8_t diagonal : 5 = 0;  ///< In pairs of bits, or one of the two marks above.
  Dominance dominance = none;
  std::uint8_t weakest_coupling = 0;
  std::uint8_t row_sum = 0;
};

template <class V>
struct ProfileRows {
  static constexpr int entries_per_lane = 8;

  struct Sum {
    double norm = 0;
    Wide<V> total{};
    Wide<V> diagonal{};
    std::uint64_t exponents = 0;  ///< A bit for each pair of exponents that the couplings have, modulo 64.

    RV_KERNEL Sum& operator+=(const Sum& other) {
      norm += other.norm;
      total += other.total;
      diagonal += other.diagonal;
      exponents |= other.exponents;
      return *this;
    }
  };
  struct Loaded {
    V value;
    LocalIndex column;
  };

  Csr<V> matrix;
  std::int16_t* exponents;
  std::int16_t* margins;
  RowProfile* profiles;

  RV_KERNEL static int bin_of(double size) { return exponent_above(size) >> 1 & 63; }

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Loaded load(Index /*row*/, Index k) const { return {matrix.values[k], matrix.columns[k]}; }

  RV_KERNEL static void add(Index row, Index /*k*/, const Loaded& entry, Sum& sum) {
    const Wide<V> value = widen(entry.value);
    const double size = modulus(value);
    sum.norm += size;
    sum.total += value;
    sum.diagonal += entry.column == row ? value : Wide<V>{};
    sum.exponents |= entry.column != row && size > 0 ? std::uint64_t{1} << bin_of(size) : 0;
  }

  RV_KERNEL int size_of_diagonal(Index row, const Sum& sum) const {
    constexpr Index longest_short = 128;
    if (sum.diagonal == Wide<V>{})
      return matrix.length(row) > longest_short ? int{RowProfile::long_constraint}
                                                : int{RowProfile::short_constraint};
    const int pairs = (exponent_above(sum.norm) - exponent_above(modulus(sum.diagonal))) / 2;
    return std::min(pairs, RowProfile::short_constraint - 1);
  }

  RV_KERNEL void finish(Index row, const Sum& sum) const {
    const double margin = 2 * modulus(sum.diagonal) - sum.norm;
    const double rounding = 8 * epsilon<V> * sum.norm;
    const double total = modulus(sum.total);
    RowProfile profile{
        .is_empty = sum.norm == 0,
        .is_shifted_down = total > rounding && real(conj(sum.diagonal) * (sum.total / total)) < 0};
    profile.dominance = 3 * margin >= sum.norm && margin > 0 ? RowProfile::twofold
                        : margin > rounding                  ? RowProfile::strict
                        : margin >= -rounding                ? RowProfile::weak
                                                             : RowProfile::none;

    // FieldCouplings more than 48 bits below the norm are what assembly leaves of a zero.
    const int turn = 63 - bin_of(sum.norm);
    const std::uint64_t from_norm = (sum.exponents << turn | sum.exponents >> (-turn & 63)) >> 40;
    if (from_norm != 0)
      profile.weakest_coupling =
          static_cast<std::uint8_t>(2 * (23 - first_lane(static_cast<LaneMask>(from_norm))));
    profile.row_sum =
        total > rounding
            ? static_cast<std::uint8_t>(std::max(exponent_above(sum.norm) - exponent_above(total), 0))
            : RowProfile::vanishing;
    profile.diagonal = size_of_diagonal(row, sum) & 31;
    profiles[row] = profile;
    exponents[row] = row_exponent(sum.norm);
    // A row that is all but its diagonal is marked by a margin that no other has.
    const bool is_alone = margin >= (1 - 0x1p-12) * sum.norm;
    margins[row] = is_alone ? exponents[row] : static_cast<std::int16_t>(exponent_above(margin) - 1);
  }
};

struct ExponentSpan {
  int least = std::numeric_limits<int>::max();
  int greatest = std::numeric_limits<int>::min();

  RV_KERNEL ExponentSpan& operator+=(const ExponentSpan& other) {
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
    return *this;
  }
  int width() const { return greatest >= least ? greatest - least : 0; }
};

/// Of all rows' profiles.
struct MatrixProfile {
  SumOfSquares weights;
  ExponentSpan norms;
  ExponentSpan coupled_norms;  ///< Without the rows that their diagonal all but fills, as penalty rows are.
  ExponentSpan dominance;
  ExponentSpan row_sums;
  Highest<int> weakest_coupling;
  Highest<int> least_margin;
  Highest<int> has_empty_row;
  Index weakly_grounded = 0;
  Index shifted_down = 0;
  Highest<int> has_short_constraint;
  int long_constraints = 0;
  Index bits_of_diagonals = 0;

  RV_KERNEL MatrixProfile& operator+=(const MatrixProfile& other) {
    weights += other.weights;
    norms += other.norms;
    coupled_norms += other.coupled_norms;
    dominance += other.dominance;
    row_sums += other.row_sums;
    weakest_coupling += other.weakest_coupling;
    least_margin += other.least_margin;
    has_empty_row += other.has_empty_row;
    weakly_grounded += other.weakly_grounded;
    shifted_down += other.shifted_down;
    has_short_constraint += other.has_short_constraint;
    long_constraints += other.long_constraints;
    bits_of_diagonals += other.bits_of_diagonals;
    return *this;
  }
};

struct GatherProfiles {
  static constexpr int occupancy = 4;
  using Sum = MatrixProfile;
  const std::int16_t* exponents;
  const std::int16_t* margins;  ///< Null for an operator.
  const RowProfile* profiles;

  RV_KERNEL void operator()(Index row, Sum& all) const {
    const RowProfile own = profiles[row];
    const int exponent = exponents[row];
    all.has_empty_row += {own.is_empty ? 1 : 0};
    if (own.is_empty) return;
    all.weights.add(power_of_two(-exponent));
    all.norms += {exponent, exponent};
    all.dominance += {own.dominance, own.dominance};
    if (own.dominance >= RowProfile::strict) all.least_margin += {exponent - margins[row]};
    all.row_sums += {own.row_sum, own.row_sum};
    all.weakly_grounded += own.row_sum > 20 && own.row_sum != RowProfile::vanishing ? 1 : 0;
    all.shifted_down += own.is_shifted_down ? 1 : 0;
    all.has_short_constraint += {own.diagonal == RowProfile::short_constraint ? 1 : 0};
    all.long_constraints += own.diagonal == RowProfile::long_constraint ? 1 : 0;
    all.bits_of_diagonals += own.diagonal < RowProfile::short_constraint ? 2 * own.diagonal : 0;
    if (own.dominance == RowProfile::twofold) return;
    all.coupled_norms += {exponent, exponent};
    all.weakest_coupling += {own.weakest_coupling};
  }
};

struct LightenConstraints {
  const RowProfile* profiles;
  int bits;
  std::int16_t* exponents;

  RV_KERNEL void operator()(Index row) const {
    if (profiles[row].diagonal == RowProfile::long_constraint)
      exponents[row] = static_cast<std::int16_t>(exponents[row] + bits);
  }
};

/// A random vector with the moduli of `sizes` at most, or of 1 if there are none, times the weights.
template <class V>
struct RandomWithin {
  Uniform<double> uniform;
  const V* sizes;
  RowWeights weights;

  RV_KERNEL V operator()(Index i) const {
    const double size = sizes != nullptr ? modulus(widen(sizes[i])) : 1;
    return static_cast<RealOf<V>>(centred(uniform, i) * size * weights(i));
  }
};

/// Keeps twice the largest weighted modulus that each row's products have had. Its sum is a hash of this one.
template <class V>
struct KeepLargestProduct {
  using Sum = std::uint64_t;
  const V* product;
  RowWeights weights;
  RealOf<V>* largest;

  RV_KERNEL void operator()(Index row, Sum& hash) const {
    const double size = 2 * weights(row) * modulus(widen(product[row]));
    if (size > largest[row]) largest[row] = static_cast<RealOf<V>>(size);
    std::uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    hash += bits;
  }
};

/// For an operator, whose rows are known only by their norms.
template <class R>
struct ProfileSampledRows {
  const R* norms;
  std::int16_t* exponents;
  RowProfile* profiles;

  RV_KERNEL void operator()(Index row) const {
    exponents[row] = row_exponent(norms[row]);
    profiles[row] = {.is_empty = norms[row] == 0, .is_shifted_down = false};
  }
};

/// terms += W |A| |u|, for one block of the matrix.
template <class V>
struct AddTerms {
  using Sum = double;
  Csr<V> matrix;
  const V* u;
  RowWeights weights;
  RealOf<V>* terms;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL double load(Index /*row*/, Index k) const {
    return modulus(widen(matrix.values[k])) * modulus(widen(u[matrix.columns[k]]));
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, double term, Sum& sum) { sum += term; }
  RV_KERNEL void finish(Index row, Sum sum) const {
    terms[row] += static_cast<RealOf<V>>(weights(row) * sum);
  }
};

}  // namespace resolvent::detail
