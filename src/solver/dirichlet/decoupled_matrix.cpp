#include "solver/dirichlet/decoupled_matrix.hpp"

#include "solver/dirichlet/kernels.hpp"
#include "sparse/blocks.hpp"

namespace resolvent::detail {

namespace {

template <class T>
SparseMatrix<T> with_own_values(const SparseMatrix<T>& matrix) {
  Blocks<T> blocks = blocks_of(matrix);
  for (SharedStorage<T>* block : {&blocks.local, &blocks.off_rank}) {
    if (const SharedStorage<T> given = *block)
      *block = given->with_values(Vector<T>(given->context(), given->columns().size()), given->format());
  }
  return blocks.matrix();
}

}  // namespace

template <class T>
DecoupledMatrix<T>::DecoupledMatrix(MatrixSource<T>& original)
    : original_(original),
      fixed_diagonal_(original.backend(), original.row_layout().local_rows()),
      source_(make_matrix_source(with_own_values(original.handle()))) {}

template <class T>
bool DecoupledMatrix<T>::follow_values() {
  Backend& backend = original_.backend();
  const Timed timed(backend, "decouple Dirichlet rows");
  const auto& [local, off_rank, plan] = *original_.blocks();
  V* fixed = fixed_diagonal_.data();
  const auto copy_into = [&](SparseStorage<T>& target, const Csr<V>& block, const V* of_columns,
                             bool is_local) {
    const auto values = target.values().device_overwrite();
    for_each_row(backend, block,
                 DropFixedColumns<V>{block, of_columns, is_local, reinterpret_cast<V*>(values.data())});
  };

  for_each_row_in_pieces(backend, local, FindFixedRows<V>{local, true, original_.diagonal(), fixed});
  if (plan != nullptr) {
    for_each_row_in_pieces(backend, off_rank, FindFixedRows<V>{off_rank, false, fixed, fixed});
    const Extended<V> with_ghosts = extended<V>(*plan, fixed);
    copy_into(*source_->split()->off_rank(), off_rank, with_ghosts.data + local.rows, false);
  }
  copy_into(*source_->storage(), local, fixed, true);
  return source_->follow_values();
}

#define RV_INSTANTIATE(T) template class DecoupledMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
