#include "operands/followed_block.hpp"

#include <algorithm>

#include "operands/rows.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/scope_exit.hpp"

namespace resolvent::petsc {

namespace {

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

void copy_from_host(const PetscScalar* values, Vector<Number>& target) {
  auto* numbers = reinterpret_cast<Number*>(const_cast<PetscScalar*>(values));
  target.copy_from(Vector<Number>::wrap(target.context(), numbers, target.size(), Memory::host));
  target.context().wait();
}

/// They pass through the host only if one side is there.
void copy_values(Mat block, const BlockRows& rows, Vector<Number> target) {
  if (target.size() == 0) return;
  if (!rows.is_lent()) return copy_from_host(rows.values().data(), target);
  const Context& context = target.context();
  if (shares_gpu(context, block)) {
    PetscScalar* values = nullptr;
    check(MatSeqAIJGetCSRAndMemType(block, nullptr, nullptr, &values, nullptr));
    wait_for_petsc();
    target.copy_from(
        Vector<Number>::wrap(context, reinterpret_cast<Number*>(values), target.size(), Memory::device));
    context.wait();
    return;
  }
  const PetscScalar* values = get(MatSeqAIJGetArrayRead, block);
  const ScopeExit restore([&] { return MatSeqAIJRestoreArrayRead(block, &values); });
  copy_from_host(values, target);
}

/// The offsets are the host's, since on a GPU PETSc may leave out those of empty rows.
SparseMatrix<Number> sharing(const Context& context, const BlockRows& pattern, FollowedBlock::Arrays arrays) {
  const Array<PetscInt> offsets(context, pattern.offsets());
  const std::span values(reinterpret_cast<Number*>(arrays.values), pattern.columns().size());
  return SparseMatrix<Number>::wrap_csr(context, pattern.rows(), pattern.cols(), offsets.device_read(),
                                        {arrays.columns, pattern.entries()}, values, Memory::device);
}

SparseMatrix<Number> zeros_on(const Context& context, const BlockRows& pattern) {
  return SparseMatrix<Number>::from_csr(context, pattern.rows(), pattern.cols(), pattern.offsets(),
                                        pattern.columns(), std::vector<Number>(pattern.entries()));
}

bool has_pattern(const SparseMatrix<Number>& matrix, const BlockRows& pattern) {
  return matrix.cols() == pattern.cols() && matrix.entries() == pattern.entries() &&
         std::ranges::equal(matrix.row_offsets().host_read(), pattern.offsets()) &&
         std::ranges::equal(matrix.columns().host_read(), pattern.columns());
}

}  // namespace

bool FollowedBlock::follow(const Context& context, Mat block, Storage storage, bool values_are_new) {
  const BlockRows pattern(block);
  const bool may_share = storage == Storage::shared && pattern.is_lent() && pattern.entries() > 0;
  const Identity identity{get(PetscObjectGetId, as_object(block)), get(MatGetNonzeroState, block),
                          pattern.columns().data(), pattern.entries(),
                          may_share ? arrays_to_share(context, block) : Arrays{}};
  // A copy also serves another matrix of the same pattern.
  const bool are_both_copied = !is_shared() && identity.shared.values == nullptr;
  const bool is_known = pattern.is_lent() && identity == identity_;
  const bool is_new = !matrix_ || !(is_known || (are_both_copied && has_pattern(*matrix_, pattern)));
  identity_ = identity;
  if (is_new) {
    matrix_.reset();
    matrix_ = is_shared() ? sharing(context, pattern, identity.shared) : zeros_on(context, pattern);
  }
  if (!is_shared() && (is_new || values_are_new)) copy_values(block, pattern, matrix_->values());
  if (is_shared() && values_are_new) matrix_->values_changed();
  return is_new;
}

}  // namespace resolvent::petsc
