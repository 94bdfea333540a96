#include "operands/followed_block.hpp"

#include <algorithm>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/scope_exit.hpp"

namespace resolvent::petsc {

namespace {

/// A block's pattern, which PETSc has on the host wherever the values are.
class Pattern {
 public:
  explicit Pattern(Mat block) : block_(block) {
    PetscBool done = PETSC_FALSE;
    check(MatGetSize(block, nullptr, &cols_));
    check(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done));
    if (done == PETSC_FALSE) throw Unsupported("the matrix does not give its rows");
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() {
    PetscBool done = PETSC_FALSE;
    std::ignore = MatRestoreRowIJ(block_, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done);
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index entries() const { return offsets_[rows_]; }
  std::span<const PetscInt> offsets() const { return {offsets_, offsets_ + rows_ + 1}; }
  std::span<const PetscInt> columns() const { return {columns_, columns_ + entries()}; }

 private:
  Mat block_;
  PetscInt rows_ = 0;
  PetscInt cols_ = 0;
  const PetscInt* offsets_ = nullptr;
  const PetscInt* columns_ = nullptr;
};

bool shares_gpu(const Context& context, Mat block) {
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  if (context.device() == Device::gpu)
    check(MatSeqAIJGetCSRAndMemType(block, nullptr, nullptr, nullptr, &memory));
  return PetscMemTypeDevice(memory);
}

/// Null unless they lie where the context works. On a GPU, PETSc's columns may be narrower than a PetscInt of
/// 64 bits.
FollowedBlock::Arrays arrays_to_share(const Context& context, Mat block) {
  FollowedBlock::Arrays arrays;
  const bool on_host = context.device() == Device::cpu && has_type(block, MATSEQAIJ);
  if (on_host || (sizeof(PetscInt) == sizeof(LocalIndex) && shares_gpu(context, block)))
    check(MatSeqAIJGetCSRAndMemType(block, nullptr, &arrays.columns, &arrays.values, nullptr));
  if (arrays.values != nullptr && !on_host) wait_for_petsc();
  return arrays;
}

/// They pass through the host only if one side is there.
void copy_values(Mat block, Vector<Number> target) {
  if (target.size() == 0) return;
  const Context& context = target.context();
  if (shares_gpu(context, block)) {
    PetscScalar* values = nullptr;
    check(MatSeqAIJGetCSRAndMemType(block, nullptr, nullptr, &values, nullptr));
    wait_for_petsc();
    target.copy_from(
        Vector<Number>::wrap(context, reinterpret_cast<Number*>(values), target.size(), Memory::device));
    return;
  }
  const PetscScalar* values = get(MatSeqAIJGetArrayRead, block);
  const ScopeExit restore([&] { return MatSeqAIJRestoreArrayRead(block, &values); });
  auto* numbers = reinterpret_cast<Number*>(const_cast<PetscScalar*>(values));
  target.copy_from(Vector<Number>::wrap(context, numbers, target.size(), Memory::host));
}

/// The offsets are the host's, since on a GPU PETSc may leave out those of empty rows.
SparseMatrix<Number> sharing(const Context& context, const Pattern& pattern, FollowedBlock::Arrays arrays) {
  const Array<PetscInt> offsets(context, pattern.offsets());
  const std::span values(reinterpret_cast<Number*>(arrays.values), pattern.columns().size());
  return SparseMatrix<Number>::wrap_csr(context, pattern.rows(), pattern.cols(), offsets.device_read(),
                                        {arrays.columns, pattern.entries()}, values, Memory::device);
}

SparseMatrix<Number> zeros_on(const Context& context, const Pattern& pattern) {
  return SparseMatrix<Number>::from_csr(context, pattern.rows(), pattern.cols(), pattern.offsets(),
                                        pattern.columns(), std::vector<Number>(pattern.entries()));
}

bool has_pattern(const SparseMatrix<Number>& matrix, const Pattern& pattern) {
  return matrix.cols() == pattern.cols() && matrix.entries() == pattern.entries() &&
         std::ranges::equal(matrix.row_offsets().host_read(), pattern.offsets()) &&
         std::ranges::equal(matrix.columns().host_read(), pattern.columns());
}

}  // namespace

bool FollowedBlock::follow(const Context& context, Mat block, Storage storage, bool values_are_new) {
  const Pattern pattern(block);
  const bool may_share = storage == Storage::shared && pattern.entries() > 0;
  const Identity identity{get(PetscObjectGetId, as_object(block)), get(MatGetNonzeroState, block),
                          pattern.columns().data(), pattern.entries(),
                          may_share ? arrays_to_share(context, block) : Arrays{}};
  // A copy also serves another matrix of the same pattern.
  const bool are_both_copied = !is_shared() && identity.shared.values == nullptr;
  const bool is_new =
      !matrix_ || (identity != identity_ && !(are_both_copied && has_pattern(*matrix_, pattern)));
  identity_ = identity;
  if (is_new) {
    matrix_.reset();
    matrix_ = is_shared() ? sharing(context, pattern, identity.shared) : zeros_on(context, pattern);
  }
  if (!is_shared() && (is_new || values_are_new)) copy_values(block, matrix_->values());
  if (is_shared() && values_are_new) matrix_->values_changed();
  return is_new;
}

}  // namespace resolvent::petsc
