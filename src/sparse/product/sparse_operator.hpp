#pragma once

#include "sparse/product/product_vectors.hpp"
#include "sparse/product/row_plan.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

/// The product with a sparse matrix: from the packed form if one is given, else from the CSR arrays.
/// It refers to the matrix's memory, which the caller keeps alive and up to date.
template <class V>
class SparseOperator final : public Operator<V> {
 public:
  SparseOperator(Backend& backend, const Csr<V>& matrix, const RowPlan& plan, Packed<V> packed,
                 int max_columns);

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                    StopFlags stopped) const override;
  /// y = alpha A x + beta y. If beta is 0, y is not read.
  void apply_scaled(V alpha, Columns<const V> x, V beta, Columns<V> y) const;

  const Csr<V>& csr() const { return matrix_; }
  Index longest_row() const { return plan_.longest_row; }

 private:
  Partials<Dots<V>> run(Columns<const V> x, Columns<V> y, DotRequest<V> dots, StopFlags stopped,
                        Scaling<V> scaling) const;
  void sum_pieces(Columns<const V> x, Columns<V> piece_sums, StopFlags stopped, int width) const;
  /// How many of so many columns share each reading of the matrix.
  int panel_width(int columns) const;
  bool has_pieces() const { return plan_.pieces.size() > 0; }
  int lanes_per_row() const { return packed_.slices != nullptr ? 1 : plan_.lanes_per_row; }
  Cost cost(int columns, int width) const;

  Csr<V> matrix_;
  const RowPlan& plan_;
  Packed<V> packed_;
  Index piece_slots_;
  Buffer<V> piece_sums_;
};

}  // namespace resolvent::detail
