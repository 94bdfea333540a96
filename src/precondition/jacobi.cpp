#include "precondition/jacobi.hpp"

#include "core/launch.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

template <class V>
void Jacobi<V>::set_blocks(const SplitCsr<V>& matrix, const V* diagonal) {
  if (diagonal == nullptr) {
    const Timed timed(this->backend(), "jacobi diagonal");
    V* found = takes_moduli_ ? signed_.data() : divisors_.data();
    for_each_warp(this->backend(), matrix.local.slices(), FindDiagonal<V>{matrix.local, this->rows(), found});
    diagonal = found;
  }
  if (!takes_moduli_) return set_diagonal(diagonal);
  const WholeRows<V> whole(matrix);
  set_diagonal(whole.extend(diagonal).data, whole.csr());
}

template <class V>
void Jacobi<V>::set_diagonal(const V* diagonal, const Csr<V>& matrix) {
  if (takes_moduli_) {
    generate(this->backend(), this->rows(), divisors_.data(), DefiniteDiagonal<V>{matrix, diagonal});
  } else {
    generate(this->backend(), this->rows(), divisors_.data(), OneForZero<V>{diagonal});
  }
}

template <class V>
void Jacobi<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  const double entries = static_cast<double>(this->rows()) * y.count;
  const Timed timed(this->backend(), "jacobi apply",
                    {entries * flops_per_multiply_add<V> / 2, 3 * entries * sizeof(V)});
  launch_teams(this->backend(), {grid_of_tiles(this->backend(), this->rows()).teams, y.count},
               DivideColumns<V>{this->rows(), divisors(), x, y, stopped});
}

#define RV_INSTANTIATE(V) template class Jacobi<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
