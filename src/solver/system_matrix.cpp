#include "solver/system_matrix.hpp"

namespace resolvent::detail {

template <class T>
SystemMatrix<T>::SystemMatrix(SharedStorage<T> matrix, std::optional<SparseFormat> format)
    : storage_(std::move(matrix)) {
  if (format && format != storage_->format())
    storage_ = storage_->with_values(shared(storage_->values()), *format);
}

template <class T>
bool SystemMatrix<T>::follow_values() {
  const Csr<V> current = storage_->csr(storage_->read_values());
  if (exact_ && current.values == csr_.values) return true;
  csr_ = current;
  packed_.reset();
  exact_.emplace(backend(), csr_, storage_->plan(), Packed<V>{}, most_columns);
  return false;
}

template <class T>
auto SystemMatrix<T>::packed() -> const Operator<V>& {
  const Packed<V> slices = storage_->packed(csr_);
  if (!packed_) packed_.emplace(backend(), csr_, storage_->plan(), slices, most_columns);
  return *packed_;
}

#define RV_INSTANTIATE(T) template class SystemMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
