#include "krylov/workspace.hpp"

#include "krylov/least_norm_iteration.hpp"
#include "krylov/reduced_iteration.hpp"
#include "operator/left_preconditioned.hpp"
#include "operator/weighted_operators.hpp"

namespace resolvent::detail {

template <class V>
Workspace<V>::Workspace(const IterationPlan<V>& plan)
    : columns_(plan.columns),
      weights_(plan.weights),
      given_inverse_(plan.inverse),
      inverse_(plan.inverse.get()) {
  Backend& backend = plan.matrix.backend();
  const Index rows = plan.reduction != nullptr ? plan.reduction->full_rows() : plan.matrix.rows();
  if (plan.null_spaces.of_adjoint != nullptr) projected_rhs_ = Buffer<V>(backend, rows * columns_);
  if (plan.is_least_squares) gradient_ = Buffer<V>(backend, plan.adjoint->rows());
  // A diagonal is never close to singular where A is, so it stays folded in, and x alone is projected.
  if (plan.null_spaces.own != nullptr && inverse_ != nullptr && inverse_->divisors() == nullptr &&
      !plan.preconditions_rows)
    inverse_ = &wrap<Projected<V>>(*inverse_, *plan.null_spaces.own);
  iteration_ = make_iteration(plan);
}

template <class V>
std::unique_ptr<Iteration<V>> Workspace<V>::make_iteration(const IterationPlan<V>& plan) {
  const Method method = plan.method;
  const MethodType& type = type_of(method);
  const auto make = [&](Method which, const Operator<V>& matrix, const Operator<V>* on_the_right,
                        const Operator<V>* adjoint, SteeringNorm norm) {
    auto made = make_method<V>(which, {matrix, on_the_right, columns_, plan.options, adjoint,
                                       plan.null_spaces.of_adjoint, norm, plan.is_captured_whole});
    method_ = made.get();
    return made;
  };
  const auto method_on = [&](const Operator<V>& matrix, const Operator<V>* on_the_right,
                             const Operator<V>* adjoint) {
    return make(method, matrix, on_the_right, adjoint, {});
  };
  const auto weighing = [&](Method which, const Operator<V>& matrix) {
    if (weights_) {
      shares_ = Buffer<NormShares>(matrix.backend(), columns_);
      shares_.zero();
      steering_ = {weights_, shares_.data()};
    }
    return make(which, matrix, inverse_, nullptr, {weights_.value_or(RowWeights{}), shares_.data()});
  };

  if (const RedBlackSystem<V>* reduced = plan.reduction)
    return std::make_unique<ReducedIteration<V>>(*reduced,
                                                 method_on(*reduced, &reduced->preconditioner(), nullptr));
  if (plan.preconditions_rows && inverse_ != nullptr) {
    const Operator<V>& outer = wrap<TimesAdjoint<V>>(plan.matrix, *plan.adjoint, columns_);
    return std::make_unique<LeastNormIteration<V>>(*plan.adjoint, weighing(Method::minres, outer));
  }
  if (type.weighs_residual) return weighing(method, plan.matrix);

  // M⁻¹r has no units of the equations in it.
  is_on_the_left_ = type.has_sides && plan.options.side == Side::left && inverse_ != nullptr;
  if (is_on_the_left_)
    return method_on(wrap<LeftPreconditioned<V>>(plan.matrix, *inverse_, columns_), nullptr, nullptr);

  // Weights would change a least-squares problem, and what a preconditioner for AᴴA stands for.
  const bool keeps_its_rows =
      !type.iterates || plan.is_least_squares || (type.demands.normal_equations && inverse_ != nullptr);
  if (!weights_ || keeps_its_rows) return method_on(plan.matrix, inverse_, plan.adjoint);
  steering_ = {weights_};
  const auto weighing_input = [&](const Operator<V>* inner, bool divides) {
    return inner != nullptr
               ? &wrap<WeightedInput<V>>(*inner, plan.matrix.rows(), *weights_, divides, columns_)
               : nullptr;
  };
  const Operator<V>& matrix = wrap<WeightedOutput<V>>(plan.matrix, *weights_);
  const Operator<V>* on_the_right = weighing_input(inverse_, true);
  return method_on(matrix, on_the_right, weighing_input(plan.adjoint, false));
}

#define RV_INSTANTIATE(V) template class Workspace<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
