#pragma once

// A method that minimises its residual runs on W A M⁻¹ W⁻¹, so that it minimises the equilibrated one.

#include "core/buffer.hpp"
#include "operator/row_weights.hpp"

namespace resolvent::detail {

/// W A
template <class V>
class WeightedOutput final : public Operator<V> {
 public:
  WeightedOutput(const Operator<V>& matrix, RowWeights weights)
      : Operator<V>(matrix.backend(), matrix.ranks(), matrix.rows()), matrix_(matrix), weights_(weights) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    matrix_.apply(x, y, stopped);
    weigh_rows<V>(this->backend(), {this->rows(), weights_, false, 1, y, y, stopped});
  }
  int launches() const override { return matrix_.launches() + 1; }
  bool can_be_captured() const override { return matrix_.can_be_captured(); }

 private:
  const Operator<V>& matrix_;
  RowWeights weights_;
};

/// M⁻¹ W⁻¹ if it divides, and else Aᴴ W.
template <class V>
class WeightedInput final : public Operator<V> {
 public:
  WeightedInput(const Operator<V>& inner, Index inputs, RowWeights weights, bool divides, int max_columns)
      : Operator<V>(inner.backend(), inner.ranks(), inner.rows()),
        inner_(inner),
        inputs_(inputs),
        weights_(weights),
        divides_(divides),
        weighted_(inner.backend(), inputs * max_columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Columns<V> weighted{weighted_.data(), inputs_, y.count};
    weigh_rows<V>(this->backend(), {inputs_, weights_, divides_, 1, x, weighted, stopped});
    inner_.apply(weighted, y, stopped);
  }
  int launches() const override { return inner_.launches() + 1; }
  bool can_be_captured() const override { return inner_.can_be_captured(); }

 private:
  const Operator<V>& inner_;
  Index inputs_;
  RowWeights weights_;
  bool divides_;
  Buffer<V> weighted_;
};

}  // namespace resolvent::detail
