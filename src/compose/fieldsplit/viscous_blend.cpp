#include "compose/fieldsplit/viscous_blend.hpp"

#include <fmt/core.h>

#include "compose/fieldsplit/composed_operator.hpp"
#include "compose/fieldsplit/probes.hpp"
#include "operator/column_kernels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

template <class T>
void ViscousBlend<T>::follow_values(MatrixSource<T>& assembled, const Operator<V>& complement,
                                    double least_eigenvalue) {
  const Index rows = reciprocals_.size();
  const double mean = mean_scaled_eigenvalue(complement, assembled.diagonal(), layout_);
  diagonal_weight_ = mean > 0 ? 1 / mean : 1;
  least_eigenvalue_ = least_eigenvalue;
  generate(backend(), 1, weight_.data(), Constant<V>{static_cast<RealOf<V>>(least_eigenvalue)});
  generate(backend(), rows, reciprocals_.data(), NegatedReciprocal<V>{assembled.diagonal()});
  generate(backend(), rows, reciprocals_.data(),
           Scaled<V>{V{static_cast<RealOf<V>>(-diagonal_weight_)}, reciprocals_.data()});
}

template <class T>
std::string ViscousBlend<T>::describe() const {
  return fmt::format("{:.2g} times the inverse of its diagonal is added to {:.2g} times its preconditioner\n",
                     diagonal_weight_, least_eigenvalue_);
}

template <class T>
auto ViscousBlend<T>::inverse(const SharedOperator<V>& of_assembled, Orientation orientation) const
    -> SharedOperator<V> {
  const Index rows = reciprocals_.size();
  const bool conjugates = is_complex<V> && orientation == Orientation::adjoint;
  const WorkColumns<V> conjugated(backend(), conjugates ? rows : 0, 1);
  if (conjugates) copy_or_conjugate<V>(backend(), {rows, {reciprocals_.data()}, conjugated.first(1), true});
  return composed<V>(layout_, {of_assembled}, [=, this](Columns<const V> x, Columns<V> y, StopFlags stopped) {
    const V* factors = conjugates ? conjugated.first(1).data : reciprocals_.data();
    of_assembled->apply(x, y, stopped);
    launch_on_columns(backend(), y.count, AddScaledDiagonal<V>{rows, weight_.data(), factors, x, y, stopped});
  });
}

#define RV_INSTANTIATE(T) template class ViscousBlend<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
