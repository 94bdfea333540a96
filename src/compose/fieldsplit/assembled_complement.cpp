#include "compose/fieldsplit/assembled_complement.hpp"

#include "compose/fieldsplit/sweep_kernels.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

template <class T>
MatrixSource<T>& AssembledComplement<T>::follow_values() {
  using V = Native<T>;
  MatrixSource<T>& first = blocks_(0, 0);
  const Timed timed(first.backend(), "fieldsplit Schur matrix");
  const SparseMatrix<T> upper = blocks_(0, 1).handle();
  if (scaled_) {
    scaled_->local_block().values().copy_from(upper.local_block().values());
    if (first.split()) scaled_->off_rank_block().values().copy_from(upper.off_rank_block().values());
  } else {
    scaled_ = upper.duplicate();
  }
  if (terms_.divides_by_diagonal) {
    Vector<T> factors = upper.output_vector();
    generate(first.backend(), first.row_layout().local_rows(),
             reinterpret_cast<V*>(factors.device_overwrite().data()), NegatedReciprocal<V>{first.diagonal()});
    scaled_->scale_rows(factors);
  } else {
    scaled_->scale(-1);
  }

  if (source_) {
    matrix_->refresh();
  } else {
    matrix_.emplace(multiply(blocks_(1, 0).handle(), *scaled_));
    if (terms_.adds_last_block && blocks_(1, 1).entries() > 0)
      matrix_.emplace(add<T>(1, blocks_(1, 1).handle(), 1, *matrix_));
    source_ = make_matrix_source<T>(*matrix_);
  }
  source_->follow_values();
  return *source_;
}

#define RV_INSTANTIATE(T) template class AssembledComplement<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
