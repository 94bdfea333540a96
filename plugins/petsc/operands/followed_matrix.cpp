#include "operands/followed_matrix.hpp"

#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

void require_assembled(Mat matrix) {
  if (get(MatAssembled, matrix) == PETSC_FALSE) throw InputError("the matrix is not assembled");
}

}  // namespace

Change FollowedMatrix::follow(const Context& context, Mat source) {
  require_assembled(source);
  if (tracker_.has_changed(source)) return take(context, source);
  // On a GPU, PETSc may have moved the arrays that are shared, or may still be working on them.
  const bool may_share_gpu = storage_ == Storage::shared && !is_converted_ && context.device() == Device::gpu;
  return may_share_gpu ? follow_blocks(context, source, storage_, false) : Change::none;
}

Change FollowedMatrix::take(const Context& context, Mat source) {
  require_assembled(source);
  is_converted_ = !is_aij(source);
  if (has_row_blocks(source)) return follow_blocks(context, source, storage_, true);

  Mat aij = converted_.update(source);
  tracker_.overlook_count(source);
  const Change change =
      follow_blocks(context, aij, converted_.is_reusable() ? storage_ : Storage::copied, true);
  if (!converted_.is_reusable()) converted_ = {};
  return change;
}

Change FollowedMatrix::follow_blocks(const Context& context, Mat source, Storage storage,
                                     bool values_are_new) {
  const Change of_values = values_are_new ? Change::values : Change::none;
  const Blocks blocks = blocks_of(source);
  bool is_new = local_.follow(context.local(), blocks.local, storage, values_are_new);
  if (blocks.off_rank == nullptr) return is_new ? Change::pattern : of_values;

  is_new |= off_rank_.follow(context.local(), blocks.off_rank, storage, values_are_new);
  std::vector<PetscInt> ghosts = ghost_columns_of(blocks);
  if (!on_any_rank(ranks_of(source), is_new || ghosts != ghost_columns_)) return of_values;

  ghost_columns_ = std::move(ghosts);
  const auto rows = RowLayout::from_local_rows(context, local_.matrix().rows());
  const auto cols = RowLayout::from_local_rows(context, local_.matrix().cols());
  joined_ =
      SparseMatrix<Number>::from_blocks(rows, cols, local_.matrix(), off_rank_.matrix(), ghost_columns_);
  return Change::pattern;
}

const char* FollowedMatrix::treatment() const {
  if (is_converted_) return "converted";
  return local_.is_shared() ? "used in place" : "copied";
}

}  // namespace resolvent::petsc
