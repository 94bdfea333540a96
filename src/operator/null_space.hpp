#pragma once

#include "core/ranks/global_sums.hpp"
#include "resolvent/row_layout.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// An orthonormal basis, and the projection that removes a vector's part in its span.
template <class V>
class Subspace {
 public:
  /// Throws InputError, naming the vector, unless they are finite and independent. Blocks.
  Subspace(Backend& backend, const Communicator& ranks, Index rows, Columns<const V> spanning,
           int max_columns);

  int dimension() const { return dimension_; }
  const V* vector(int index) const { return basis_.data() + index * rows_; }

  void remove_from(Columns<V> y, StopFlags stopped) const;

  /// The same in two parts, to save passes: whatever writes y finds the dots that `first_dots` asks for, and
  /// the projection then finds the `wanted` ones, if any are.
  DotRequest<V> first_dots(int columns) const { return dots_with(0, columns); }
  Partials<Dots<V>> remove_from(Columns<V> y, Partials<Dots<V>> first, DotRequest<V> wanted,
                                StopFlags stopped) const;

 private:
  DotRequest<V> dots_with(int index, int columns) const {
    return {{vector(index), 0, columns}, partials_.data() + index % 2 * (partials_.size() / 2)};
  }
  void append(const V* spanning);

  Backend& backend_;
  const Communicator& ranks_;
  Index rows_;
  int dimension_ = 0;
  Buffer<V> basis_;
  Buffer<Dots<V>> partials_;
  GlobalSums global_sums_;
};

/// That of the constant vector, or null if there are no unknowns. Collective.
template <class T>
std::shared_ptr<Subspace<Native<T>>> constant_subspace(const RowLayout& layout);

/// Those that were declared for a matrix. Either may be null.
template <class V>
struct NullSpaces {
  const Subspace<V>* own = nullptr;
  const Subspace<V>* of_adjoint = nullptr;

  NullSpaces swapped() const { return {of_adjoint, own}; }
};

/// A preconditioner whose results have no part in A's null space. Where M is close to singular too, that part
/// would swamp the rest.
template <class V>
class Projected final : public Operator<V> {
 public:
  Projected(const Operator<V>& inverse, const Subspace<V>& null_space)
      : Operator<V>(inverse.backend(), inverse.rows()), inverse_(inverse), null_space_(null_space) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    apply_with_dots(x, y, {}, stopped);
  }
  Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                    StopFlags stopped) const override {
    const auto first = inverse_.apply_with_dots(x, y, null_space_.first_dots(y.count), stopped);
    return null_space_.remove_from(y, first, dots, stopped);
  }
  int launches() const override { return inverse_.launches() + null_space_.dimension(); }
  bool can_be_captured() const override { return inverse_.can_be_captured(); }

 private:
  const Operator<V>& inverse_;
  const Subspace<V>& null_space_;
};

}  // namespace resolvent::detail
