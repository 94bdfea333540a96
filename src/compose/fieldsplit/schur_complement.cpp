#include "compose/fieldsplit/schur_complement.hpp"

#include "compose/fieldsplit/composed_operator.hpp"
#include "operator/column_kernels.hpp"
#include "operator/power_method.hpp"

namespace resolvent::detail {

/// The work vectors move only with the inverse, or for more columns, so graphs outlive new values.
template <class T>
void SchurComplement<T>::reserve(int columns) {
  columns = std::max(columns, columns_);
  const SharedOperator<V> inverse = first_.inverse(orientation_, columns);
  const SharedOperator<V> up = blocks_.product(orientation_, 0, 1, columns);
  const SharedOperator<V> down = blocks_.product(orientation_, 1, 0, columns);
  const SharedOperator<V> last = blocks_.product(orientation_, 1, 1, columns);
  if (inverse == first_inverse_ && columns == columns_) return;

  Backend& backend = this->backend();
  const Index rows = this->row_layout().local_rows();
  const WorkColumns<V> lifted(backend, inverse->rows(), columns);
  const WorkColumns<V> solved(backend, inverse->rows(), columns);
  const WorkColumns<V> lowered(backend, rows, columns);
  std::vector<SharedOperator<V>> parts{up, inverse, down, last};
  std::erase(parts, nullptr);
  product_.formula = composed<V>(
      this->row_layout(), parts, [=, &backend](Columns<const V> x, Columns<V> y, StopFlags stopped) {
        const int count = y.count;
        up->apply(x, lifted.first(count), stopped);
        inverse->apply(lifted.first(count), solved.first(count), stopped);
        down->apply(solved.first(count), lowered.first(count), stopped);
        if (!last)
          return launch_on_columns(
              backend, count, LoadField<V>{rows, lowered.first(count), y, stopped, nullptr, {}, nullptr, -1});
        last->apply(x, y, stopped);
        add_columns<V>(backend, {rows, y, -1, lowered.first(count), y, stopped});
      });
  first_inverse_ = inverse;
  columns_ = columns;
}

template <class T>
bool SchurComplement<T>::take_up_values() {
  const SharedOperator<V> before = product_.formula;
  reserve(1);
  return product_.formula == before;
}

template <class T>
MatrixSource<T>& SchurComplement<T>::current_adjoint() {
  if (!adjoint_) adjoint_ = std::make_unique<SchurComplement>(blocks_, first_, Orientation::adjoint);
  return this->paired_with(*adjoint_);
}

template <class T>
double SchurComplement<T>::norm() {
  return estimate_norm<V>(product_, this->adjoint().exact());
}

#define RV_INSTANTIATE(T) template class SchurComplement<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
