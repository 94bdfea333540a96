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

#ifndef RV_GPU_COMPILER
namespace {

constexpr std::array richardson_options{field<&SolverOptions::richardson_scale>(
    "-ksp_richardson_scale", "NUMBER", "the factor on each correction (1)")};

void validate_scale(const SolverOptions& options) {
  const double scale = options.richardson_scale.value_or(1);
  if (!std::isnormal(scale)) refuse_range("-ksp_richardson_scale", scale, "finite and other than 0");
}

}  // namespace

const MethodType richardson_type{.name = "richardson",
                                 .options = richardson_options,
                                 .validate = validate_scale,
                                 .is_linear = true,
                                 .weighs_residual = true,
                                 .make = RV_METHOD_MAKERS(make_richardson)};
#endif

}  // namespace resolvent::detail
