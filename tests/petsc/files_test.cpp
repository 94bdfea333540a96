// PETSc reads the binary files that Resolvent writes, and the other way round.

#include "petsc/petsc_user.hpp"
#include "resolvent/io.hpp"
#include "support/scalars.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

using Entry = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal, std::complex<PetscReal>>;

/// Each rank has a folder of its own, so its PETSc objects are its own too.
class Files : public ::testing::Test {
 protected:
  template <class Object>
  Owned<PetscViewer> written_by_us(const Object& object) {
    write(folder.path("ours.petsc"), object, {.wide_indices = sizeof(PetscInt) == 8});
    return viewer_of("ours.petsc", FILE_MODE_READ);
  }

  Owned<PetscViewer> viewer_of(const std::string& name, PetscFileMode mode) {
    Owned<PetscViewer> viewer;
    ok(PetscViewerBinaryOpen(PETSC_COMM_SELF, folder.path(name).c_str(), mode, viewer.place()));
    return viewer;
  }

  static Owned<Mat> load_matrix(PetscViewer viewer, MatType type) {
    Owned<Mat> matrix;
    ok(MatCreate(PETSC_COMM_SELF, matrix.place()));
    ok(MatSetType(matrix, type));
    ok(MatLoad(matrix, viewer));
    return matrix;
  }

  /// Column after column.
  static std::vector<Entry> entries_of(Mat matrix) {
    PetscInt rows = 0;
    PetscInt cols = 0;
    ok(MatGetSize(matrix, &rows, &cols));
    std::vector<Entry> entries(rows * cols);
    for (PetscInt k = 0; k < rows * cols; ++k)
      ok(MatGetValue(matrix, k % rows, k / rows, reinterpret_cast<PetscScalar*>(&entries[k])));
    return entries;
  }

  const Context context = Context::cpu();
  const std::vector<Entry> v = random_values<Entry>(6, 1);
  ScratchFolder folder;
};

TEST_F(Files, ASparseMatrixBothWays) {
  // The second row is empty.
  const auto ours =
      SparseMatrix<Entry>::from_csr(context, 3, 4, std::vector{0, 4, 4, 6}, std::vector{0, 1, 2, 3, 1, 2}, v);
  const std::vector<Entry> expected{v[0], 0, 0, v[1], 0, v[4], v[2], 0, v[5], v[3], 0, 0};
  const auto petscs = load_matrix(written_by_us(ours), MATSEQAIJ);
  EXPECT_EQ(entries_of(petscs), expected);

  ok(MatView(petscs, viewer_of("petscs.bin", FILE_MODE_WRITE)));
  const auto read_back = read_dense<Entry>(context, folder.path("petscs.bin"));
  const auto on_host = read_back.host_read();
  EXPECT_EQ(std::vector(on_host.data(), on_host.data() + read_back.rows() * read_back.cols()), expected);
}

TEST_F(Files, UnsortedAndRepeatedColumns) {
  const auto ours =
      SparseMatrix<Entry>::from_csr(context, 3, 4, std::vector{0, 4, 4, 6}, std::vector{3, 0, 3, 1, 2, 1}, v);
  const std::vector<Entry> expected{v[1], 0, 0, v[3], 0, v[5], 0, 0, v[4], v[0] + v[2], 0, 0};
  EXPECT_EQ(entries_of(load_matrix(written_by_us(ours), MATSEQAIJ)), expected);
}

TEST_F(Files, ADenseMatrix) {
  DenseMatrix<Entry> ours(context, 3, 2);
  std::ranges::copy(v, ours.host_overwrite().data());
  EXPECT_EQ(entries_of(load_matrix(written_by_us(ours), MATSEQDENSE)), v);
}

TEST_F(Files, AVectorBothWays) {
  const Owned<Vec> petscs;
  ok(VecCreate(PETSC_COMM_SELF, petscs.place()));
  ok(VecLoad(petscs, written_by_us(Vector<Entry>(context, v))));
  const std::vector<PetscInt> all{0, 1, 2, 3, 4, 5};
  std::vector<Entry> loaded(all.size());
  ok(VecGetValues(petscs, 6, all.data(), reinterpret_cast<PetscScalar*>(loaded.data())));
  EXPECT_EQ(loaded, v);

  ok(VecView(petscs, viewer_of("petscs.bin", FILE_MODE_WRITE)));
  EXPECT_EQ(read_vector<Entry>(context, folder.path("petscs.bin")).to_host(), v);
}

}  // namespace
}  // namespace resolvent::testing
