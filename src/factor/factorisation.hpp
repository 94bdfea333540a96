#pragma once

#include "factor/plan.hpp"
#include "factor/triangular/factor_operator.hpp"
#include "operator/node.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

/// What all sparse factorisations share: the factors on the device, the search for a shift, and the solves.
template <class V>
class Factorisation {
 public:
  virtual ~Factorisation() = default;

  /// May throw FactorisationError, and can be called again after that.
  void set_values(const Csr<V>& matrix);
  /// form(M)⁻¹, for up to so many columns. It is good until the next set_values().
  SharedOperator<V> inverse(Form form, int columns);
  /// On a shift, if one was needed.
  std::string remark() const;

  /// Null if P = I.
  const LocalIndex* pivot_rows() const { return pivot_rows_.data(); }
  double shift() const { return shift_; }
  Index entries() const { return factors_->values.size(); }
  const FactorPattern& pattern() const { return factors_->pattern; }
  const V* values() const { return factors_->values.data(); }
  const V* pivots() const { return factors_->pivots.data(); }
  const Elimination& elimination() const { return factors_->elimination; }

 protected:
  Factorisation(Backend& backend, FactorPlan plan) : backend_(backend), plan_(std::move(plan)) {}

  /// Gives `factors_` the values of D + L + U for A + shift diag(A), and its pivots.
  virtual void factor(const Csr<V>& matrix, double shift) = 0;

  /// Writes A + shift diag(A) on a pattern that holds the matrix's.
  void load_values(const Csr<V>& matrix, double shift, const Pattern& pattern, V* values) const;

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

  Backend& backend_;
  const FactorPlan plan_;
  std::optional<Factors> factors_;
  Buffer<LocalIndex> pivot_rows_;

 private:
  void require_finite(const Csr<V>& matrix) const;
  void check_pivots();
  /// (P M)⁻ᵀ, which is analysed at its first use.
  const Operator<V>& transposed_inverse();

  double shift_ = 0;
  bool in_single_precision_ = false;
  bool transpose_is_current_ = false;
};

/// ILU(k), IC(k) and SOR, whose numeric step runs on the device.
template <class V>
std::unique_ptr<Factorisation<V>> make_device_factorisation(Backend& backend, const Pattern& matrix,
                                                            const FactorPlan& plan);

/// Threshold ILU, LU and Cholesky, whose numeric step runs on the host.
template <class V>
std::unique_ptr<Factorisation<V>> make_host_factorisation(Backend& backend, const Pattern& matrix,
                                                          const FactorPlan& plan);

/// The symbolic step. The matrix's pattern must outlive the result.
template <class V>
std::unique_ptr<Factorisation<V>> make_factorisation(Backend& backend, const Pattern& matrix,
                                                     const FactorPlan& plan) {
  const Timed timed(backend, "factor symbolic");
  return plan.is_factored_on_host() ? make_host_factorisation<V>(backend, matrix, plan)
                                    : make_device_factorisation<V>(backend, matrix, plan);
}

}  // namespace resolvent::detail
