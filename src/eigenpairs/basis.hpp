#pragma once

#include "eigenpairs/residuals.hpp"

namespace resolvent::detail {

/// The columns S of a subspace for Rayleigh-Ritz, with their images A S, B S and M S. Images that are equal
/// share their memory. Whatever does work is collective.
template <class T>
class RitzBasis {
 public:
  RitzBasis(const Pencil<T>& pencil, Index capacity);

  DenseMatrix<T> vectors(ColumnRange range) const { return part(0, range); }
  /// Free between calls, but for measure(), which leaves the residuals in it.
  DenseMatrix<T> scratch(ColumnRange range) const { return columns_of(scratch_, range.first, range.count); }

  /// Brings M S up to date, then the other images, or both.
  void apply_metric(ColumnRange range);
  void apply_others(ColumnRange range);
  void apply_all(ColumnRange range);

  /// Takes out of these columns what lies outside the pencil's subspace, or along the columns before them.
  /// Those must be orthonormal. It updates no image.
  void project(ColumnRange range);
  /// Makes them orthonormal, also to those before, and drops what is dependent. Returns how many are left.
  /// It updates only M S.
  Index orthonormalise(ColumnRange range);

  /// SᴴMS, for the first so many columns.
  Coefficients<T> gram_matrix(Index count) const;
  /// The matrix whose least eigenvalues, in the metric, give that end of the spectrum: end × SᴴAS, or in
  /// buckling −SᴴBS.
  Coefficients<T> objective(Index count, SpectrumEnd end) const;
  /// S = S C, and the same for the images.
  void transform(const Coefficients<T>& c);
  std::vector<RitzPair> measure(Index count);

 private:
  DenseMatrix<T> part(int panel, ColumnRange range) const {
    return columns_of(panels_[panel], range.first, range.count);
  }
  Coefficients<T> orthonormalising(const Coefficients<T>& gram, ColumnRange range, bool was_orthonormal);

  const Pencil<T>& pencil_;
  std::vector<DenseMatrix<T>> panels_;  // S, A S, and perhaps B S and M S.
  int b_panel_;
  int metric_panel_;
  DenseMatrix<T> scratch_;
};

}  // namespace resolvent::detail
