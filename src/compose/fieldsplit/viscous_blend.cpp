#include "compose/fieldsplit/viscous_blend.hpp"

#include "compose/fieldsplit/composed_operator.hpp"
#include "operator/column_kernels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

inline double knob(const char* n, double d) { return getenv(n) ? atof(getenv(n)) : d; }

template <class T>
void ViscousBlend<T>::follow_values(MatrixSource<T>& assembled, double least_eigenvalue) {
  const Index rows = reciprocals_.size();
  least_eigenvalue_ = least_eigenvalue;
  generate(backend(), 1, weight_.data(), Constant<V>{static_cast<RealOf<V>>(least_eigenvalue * knob("TH", 1))});
  generate(backend(), rows, reciprocals_.data(), NegatedReciprocal<V>{assembled.diagonal()});
  generate(backend(), rows, reciprocals_.data(), Scaled<V>{V{static_cast<RealOf<V>>(-knob("AL", 1))}, reciprocals_.data()});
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
