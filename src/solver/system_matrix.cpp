#include "solver/system_matrix.hpp"

#include "solver/callback_operator.hpp"
#include "solver/probes.hpp"
#include "sparse/sparse_operator.hpp"

namespace resolvent::detail {

namespace {

template <class T>
class StoredMatrix final : public SystemMatrix<T> {
 public:
  using V = Native<T>;

  explicit StoredMatrix(const SharedStorage<T>& storage)
      : SystemMatrix<T>(storage->context(), storage->rows(), storage->cols()), storage_(storage) {}

  SharedStorage<T> storage() const override { return storage_; }

  bool follow_values() override {
    const Csr<V> current = storage_->csr(storage_->read_values());
    if (exact_ && current.values == csr_.values) return true;
    csr_ = current;
    packed_.reset();
    exact_.emplace(this->backend(), csr_, storage_->plan(), Packed<V>{}, most_columns);
    return false;
  }

  const Csr<V>* csr() const override { return &csr_; }
  const Operator<V>& exact() const override { return *exact_; }

  const Operator<V>& packed() override {
    const Packed<V> slices = storage_->packed(csr_);
    if (!packed_) packed_.emplace(this->backend(), csr_, storage_->plan(), slices, most_columns);
    return *packed_;
  }

  /// The storage keeps the copy, whose arrays never move.
  SystemMatrix<T>& adjoint() override {
    SparseStorage<T>& copy = storage_->in_form(Form::adjoint);
    if (!adjoint_) adjoint_ = std::make_unique<StoredMatrix>(SharedStorage<T>(storage_, &copy));
    adjoint_->follow_values();
    return *adjoint_;
  }

  double norm() override { return SparseMatrix<T>(storage_).norm(); }

 private:
  SharedStorage<T> storage_;
  Csr<V> csr_{};
  std::optional<SparseOperator<V>> exact_;
  std::optional<SparseOperator<V>> packed_;
  std::unique_ptr<StoredMatrix> adjoint_;
};

template <class T>
class MatrixFree final : public SystemMatrix<T> {
 public:
  MatrixFree(const Context& context, Index rows, Index cols, Apply<T> apply,
             std::unique_ptr<MatrixFree> adjoint)
      : SystemMatrix<T>(context, rows, cols),
        product_(context, rows, cols, std::move(apply)),
        adjoint_(std::move(adjoint)) {}

  const Operator<Native<T>>& exact() const override { return product_; }

  SystemMatrix<T>& adjoint() override {
    if (!adjoint_) throw InputError("lsqr needs the operator's apply_adjoint, which is empty");
    return *adjoint_;
  }

  double norm() override { return estimate_norm(product_, adjoint().exact()); }

 private:
  CallbackOperator<T> product_;
  std::unique_ptr<MatrixFree> adjoint_;
};

}  // namespace

template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(SharedStorage<T> matrix,
                                                    std::optional<SparseFormat> format) {
  if (format && format != matrix->format()) matrix = matrix->with_values(shared(matrix->values()), *format);
  return std::make_unique<StoredMatrix<T>>(matrix);
}

template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(const LinearOperator<T>& matrix) {
  const auto& [context, rows, cols, apply, apply_adjoint, row_layout, column_layout] = matrix;
  require_shape(rows, cols);
  if (!apply) throw InputError("the operator's apply is empty");
  return std::make_unique<MatrixFree<T>>(
      context, rows, cols, apply,
      apply_adjoint ? std::make_unique<MatrixFree<T>>(context, cols, rows, apply_adjoint, nullptr) : nullptr);
}

#define RV_INSTANTIATE(T)                                                                    \
  template std::unique_ptr<SystemMatrix<T>> make_system_matrix(SharedStorage<T>,             \
                                                               std::optional<SparseFormat>); \
  template std::unique_ptr<SystemMatrix<T>> make_system_matrix(const LinearOperator<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
