#pragma once

#include "factor/factorisation.hpp"
#include "factor/triangular/factor_operator.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

/// Factors M = (D + L) D⁻¹ (D + U) that are one sparse matrix on the device, and their sweeps.
template <class V>
class IncompleteFactorisation : public Factorisation<V> {
 public:
  SharedOperator<V> inverse(Form form, int columns) override;
  Index entries() const override { return factors_->values.size(); }
  FactorPositions list_triangles(const EmitEntry<V>& emit) const override;

 protected:
  using Factorisation<V>::Factorisation;
  using Factorisation<V>::backend_;
  using Factorisation<V>::plan_;

  /// Gives `factors_` the values of D + L + U for A + shift diag(A), and its pivots.
  virtual void eliminate(const Csr<V>& matrix, double shift) = 0;

  struct Factors {
    Factors(Backend& backend, FactorPattern own_pattern, Elimination own_elimination, SparseFormat format);

    FactorPattern pattern;
    Elimination elimination;
    FactorOperator<V> inverse;
    Buffer<V> values;
    Buffer<V> pivots;
    std::optional<TransposedPattern> transposed_pattern;
    std::optional<FactorOperator<V>> transposed_inverse;
  };

  std::optional<Factors> factors_;

 private:
  void factor(const Csr<V>& matrix, double shift) final;
  void check_pivots();
  /// M⁻ᵀ, which is analysed at its first use.
  const Operator<V>& transposed_inverse();

  bool in_single_precision_ = false;
  bool transpose_is_current_ = false;
};

}  // namespace resolvent::detail
