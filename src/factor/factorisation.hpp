#pragma once

#include "factor/direct/symmetry.hpp"
#include "factor/plan.hpp"
#include "operator/node.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::detail {

/// `emit(is_upper, row, column, value)` takes an entry of a triangular factor.
template <class V>
using EmitEntry = std::function<void(bool, Index, Index, V)>;

/// Where each row and each column of the matrix is in its factors.
struct FactorPositions {
  std::vector<Index> rows;
  std::vector<Index> columns;
};

/// What all sparse factorisations share: the search for a shift, and what can be asked of their factors.
template <class V>
class Factorisation {
 public:
  virtual ~Factorisation() = default;

  /// May throw FactorisationError, and can be called again after that.
  void set_values(const Csr<V>& matrix);
  /// One attempt, for finite values: of A + shift diag(A).
  virtual void factor(const Csr<V>& matrix, double shift) = 0;
  /// form(M)⁻¹, for up to so many columns. It is good until the next set_values().
  virtual SharedOperator<V> inverse(Form form, int columns) = 0;
  /// On a shift, if one was needed.
  virtual std::string remark() const;

  double shift() const { return shift_; }
  /// Of L and U, with one diagonal.
  virtual Index entries() const = 0;
  /// The lower triangle has ones on its diagonal. Blocks.
  virtual FactorPositions list_triangles(const EmitEntry<V>& emit) const = 0;
  /// Only complete factors have these two.
  virtual std::optional<FactorSummary> summary() const { return std::nullopt; }
  virtual std::optional<std::pair<Wide<V>, double>> log_determinant() const { return std::nullopt; }

 protected:
  Factorisation(Backend& backend, FactorPlan plan) : backend_(backend), plan_(std::move(plan)) {}

  /// Shows the user the phase, and the share of the numeric phase's operations that is done. It throws if the
  /// user wants to stop; set_values() can be called again after that. Call it as each phase begins and at
  /// least every few tenths of a second, from the constructor too. It costs a look at the clock.
  void report_progress(FactorPhase phase, double share = 0) const { plan_.watch.report(phase, share); }

  Backend& backend_;
  const FactorPlan plan_;

 private:
  void require_finite(const Csr<V>& matrix) const;

  double shift_ = 0;
};

/// Writes A + shift diag(A) on a pattern that holds the matrix's.
template <class V>
void load_values(Backend& backend, const Csr<V>& matrix, double shift, const Pattern& pattern, V* values);

/// The same, on the host. Blocks.
template <class V>
std::vector<V> values_on_host(Backend& backend, const Csr<V>& matrix, double shift, const Pattern& pattern);

/// What a complete factorisation takes its matrix to be.
inline host::Symmetry symmetry_of(Preconditioner kind) {
  const FactorTraits::Matrix matrix = type_of(kind).factors.value().matrix;
  if (matrix == FactorTraits::Matrix::general) return host::Symmetry::none;
  return matrix == FactorTraits::Matrix::definite ? host::Symmetry::definite : host::Symmetry::hermitian;
}

/// ILU(k), IC(k) and SOR, whose numeric step runs on the device.
template <class V>
std::unique_ptr<Factorisation<V>> make_device_factorisation(Backend& backend, const Pattern& matrix,
                                                            const FactorPlan& plan);

/// ILU with a drop tolerance, whose numeric step runs on the host.
template <class V>
std::unique_ptr<Factorisation<V>> make_threshold_factorisation(Backend& backend, const Pattern& matrix,
                                                               const FactorPlan& plan);

template <class V>
std::unique_ptr<Factorisation<V>> make_complete_factorisation(Backend& backend, const Pattern& matrix,
                                                              const FactorPlan& plan);

/// The symbolic step. The matrix's pattern must outlive the result.
template <class V>
std::unique_ptr<Factorisation<V>> make_factorisation(Backend& backend, const Pattern& matrix,
                                                     const FactorPlan& plan) {
  const Timed timed(backend, "factor symbolic");
  if (plan.is_complete()) return make_complete_factorisation<V>(backend, matrix, plan);
  return plan.options.drop_tolerance ? make_threshold_factorisation<V>(backend, matrix, plan)
                                     : make_device_factorisation<V>(backend, matrix, plan);
}

}  // namespace resolvent::detail
