#pragma once

#include "operator/equilibration_kernels.hpp"
#include "solver/check/field_kernels.hpp"
#include "solver/check/residual_kernels.hpp"

namespace resolvent::detail {

/// The size of each row's terms, against which its residual counts: W (|A| u + |b|).
template <class V>
struct RowTerms {
  const RealOf<V>* of_matrix;
  const V* b;
  RowWeights weights;
  FieldScales scales;

  RV_KERNEL double operator()(Index row) const {
    const double own = scales.label(row) == isolated_label ? scales(row) : 0;
    return of_matrix[row] + own + weights(row) * modulus(widen(b[row]));
  }

  RV_KERNEL bool is_resolved(Index row, V residual) const {
    return weights(row) * modulus(widen(residual)) <= 2 * epsilon<V> * (*this)(row);
  }
};

/// `largest` is the backward error, and the norms are those of the rows that are not resolved.
template <class V>
struct FindBackwardError {
  static constexpr int occupancy = 2;
  using Sum = ResidualSums;
  RowTerms<V> terms;
  const V* r;

  RV_KERNEL void operator()(Index row, Sum& sum) const {
    const double weighted = terms.weights(row) * modulus(widen(r[row]));
    if (weighted > 0) sum.largest += {weighted / terms(row)};
    if (terms.is_resolved(row, r[row])) return;
    sum.plain.add(r[row]);
    sum.weighted.add(weighted);
  }
};

template <class V>
struct DropResolvedRows {
  RowTerms<V> terms;
  const V* r;

  RV_KERNEL V operator()(Index row) const { return terms.is_resolved(row, r[row]) ? V{} : r[row]; }
};

/// r, with a random change of each row by as much as its rounding.
template <class V>
struct PerturbByRounding {
  RowTerms<V> terms;
  Uniform<double> uniform;
  const V* r;

  RV_KERNEL V operator()(Index row) const {
    return r[row] +
           static_cast<RealOf<V>>(epsilon<V> * centred(uniform, row) * terms(row) / terms.weights(row));
  }
};

/// W⁻¹ g, for a random g with that mean and a variance of 1.
template <class V>
struct EquilibratedNoise {
  Uniform<double> uniform;
  double mean;
  RowWeights weights;

  RV_KERNEL V operator()(Index row) const {
    constexpr double root_of_three = 1.7320508;
    return static_cast<RealOf<V>>((mean + root_of_three * centred(uniform, row)) / weights(row));
  }
};

/// The size that each unknown has in x, or would need to show in b.
template <class V>
struct FeltSizes {
  const V* x;
  const RealOf<V>* column_norms;  ///< Of W A.
  double rhs_size;                ///< Of an entry of W b.

  RV_KERNEL double operator()(Index i) const {
    return modulus(widen(x[i])) + rhs_size / (column_norms[i] > 0 ? column_norms[i] : 1);
  }
};

/// A random vector of those sizes. Its mean shows in a null vector of one sign, where its noise cancels.
template <class V>
struct KnownSolution {
  Uniform<double> uniform;
  FeltSizes<V> sizes;

  RV_KERNEL V operator()(Index i) const {
    constexpr double mean = 0.25;
    return static_cast<RealOf<V>>((mean + centred(uniform, i)) * sizes(i));
  }
};

/// The largest modulus of a vector: as it is, and over those sizes.
template <class V>
struct MeasureAgainstFelt {
  using Sum = Sums<Highest<double>, 2>;
  const V* vector;
  FeltSizes<V> sizes;

  RV_KERNEL void operator()(Index i, Sum& largest) const {
    const double size = size_of(vector[i]);
    largest[0] += {size};
    largest[1] += {size > 0 ? size / sizes(i) : 0};
  }
};

/// What a residual, and a rough solution z of A z = r, show entry by entry.
struct LocalErrors {
  Highest<double> z_largest;
  Highest<double> z_over_x;
  Highest<double> reciprocal_of_x;
  Highest<double> r_over_margin;
  Highest<double> b_largest;  ///< Of W b.
  Sums<Highest<int>, 2> signs_of_b;
  Index unloaded_rows = 0;  ///< Where r is not small beside b.

  RV_KERNEL LocalErrors& operator+=(const LocalErrors& other) {
    z_largest += other.z_largest;
    z_over_x += other.z_over_x;
    reciprocal_of_x += other.reciprocal_of_x;
    r_over_margin += other.r_over_margin;
    b_largest += other.b_largest;
    signs_of_b += other.signs_of_b;
    unloaded_rows += other.unloaded_rows;
    return *this;
  }
};

template <class V>
struct FindLocalErrors {
  static constexpr int occupancy = 3;
  using Sum = LocalErrors;
  const V* b;
  const V* x;
  const V* r;
  const V* z;    ///< Null for W r.
  double scale;  ///< What r and z have been divided by.
  RowWeights weights;
  RowWeights margin_weights;

  struct Loaded {
    V b, x, r, z;
    double weight, margin_weight;
  };
  RV_KERNEL Loaded load(Index i) const {
    return {b[i], x[i], r[i], z != nullptr ? z[i] : V{}, weights(i), margin_weights(i)};
  }

  RV_KERNEL void operator()(Index /*i*/, const Loaded& own, Sum& sum) const {
    const double residual = scale * modulus(widen(own.r));
    const double size = z != nullptr ? scale * size_of(own.z) : own.weight * residual;
    const double reciprocal = 1 / modulus(widen(own.x));
    sum.z_largest += {size};
    sum.z_over_x += {size > 0 ? size * reciprocal : 0};
    // In a dominant matrix such a row's unknown is isolated, and its own size does not count.
    const bool is_alone = margin_weights.exponents != nullptr && own.margin_weight == own.weight;
    sum.reciprocal_of_x += {is_alone ? 0 : reciprocal};
    sum.r_over_margin += {(is_alone ? 2.001 : 1) * own.margin_weight * residual};
    sum.b_largest += {own.weight * modulus(widen(own.b))};
    sum.signs_of_b[0] += {real(own.b) > 0 || imag(own.b) != 0 ? 1 : 0};
    sum.signs_of_b[1] += {real(own.b) < 0 || imag(own.b) != 0 ? 1 : 0};
    sum.unloaded_rows += 100 * residual >= modulus(widen(own.b)) ? 1 : 0;
  }
};

/// The largest modulus of a correction: as it is, and over the size of its field. Then how many times smaller
/// than x the smallest field is.
template <class V>
struct MeasureCorrection {
  static constexpr int occupancy = 4;
  using Sum = Sums<Highest<double>, 3>;
  const V* correction;
  FieldScales scales;

  RV_KERNEL void operator()(Index i, Sum& largest) const {
    const double size = size_of(correction[i]);
    largest[0] += {size};
    if (scales.of_field(i) == 0) return;
    largest[1] += {size / scales(i)};
    largest[2] += {scales.x_largest / scales(i)};
  }
};

/// The largest of W b and of W r, where a null vector is not small.
template <class V>
struct MeasureAlongNullVector {
  using Sum = Sums<Highest<double>, 2>;
  const V* vector;
  double threshold;
  const V* b;
  const V* r;
  RowWeights weights;

  RV_KERNEL void operator()(Index i, Sum& largest) const {
    if (size_of(vector[i]) <= threshold) return;
    largest[0] += {weights(i) * size_of(b[i])};
    largest[1] += {weights(i) * size_of(r[i])};
  }
};

}  // namespace resolvent::detail
