#pragma once

#include <span>
#include <vector>

#include "krylov/iteration.hpp"
#include "krylov/steering.hpp"
#include "operator/null_space.hpp"
#include "options/types.hpp"
#include "solver/check/conditioning.hpp"
#include "solver/watchers.hpp"

namespace resolvent::detail {

/// What the method and the preconditioner can tell of an error.
template <class V>
struct MethodFacts {
  Reach reach = Reach::unknown;
  const Operator<V>* inverse = nullptr;  ///< M⁻¹, if it is more than a diagonal.
  int products = 1;                      ///< With the matrix, in one iteration.
  std::function<bool()> is_hermitian{};
  bool is_a_trial = false;            ///< Something stronger follows if this is slow.
  bool has_met_null_vectors = false;  ///< Of A, in the set-up of M.
};

/// The loop around a Krylov method: r = b − Ax from the matrix's own values; stop if the verdict says so;
/// else solve A d = r / ‖r‖, add ‖r‖ d to x, and repeat. It works in the method's vectors, and allocates only
/// to estimate an error.
template <class V>
struct CheckedSolve {
  ResidualMeter<V> meter;
  Iteration<V>& method;
  Verdict::Rules rules;
  bool use_initial_guess;
  Conditioning<V>& conditioning;
  MethodFacts<V> facts;
  Steering steering{};
  const Operator<V>* left_preconditioner = nullptr;  ///< Not null if the method runs on M⁻¹A.
  Watchers watchers{};

  const Subspace<V>* null_space = nullptr;    ///< Of A, or null. x has no part in it.
  const Subspace<V>* beyond_range = nullptr;  ///< That of Aᴴ, or null. b loses its part in it,
  V* projected_rhs = nullptr;                 ///< in this copy.
  /// One that the preconditioner found. The error is estimated apart from it, but b keeps its part in it.
  const Subspace<V>* detected_null_space = nullptr;

  /// For at most as many columns as the method has. Blocks.
  std::vector<Verdict> operator()(Columns<const V> b, Columns<V> x) const;

  /// The same for a b that is in the range already, or will do as it is.
  std::vector<Verdict> iterate(Columns<const V> b, Columns<V> x) const;
  /// Gives the verdict the residual of x, and leaves that where the column's next run starts from.
  void measure(int column, const V* b, const V* x, Verdict& verdict) const;

  Backend& backend() const { return meter.backend(); }
  Index rows() const { return meter.rows(); }
  Index unknowns() const { return meter.matrix.unknowns; }

 private:
  Columns<const V> project(Columns<const V> b) const;
  Verdict begin(int column, const V* b, V* x) const;
  template <class Judge>
  void present(int column, const V* b, const V* x, TrueResidual residual, Verdict& verdict,
               Judge judge) const;
  double normalise_residual(int column, double norm) const;
  double prepare_run(int column, const Verdict& verdict) const;
  std::vector<TrueResidual> preview_residuals(Columns<const V> b, Columns<const V> x,
                                              std::span<const double> scales) const;
  void preview_iterate(int column, const V* x, double scale, V* target) const;
  void correct(int first, int last, Columns<const V> b, Columns<V> x, std::span<const double> scales,
               std::span<Verdict> verdicts) const;
};

}  // namespace resolvent::detail
