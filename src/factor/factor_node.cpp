#include "factor/factor_node.hpp"

#include <fmt/core.h>

namespace resolvent::detail {

void set_drop_tolerance(SolverOptions& to, Given given) {
  const std::vector<std::string_view> numbers = split(given.value, ',');
  const auto part = [&](std::size_t place) { return Given{given.name, numbers[place]}; };
  to.factor.drop_tolerance = part(0).number();
  if (numbers.size() == 1) return;
  if (numbers.size() != 3 || part(1).number() != 0)
    given.refuse(
        "a number such as 1e-3, or three such as 1e-3,0,20, whose second is 0 since ilu does not pivot");
  to.factor.max_row_fill = part(2).count();
}

void validate_factor_options(const SolverOptions& options) {
  check_factor_options(options.preconditioner.value(), options.factor);
}

template <class T>
FactorNode<T>::FactorNode(const NodeInputs<T>& inputs)
    : matrix_(*inputs.matrix),
      plan_(matrix_.backend(), matrix_.rows(), inputs.options.preconditioner.value(), inputs.options.factor,
            inputs.settings->factor_watch, inputs.options.sor_omega.value_or(1)),
      may_reduce_(plan_.allows_reduction()) {
  plan_.is_scaled = inputs.is_scaled;
  plan_.only_solves = true;
  // Complete factors of a singular matrix end in a pivot that is zero, or so small that it swamps the
  // solution.
  if (inputs.is_singular && plan_.has_free_fill() && inputs.options.factor.shift != Shift::none)
    plan_.least_shift = 8 * epsilon<V>;
}

template <class T>
void FactorNode<T>::reduce() {
  const Csr<V>& csr = matrix_.blocks()->local;
  auto system = red_black_ ? std::move(red_black_) : RedBlackSystem<V>::make(matrix_.backend(), csr);
  may_reduce_ = system && system->set_values(csr, plan_.keeps_signs());
  if (may_reduce_) red_black_ = std::move(system);
}

template <class T>
void FactorNode<T>::follow_values() {
  is_factored_ = false;
  if (red_black_) reduce();
}

template <class T>
auto FactorNode<T>::reduction() -> const RedBlackSystem<V>* {
  if (may_reduce_ && !red_black_) reduce();
  return red_black_.get();
}

template <class T>
auto FactorNode<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  const Csr<V>& csr = matrix_.blocks()->local;
  if (!factors_) factors_ = make_factorisation<V>(matrix_.backend(), csr, plan_);
  if (!is_factored_) factors_->set_values(csr);
  is_factored_ = true;
  return factors_->inverse(orientation == Orientation::plain ? Form::plain : Form::adjoint, columns);
}

template <class T>
std::string FactorNode<T>::describe() const {
  return red_black_
             ? fmt::format("two colours: the method runs on the {} black unknowns\n", red_black_->rows())
             : "";
}

#define RV_INSTANTIATE(T) template class FactorNode<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
