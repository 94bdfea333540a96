#include "operands/columns.hpp"

#include <algorithm>

#include "support/device.hpp"
#include "support/scope_exit.hpp"

namespace resolvent::petsc {

namespace {

/// The entries of a dense matrix, where they lie if the context is on a GPU, and else on the host. Older
/// releases give them only on the host.
template <class Entry, class Matrix = Mat>
class DenseArray {
 public:
  DenseArray(const Context& context, Matrix dense) : dense_(dense) {
    if constexpr (knows_memory) is_anywhere_ = context.device() == Device::gpu;
    check(take());
    if (is_on_device()) wait_for_petsc();
  }
  DenseArray(const DenseArray&) = delete;
  DenseArray& operator=(const DenseArray&) = delete;
  ~DenseArray() { std::ignore = give_back(); }

  bool is_on_device() const { return PetscMemTypeDevice(memory_); }

  DenseMatrix<Number> wrapped(const RowLayout& rows) const {
    PetscInt own_rows = 0;
    PetscInt cols = 0;
    check(MatGetLocalSize(dense_, &own_rows, nullptr));
    check(MatGetSize(dense_, nullptr, &cols));
    auto* numbers = reinterpret_cast<Number*>(const_cast<PetscScalar*>(entries_));
    return DenseMatrix<Number>::from_local(
        rows, DenseMatrix<Number>::wrap(rows.context().local(), numbers, own_rows, cols,
                                        std::max(own_rows, get(MatDenseGetLDA, dense_)),
                                        is_on_device() ? Memory::device : Memory::host));
  }

 private:
  static constexpr bool knows_memory = requires(Matrix dense, PetscScalar** entries) {
    MatDenseRestoreArrayAndMemType(dense, entries);
  };

  PetscErrorCode take() {
    if constexpr (std::is_const_v<Entry>) {
      if constexpr (knows_memory) {
        if (is_anywhere_) return MatDenseGetArrayReadAndMemType(dense_, &entries_, &memory_);
      }
      return MatDenseGetArrayRead(dense_, &entries_);
    } else {
      if constexpr (knows_memory) {
        if (is_anywhere_) return MatDenseGetArrayAndMemType(dense_, &entries_, &memory_);
      }
      return MatDenseGetArray(dense_, &entries_);
    }
  }

  PetscErrorCode give_back() {
    if constexpr (std::is_const_v<Entry>) {
      if constexpr (knows_memory) {
        if (is_anywhere_) return MatDenseRestoreArrayReadAndMemType(dense_, &entries_);
      }
      return MatDenseRestoreArrayRead(dense_, &entries_);
    } else {
      if constexpr (knows_memory) {
        if (is_anywhere_) return MatDenseRestoreArrayAndMemType(dense_, &entries_);
      }
      return MatDenseRestoreArray(dense_, &entries_);
    }
  }

  Matrix dense_;
  bool is_anywhere_ = false;
  Entry* entries_ = nullptr;
  PetscMemType memory_ = PETSC_MEMTYPE_HOST;
};

}  // namespace

void reading(const RowLayout& rows, Mat dense, const std::function<void(const DenseMatrix<Number>&)>& use) {
  const DenseArray<const PetscScalar> array(rows.context(), dense);
  use(array.wrapped(rows));
  rows.context().wait();
}

void modifying(const RowLayout& rows, Mat dense, const std::function<void(DenseMatrix<Number>&)>& use) {
  const DenseArray<PetscScalar> array(rows.context(), dense);
  DenseMatrix<Number> lent = array.wrapped(rows);
  use(lent);
  if (!array.is_on_device()) lent.host_read();
  rows.context().wait();
}

void for_each_column(Mat b, Mat x, const std::function<void(Vec, Vec)>& use) {
  PetscInt columns = 0;
  check(MatGetSize(b, nullptr, &columns));
  for (PetscInt j = 0; j < columns; ++j) {
    Vec input = nullptr;
    Vec output = nullptr;
    check(MatDenseGetColumnVecRead(b, j, &input));
    const ScopeExit restore_input([&] { return MatDenseRestoreColumnVecRead(b, j, &input); });
    check(MatDenseGetColumnVec(x, j, &output));
    const ScopeExit restore_output([&] { return MatDenseRestoreColumnVec(x, j, &output); });
    use(input, output);
  }
}

}  // namespace resolvent::petsc
