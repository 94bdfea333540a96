#include "krylov/method.hpp"

namespace resolvent::detail {

/// x += ω M⁻¹r, which is the Chebyshev iteration for the one eigenvalue 1/ω.
template <class V>
std::unique_ptr<KrylovMethod<V>> make_richardson(const System<V>& system) {
  const double eigenvalue = 1 / system.options.richardson_scale.value_or(1);
  const SolverOptions options{.chebyshev_eigenvalues = EigenvalueBounds{eigenvalue, eigenvalue}};
  return make_chebyshev<V>(
      {system.matrix, system.preconditioner, system.columns, options, nullptr, nullptr, system.norm});
}

#define RV_INSTANTIATE(V) RV_METHOD(richardson, V)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
