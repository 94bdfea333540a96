#pragma once

// Iterative refinement with a fixed number of steps, x ← x + M⁻¹(b − A x). It makes factors in single
// precision as exact an inverse as those in double (Buttari and others, ACM TOMS 34(4), 2008), and a graph
// can hold it.

#include <array>

#include "factor/direct/complete_factorisation.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

/// It keeps a copy of the values that were factored, since the matrix may change while its factors are in
/// use.
template <class V>
class Refinement {
 public:
  Refinement(Backend& backend, const Pattern& matrix);

  /// Takes up the factors of A + shift diag(A), and measures how many steps they need. Returns false, and
  /// will take none, if they would converge slowly or not at all. Blocks.
  bool follow(const Csr<V>& matrix, double shift, ScaledFactorisation<V>& factors);
  int steps() const { return steps_; }

  SharedOperator<V> inverse(Form form, int columns, SharedOperator<V> approximate);

 private:
  class Inverse;

  void find_residual(Form form, const V* b, const V* x, V* r) const;

  Backend& backend_;
  FactorPattern pattern_;
  std::optional<TransposedPattern> transpose_;
  Buffer<V> values_;
  Buffer<V> probes_;
  int steps_ = 0;
  std::array<std::shared_ptr<Inverse>, 4> inverses_;  // By form.
};

}  // namespace resolvent::detail
