#pragma once

#include "dense/factorisation/factors.hpp"

namespace resolvent::detail {

inline constexpr FactorisationKind lu_kind{.name = "LU",
                                           .factor_operation = "dense LU",
                                           .solve_operation = "dense LU solve",
                                           .cause_of_lost_pivot = FactorisationError::Cause::zero_pivot};

/// P A = L U with partial pivoting.
template <class T>
class LuFactors : public Factors<T> {
 public:
  using V = Native<T>;

  LuFactors(const DenseMatrix<T>& a, FactorStorage storage, const FactorisationKind& kind = lu_kind)
      : Factors<T>(kind, a, storage) {}

 protected:
  void decompose(Operation& operation, Panel<V> lu) override;
  void solve_in_place(Operation& operation, Panel<const V> lu, bool adjoint, Panel<V> b) const override;
};

}  // namespace resolvent::detail
