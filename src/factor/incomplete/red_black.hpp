#pragma once

// ILU(0) and IC(0) where two colours are enough, by Eisenstat's saving taken to its end.
//
// With the red unknowns first, A = [R F; E B] for diagonal R and B, and the factors differ from A only in the
// black pivots, diag(S), where S = B − E R⁻¹F. Once the red residual is zero it stays so, and the
// preconditioned iteration is that on S with Jacobi. It then needs no triangular solves, and its vectors are
// half as long.

#include <memory>
#include <optional>

#include "precondition/jacobi.hpp"
#include "sparse/product/packed_matrix.hpp"
#include "sparse/product/sparse_operator.hpp"

namespace resolvent::detail {

/// The numbering with the red unknowns first.
struct RedBlackOrder {
  Index rows = 0;
  Index reds = 0;
  LocalIndex* places = nullptr;    ///< Of each unknown.
  LocalIndex* unknowns = nullptr;  ///< At each place.
};

/// The operator S, with what leads to its system and back.
template <class V>
class RedBlackSystem final : public Operator<V> {
 public:
  /// Null unless the rows are sorted, have their diagonals, and take two colours. Blocks.
  static std::unique_ptr<RedBlackSystem> make(Backend& backend, const Pattern& matrix);
  RedBlackSystem(Backend& backend, const Pattern& matrix, const Index* blacks_before, Index blacks);

  /// False if a pivot is bad, which a general factorisation must then shift or report.
  bool set_values(const Csr<V>& matrix, bool definite);

  Index full_rows() const { return order_.rows; }
  const Operator<V>& preconditioner() const { return jacobi_; }

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                    StopFlags stopped) const override;
  int launches() const override { return 3; }

  /// reduced = b_black − E R⁻¹b_red. Returns its norm. Blocks.
  double reduce_rhs(const V* b, V* reduced) const;
  /// x_black = scale × reduced, and x_red = R⁻¹(b_red − F x_black).
  void expand(const V* b, const V* reduced, double scale, V* x) const;

 private:
  /// The rows of one colour: −R⁻¹F, which acts on the black unknowns; or [E B], which acts on all.
  struct Half {
    Half(Backend& backend, const Pattern& matrix, const RedBlackOrder& order, bool black);
    Csr<V> csr() const { return {pattern, values.data()}; }

    Buffer<Index> offsets;
    Buffer<LocalIndex> columns;
    Buffer<V> values;
    Pattern pattern;
    std::optional<RowPlan> plan;
    std::optional<PackedMatrix<V>> packed;
    std::optional<SparseOperator<V>> product;
  };

  RedBlackOrder number(const Index* blacks_before, Index blacks) const;

  Buffer<LocalIndex> places_;
  Buffer<LocalIndex> unknowns_;
  RedBlackOrder order_;
  Half red_;
  Half black_;
  Buffer<V> pivots_;  // By place.
  Buffer<V> both_;    // A vector of all the unknowns, by place, for each column.
  Jacobi<V> jacobi_;
};

}  // namespace resolvent::detail
