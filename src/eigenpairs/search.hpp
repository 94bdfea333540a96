#pragma once

#include "eigenpairs/choice.hpp"
#include "eigenpairs/inverses.hpp"
#include "eigenpairs/lanczos.hpp"

namespace resolvent::detail {

/// How far a shift keeps from an eigenvalue, so that rounding cannot make A − σB singular.
template <class T>
double least_distance(const Pencil<T>& pencil, double shift) {
  constexpr double roundings = 32;
  return roundings * epsilon<T> * (pencil.typical_ratio() + std::abs(shift));
}

/// Runs the attempts: it places their shifts, builds their inverses, and hands the pairs of each to the next.
/// Collective.
template <class T>
class EigenSearch {
 public:
  /// It fills in the report's method, preconditioner and count of missed eigenvalues.
  EigenSearch(Pencil<T>& pencil, const EigenProblem<T>& problem, const EigenOptions& options,
              EigenIteration& iteration, RitzPairs<T>& found, EigenReport& report);

  /// It may also throw SearchEnded, IndefiniteMass or InterruptedError.
  StopReason run();

 private:
  StopReason at_end(SpectrumEnd end, std::span<const EigenAttempt> attempts);
  StopReason of_largest_magnitude();
  StopReason near_shift();

  StopReason by_plain_lobpcg(SpectrumEnd end);
  StopReason by_lobpcg(SpectrumEnd end, const SolverOptions& options);
  StopReason by_lanczos(Which which);
  StopReason by_inverse_if_it_fits(SpectrumEnd end);
  StopReason by_inverse_at_end(SpectrumEnd end);
  StopReason by_inverse_at(const Ranking& ranking);
  StopReason on_one_side(ShiftedFactors<T>& factors, Which side);
  StopReason by_factors(ShiftedFactors<T>& factors, const Ranking& ranking);
  StopReason by_solves(PanelMap<T> solve, double shift, const Ranking& ranking);

  bool may_want_smallest(const Ranking& ranking) const;
  std::vector<EigenAttempt> plan(SpectrumEnd end, bool may_factor = true) const;
  void estimate_end(SpectrumEnd end);
  void find_shift_beyond(SpectrumEnd end, const std::function<bool(double)>& succeeds_at);
  LanczosOperator<T> inverted(PanelMap<T> solve, double shift) const;
  Lanczos<T> lanczos(LanczosOperator<T> op, const Ranking& ranking);
  StopReason converge_and_search(Lanczos<T> method) const;
  void start_from_guess();

  Pencil<T>& pencil_;
  const EigenProblem<T>& problem_;
  const EigenOptions& options_;
  EigenIteration& iteration_;
  RitzPairs<T>& found_;
  EigenReport& report_;
  InnerSolvers<T> solvers_;
  std::optional<EigenMethod> method_;
};

}  // namespace resolvent::detail
