#include "solver/dirichlet/left_null_space.hpp"

#include "solver/dirichlet/kernels.hpp"

namespace resolvent::detail {

template <class T>
std::unique_ptr<Subspace<Native<T>>> left_null_space(MatrixSource<T>& matrix, bool is_hermitian,
                                                     const Subspace<Native<T>>& of_free_rows) {
  using V = Native<T>;
  Backend& backend = matrix.backend();
  const Operator<V>& adjoint = (is_hermitian ? matrix : matrix.adjoint()).exact();
  const SplitCsr<V>& blocks = *matrix.blocks();
  const Index rows = blocks.local.rows;
  const int count = of_free_rows.dimension();
  const Buffer<V> vectors(backend, rows * count);
  for (int k = 0; k < count; ++k) {
    const V* v = of_free_rows.vector(k);
    V* w = vectors.data() + k * rows;
    adjoint.apply({v}, {w}, {});
    generate(backend, rows, w, BalanceHeldRows<V>{blocks.local, blocks.off_rank, matrix.diagonal(), v, w});
  }
  matrix.release_diagonal();
  return std::make_unique<Subspace<V>>(backend, matrix.ranks(), rows,
                                       Columns<const V>{vectors.data(), rows, count}, 1);
}

#define RV_INSTANTIATE(T)                                                               \
  template std::unique_ptr<Subspace<Native<T>>> left_null_space(MatrixSource<T>&, bool, \
                                                                const Subspace<Native<T>>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
