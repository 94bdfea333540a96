#include "operands/followed_matrix.hpp"

#include "errors.hpp"

namespace resolvent::petsc {

namespace {

bool derives_from(Mat matrix, const char* type) {
  PetscBool derives = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(as_object(matrix), type, &derives));
  return derives == PETSC_TRUE;
}

}  // namespace

bool is_aij(Mat matrix) { return derives_from(matrix, MATSEQAIJ) || derives_from(matrix, MATMPIAIJ); }

Blocks blocks_of(Mat matrix) {
  if (!is_aij(matrix)) {
    const char* type = get(MatGetType, matrix);
    throw Unsupported(
        std::string("a matrix of type ") + (type != nullptr ? type : "(none)") +
        " is unsupported; it must be AIJ, as with -mat_type aij or -dm_mat_type aij. With -pc_type "
        "resolvent alone, only the preconditioner's matrix must be");
  }
  if (get(MatAssembled, matrix) == PETSC_FALSE) throw InputError("the matrix is not assembled");
  Blocks blocks{matrix};
  if (derives_from(matrix, MATMPIAIJ))
    check(MatMPIAIJGetSeqAIJ(matrix, &blocks.local, &blocks.off_rank, &blocks.ghost_columns));
  int ranks = 0;
  MPI_Comm_size(PetscObjectComm(as_object(matrix)), &ranks);
  return ranks > 1 ? blocks : Blocks{blocks.local};
}

bool on_any_rank(Mat matrix, bool holds) {
  int any = holds ? 1 : 0;
  // PETSc has MPI return its errors.
  if (MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, PetscObjectComm(as_object(matrix))) !=
      MPI_SUCCESS)
    throw Error("MPI cannot reduce over the matrix's ranks");
  return any != 0;
}

bool FollowedMatrix::follow(const Context& context, Mat source, bool values_are_new) {
  const Blocks blocks = blocks_of(source);
  bool is_new = local_.follow(context.local(), blocks.local, values_are_new);
  if (blocks.off_rank == nullptr) return is_new;

  is_new |= off_rank_.follow(context.local(), blocks.off_rank, values_are_new);
  const PetscObjectState pattern_state = get(MatGetNonzeroState, source);
  is_new |= std::exchange(pattern_state_, pattern_state) != pattern_state;
  if (!on_any_rank(source, is_new)) return false;

  const auto rows = RowLayout::from_local_rows(context, local_.matrix().rows());
  const auto cols = RowLayout::from_local_rows(context, local_.matrix().cols());
  joined_ = SparseMatrix<Number>::from_blocks(rows, cols, local_.matrix(), off_rank_.matrix(),
                                              {blocks.ghost_columns, off_rank_.matrix().cols()});
  return true;
}

}  // namespace resolvent::petsc
