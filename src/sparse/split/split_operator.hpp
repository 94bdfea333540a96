#pragma once

#include "distributed/halo.hpp"
#include "sparse/product/sparse_operator.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// When a product reads a packed copy of the local block.
enum class Packing { never, at_once, if_in_use };

/// The product with form(A), for a distributed matrix, which must outlive it. The local block's product
/// overlaps the exchange. A transposed product sends the off-rank block's sums to their owners, so it needs
/// no distributed transpose.
template <class T>
class SplitOperator final : public Operator<Native<T>> {
 public:
  using V = Native<T>;

  SplitOperator(const SplitMatrix<T>& matrix, Form form);

  /// Takes up the current values, which the caller guards. False if graphs that hold it must be made again.
  bool follow_values(Packing packing);
  /// Makes room for so many columns, up to max_panel_width. If it has to, that too ends the graphs.
  /// Collective.
  void reserve(int columns);

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                    StopFlags stopped) const override;
  /// y = alpha form(A) x + beta y. If beta is 0, y is not read.
  void apply_scaled(V alpha, Columns<const V> x, V beta, Columns<V> y) const;
  int launches() const override { return 4; }

 private:
  /// A block's product, and the arrays that it was made for.
  struct Block {
    std::optional<SparseOperator<V>> product;
    const V* values = nullptr;
    const Slice* slices = nullptr;

    bool follow(SparseStorage<T>& storage, Packing packing);
  };

  /// `local()` sets y to the local block's product, and returns the partial sums of its dots, if any.
  template <class LocalProduct>
  void run(V alpha, Columns<const V> x, Columns<V> y, DotRequest<V> dots, StopFlags stopped,
           LocalProduct local) const;

  const SplitMatrix<T>& matrix_;
  Form form_;
  Block local_;
  Block off_rank_;
  const LocalIndex* coupled_rows_ = nullptr;  // Those of the off-rank product; null for all.
  int columns_ = 0;
  std::optional<GhostFetch<V>> fetch_;
  std::optional<GhostReturn<V>> return_;
  Buffer<V> ghosts_;
  Buffer<V> sums_;
};

}  // namespace resolvent::detail
