#pragma once

// The dense loops of the multifrontal method on the host. Most fronts have a few dozen rows, for which a call
// to BLAS costs more than its work. These also take no lock, and give the same bits on any number of threads.
// Matrices are stored by columns.

#include "backend/cpu/instruction_set.hpp"
#include "factor/direct/symmetry.hpp"

namespace resolvent::detail::host {

/// The most pivots that are eliminated together, but for the second half of a 2 × 2 pivot.
inline constexpr int panel_width = 64;

template <class S>
inline constexpr int parts_of = is_complex<S> ? 2 : 1;

/// An update rewrites up to so many entries past the end of each column, unchanged.
template <class S>
inline constexpr int column_padding = 64 / sizeof(RealOf<S>);
/// The update of a lower triangle also changes up to so many entries above the diagonal.
template <class S>
inline constexpr int band_above_diagonal = 2 * column_padding<S>;

/// C −= L Wᵀ, for at most `most_rows` rows of C and L.
template <class S>
struct RowBlockUpdate {
  static constexpr int most_rows = 1536 / sizeof(S);
  /// W is packed in strips of so many of its rows: the strip's entries of one column, then of the next. For
  /// complex entries, all their real parts come before their imaginary ones.
  static constexpr int strip = 8;

  S* c;
  Index c_stride;
  const S* l;
  Index l_stride;
  const RealOf<S>* packed_w;
  Index rows;
  Index columns;
  int depth;
  Index diagonal;      ///< Row i needs only the columns up to diagonal + i.
  RealOf<S>* scratch;  ///< For `most_rows × parts² × depth` numbers.
};

template <class S>
struct DenseKernels {
  /// y −= A x, for an A of so many rows and columns.
  void (*subtract_product)(S* y, const S* a, Index stride, const S* x, Index rows, int columns);
  /// The greatest magnitude().
  double (*largest)(const S* x, Index size);
  void (*update)(const RowBlockUpdate<S>& block);
  /// For a unit lower trapezoid [L₁; L₂] whose stride is its rows: x₁ = L₁⁻¹x₁, and then x₂ −= L₂x₁.
  void (*substitute_forward)(const S* l, Index rows, int columns, S* x);
  /// x₁ = L₁⁻ᵀ(x₁ − L₂ᵀx₂).
  void (*substitute_backward)(const S* l, Index rows, int columns, S* x);
};

template <class S>
const DenseKernels<S>& dense_kernels(InstructionSet set = best_instruction_set());

}  // namespace resolvent::detail::host
