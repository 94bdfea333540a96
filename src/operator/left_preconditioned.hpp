#pragma once

#include "core/buffer.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// M⁻¹A, on which a method then runs with no preconditioner of its own.
template <class V>
class LeftPreconditioned final : public Operator<V> {
 public:
  LeftPreconditioned(const Operator<V>& matrix, const Operator<V>& preconditioner, int max_columns)
      : Operator<V>(matrix.backend(), matrix.ranks(), matrix.rows()),
        matrix_(matrix),
        preconditioner_(preconditioner),
        product_(matrix.backend(), matrix.rows() * max_columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Columns<V> product{product_.data(), this->rows(), y.count};
    matrix_.apply(x, product, stopped);
    preconditioner_.apply(product, y, stopped);
  }
  int launches() const override { return matrix_.launches() + preconditioner_.launches(); }
  bool can_be_captured() const override {
    return matrix_.can_be_captured() && preconditioner_.can_be_captured();
  }

 private:
  const Operator<V>& matrix_;
  const Operator<V>& preconditioner_;
  Buffer<V> product_;
};

}  // namespace resolvent::detail
