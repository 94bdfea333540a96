#include "solver/checked_solve.hpp"

#include "core/launch.hpp"
#include "solver/kernels.hpp"

namespace resolvent::detail {

/// Leaves b − Ax, or b if x is null, as the method's right-hand side, and returns its norm.
template <class V>
double CheckedSolve<V>::find_residual(int column, const V* b, const V* x) const {
  Backend& backend = true_matrix.backend();
  const auto n = static_cast<double>(true_matrix.rows());
  const Timed timed(backend, "solver true residual",
                    {n * flops_per_multiply_add<V>, n * (x == nullptr ? 2 : 3) * sizeof(V)});
  V* r = method.right_hand_sides()[column];
  if constexpr (std::is_same_v<RealOf<V>, float>) {
    if (x != nullptr) {
      for_each_warp(backend, csr.slices(), WideResidual<V>{csr, b, x, r});
      return reduce(backend, csr.rows, FormResidual<V>{r, r, true}).root();
    }
  }
  if (x != nullptr) true_matrix.apply({x}, {r}, {});
  return reduce(backend, true_matrix.rows(), FormResidual<V>{b, r, x == nullptr}).root();
}

template <class V>
Verdict CheckedSolve<V>::begin(int column, const V* b, V* x) const {
  const double rhs_norm = find_residual(column, b, nullptr);
  const bool from_zero = !use_initial_guess || rhs_norm == 0;
  if (from_zero) true_matrix.backend().zero(x, {true_matrix.rows() * Index{sizeof(V)}});
  // Even x = 0 is a success only once the matrix has been used: it may hold a NaN.
  const bool residual_is_b = from_zero && !Verdict::accepts(rules, rhs_norm, rhs_norm);
  return {rules, rhs_norm, residual_is_b ? rhs_norm : find_residual(column, b, x)};
}

/// Scales the method's right-hand side, r or M⁻¹r, to norm 1, and returns what it was divided by.
template <class V>
double CheckedSolve<V>::normalise_residual(int column, double norm) const {
  Backend& backend = true_matrix.backend();
  const Index n = true_matrix.rows();
  V* r = method.right_hand_sides()[column];
  generate(backend, n, r, Normalised<V>{r, norm});
  if (left_preconditioner == nullptr) return norm;

  V* preconditioned = method.solutions()[column];
  left_preconditioner->apply({r}, {preconditioned}, {});
  const double preconditioned_norm = reduce(backend, n, FormResidual<V>{preconditioned, r, true}).root();
  generate(backend, n, r, Normalised<V>{r, preconditioned_norm});
  return norm * preconditioned_norm;
}

/// x takes the correction only if the result has a finite residual.
template <class V>
void CheckedSolve<V>::correct(int column, const V* b, V* x, double scale, Verdict& verdict) const {
  Backend& backend = true_matrix.backend();
  V* candidate = method.solutions()[column];
  generate(backend, true_matrix.rows(), candidate, Corrected<V>{x, candidate, scale});
  const double norm = find_residual(column, b, candidate);
  if (std::isfinite(norm))
    backend.copy(x, candidate, {true_matrix.rows() * Index{sizeof(V)}}, Direction::on_device);
  verdict.review(method.outcome(column), scale, norm);
}

template <class V>
std::vector<Verdict> CheckedSolve<V>::operator()(Columns<const V> b, Columns<V> x) const {
  std::vector<Verdict> verdicts;
  verdicts.reserve(b.count);
  for (int column = 0; column < b.count; ++column) verdicts.push_back(begin(column, b[column], x[column]));

  std::vector<Index> shown(b.count, -1);
  const auto show = [&](int column, Index iteration, double relative_residual) {
    if (monitor && iteration > shown[column]) monitor({column, shown[column] = iteration, relative_residual});
  };
  const auto show_estimate = [&](int column, const Progress& progress) {
    show(column, verdicts[column].iterations() + progress.iterations,
         verdicts[column].relative_residual() * progress.residual);
  };

  std::vector<Goal> goals(method.solutions().count);
  std::vector<double> scales(b.count);
  while (true) {
    for (int column = 0; column < b.count; ++column) {
      show(column, verdicts[column].iterations(), verdicts[column].relative_residual());
      goals[column] = verdicts[column].next_goal();
      if (!verdicts[column].reason())
        scales[column] = normalise_residual(column, verdicts[column].residual_norm());
    }
    if (std::ranges::all_of(verdicts, [](const Verdict& verdict) { return verdict.reason().has_value(); }))
      break;
    method.run(goals, monitor ? Observer(show_estimate) : Observer());
    for (int column = 0; column < b.count; ++column) {
      if (!verdicts[column].reason()) correct(column, b[column], x[column], scales[column], verdicts[column]);
    }
  }
  true_matrix.backend().wait();
  return verdicts;
}

#define RV_INSTANTIATE(V) template struct CheckedSolve<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
