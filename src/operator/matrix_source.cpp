#include "operator/matrix_source.hpp"

#include "operator/callback_operator.hpp"
#include "operator/power_method.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/diagonal.hpp"
#include "sparse/split/split_operator.hpp"

namespace resolvent::detail {

namespace {

template <class T>
bool is_in_users_memory(const SharedStorage<T>& storage) {
  return window_of(storage->values()).mirror().has_users_memory();
}

template <class T>
class StoredMatrix final : public MatrixSource<T> {
 public:
  using V = Native<T>;

  explicit StoredMatrix(const SharedStorage<T>& storage)
      : MatrixSource<T>(RowLayout::even(storage->context(), storage->rows()),
                        RowLayout::even(storage->context(), storage->cols())),
        storage_(storage) {}

  Index entries() const override { return storage_->columns().size(); }
  SharedStorage<T> storage() const override { return storage_; }
  Index version() const override { return storage_->version(); }

  bool take_up_values() override {
    const Csr<V> current = storage_->csr(storage_->read_values());
    if (exact_ && current.values == blocks_.local.values) return true;
    blocks_ = {current};
    packed_.reset();
    exact_.emplace(this->backend(), current, storage_->plan(), Packed<V>{}, max_panel_width);
    return false;
  }

  const SplitCsr<V>* blocks() const override { return &blocks_; }
  const Operator<V>& exact() const override { return *exact_; }

  const Operator<V>& packed() override {
    const Packed<V> slices = storage_->packed(blocks_.local);
    if (!packed_) packed_.emplace(this->backend(), blocks_.local, storage_->plan(), slices, max_panel_width);
    return *packed_;
  }

  /// The storage keeps the copy, whose arrays never move.
  MatrixSource<T>& current_adjoint() override {
    SparseStorage<T>& copy = storage_->in_form(Form::adjoint);
    if (!adjoint_) adjoint_ = std::make_unique<StoredMatrix>(SharedStorage<T>(storage_, &copy));
    return this->paired_with(*adjoint_);
  }

  void renew_adjoint() override {
    if (!adjoint_ || !is_in_users_memory(storage_)) return;
    storage_->outdate_forms();
    storage_->in_form(Form::adjoint);
  }

  double norm() override { return handle_on(storage_).norm(); }

 private:
  SharedStorage<T> storage_;
  SplitCsr<V> blocks_{};
  std::optional<SparseOperator<V>> exact_;
  std::optional<SparseOperator<V>> packed_;
  std::unique_ptr<StoredMatrix> adjoint_;
};

template <class T>
class DistributedMatrix final : public MatrixSource<T> {
 public:
  using V = Native<T>;

  explicit DistributedMatrix(const SharedSplit<T>& split)
      : MatrixSource<T>(split->row_layout(), split->column_layout()),
        split_(split),
        exact_(*split, Form::plain),
        packed_(*split, Form::plain) {}

  Index entries() const override { return split_->entries(); }
  SharedStorage<T> storage() const override { return split_->local(); }
  SharedSplit<T> split() const override { return split_; }
  Index version() const override { return split_->version(); }

  /// The probe for symmetry takes two columns.
  bool take_up_values() override {
    blocks_ = split_->blocks();
    const bool kept_operators = exact_.follow_values(Packing::never);
    exact_.reserve(2);
    // Residuals in single precision are summed in double, from the entries.
    if (std::is_same_v<Real<T>, float> && !this->ranks().all(extension_.has_value()))
      extension_.emplace(split_->plan());
    return kept_operators;
  }

  void reserve(int columns) override {
    exact_.reserve(columns);
    if (is_packed_) packed_.reserve(columns);
  }

  const SplitCsr<V>* blocks() const override { return &blocks_; }
  const KeptExtension<V>* extension() const override { return extension_ ? &*extension_ : nullptr; }
  const Operator<V>& exact() const override { return exact_; }

  const Operator<V>& packed() override {
    packed_.follow_values(Packing::at_once);
    is_packed_ = true;
    return packed_;
  }

  MatrixSource<T>& current_adjoint() override {
    if (!this->ranks().all(adjoint_ != nullptr)) {  // After an error, some may have none.
      adjoint_.reset();
      copy_.emplace(resolvent::adjoint(handle_on(split_)));
      adjoint_ = std::make_unique<DistributedMatrix>(split_of(*copy_));
    } else if (!this->ranks().all(version() == copied_version_)) {
      copy_->refresh();
    }
    copied_version_ = version();
    return this->paired_with(*adjoint_);
  }

  void renew_adjoint() override {
    const bool is_exposed = is_in_users_memory(split_->local()) || is_in_users_memory(split_->off_rank());
    if (this->ranks().all(adjoint_ != nullptr) && this->ranks().any(is_exposed)) copy_->refresh();
  }

  double norm() override { return handle_on(split_).norm(); }

  void forget_products() override {
    is_packed_ = false;
    if (adjoint_) adjoint_->forget_products();
  }

 private:
  SharedSplit<T> split_;
  SplitCsr<V> blocks_{};
  SplitOperator<T> exact_;
  SplitOperator<T> packed_;
  bool is_packed_ = false;
  std::optional<KeptExtension<V>> extension_;
  std::optional<DerivedMatrix<T>> copy_;
  Index copied_version_ = 0;
  std::unique_ptr<DistributedMatrix> adjoint_;
};

template <class T>
class MatrixFree final : public MatrixSource<T> {
 public:
  MatrixFree(const RowLayout& rows, const RowLayout& cols, Apply<T> apply,
             std::unique_ptr<MatrixFree> adjoint)
      : MatrixSource<T>(rows, cols), product_(rows, cols, std::move(apply)), adjoint_(std::move(adjoint)) {}

  const Operator<Native<T>>& exact() const override { return product_; }

  MatrixSource<T>& current_adjoint() override {
    if (!adjoint_)
      throw InputError("lsqr and transposed solves need the operator's apply_adjoint, which is empty");
    return this->paired_with(*adjoint_);
  }

  double norm() override { return estimate_norm(product_, this->adjoint().exact()); }

 private:
  CallbackOperator<T> product_;
  std::unique_ptr<MatrixFree> adjoint_;
};

}  // namespace

/// Where each row is as long as its column, no other row holds the unknown of a row with one entry. A rank
/// cannot see that in its local block.
template <class T>
bool MatrixSource<T>::has_diagonal_rows() {
  const Timed timed(backend(), "sparse diagonal");
  const Index rows = rows_.local_rows();
  const Mailbox<int> flags(backend(), LoneRows::count);
  std::fill_n(flags.data(), LoneRows::count, 0);
  const Buffer<std::uint32_t> imbalances(backend(), rows);
  if (diagonal_.size() != rows) diagonal_ = Buffer<V>(backend(), rows);
  extract_diagonal(backend(), blocks()->local, diagonal_.data(), {flags.data(), imbalances.data()});
  backend().wait();
  return ranks().any(flags[LoneRows::zeroed] != 0 ||
                     (flags[LoneRows::bare] != 0 &&
                      (split() || reduce(backend(), rows, SumImbalances{imbalances.data()}) != 0)));
}

template <class T>
std::unique_ptr<MatrixSource<T>> make_matrix_source(const SparseMatrix<T>& matrix,
                                                    std::optional<SparseFormat> format) {
  if (const SharedSplit<T>& split = split_of(matrix))
    return std::make_unique<DistributedMatrix<T>>(format ? split->in_format(*format) : split);
  SharedStorage<T> storage = storage_of(matrix);
  if (format && format != storage->format())
    storage = storage->with_values(shared(storage->values()), *format);
  return std::make_unique<StoredMatrix<T>>(storage);
}

template <class T>
std::unique_ptr<MatrixSource<T>> make_matrix_source(const LinearOperator<T>& matrix) {
  if (!matrix.context.is_distributed()) require_shape(matrix.rows, matrix.cols);
  if (!matrix.apply) throw InputError("the operator's apply is empty");
  const auto layout_of = [&](const std::optional<RowLayout>& given, Index size, const char* what) {
    if (!given) return RowLayout::even(matrix.context, size);
    require_same_context("an operator", matrix.context, given->context());
    require_size("an operator", what, given->rows(), size);
    return *given;
  };
  const RowLayout rows = layout_of(matrix.row_layout, matrix.rows, "the size of row_layout");
  const bool shares_layout = !matrix.column_layout && matrix.rows == matrix.cols;
  const RowLayout cols =
      shares_layout ? rows : layout_of(matrix.column_layout, matrix.cols, "the size of column_layout");
  require_shape(rows.local_rows(), cols.local_rows());
  auto adjoint = matrix.apply_adjoint
                     ? std::make_unique<MatrixFree<T>>(cols, rows, matrix.apply_adjoint, nullptr)
                     : nullptr;
  return std::make_unique<MatrixFree<T>>(rows, cols, matrix.apply, std::move(adjoint));
}

#define RV_INSTANTIATE(T)                                                                    \
  template bool MatrixSource<T>::has_diagonal_rows();                                        \
  template std::unique_ptr<MatrixSource<T>> make_matrix_source(const SparseMatrix<T>&,       \
                                                               std::optional<SparseFormat>); \
  template std::unique_ptr<MatrixSource<T>> make_matrix_source(const LinearOperator<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
