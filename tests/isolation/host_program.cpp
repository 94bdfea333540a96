// A program that has functions of its own under the names of our dependencies'. See rivals.cpp.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "resolvent/resolvent.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

constexpr Index unknowns = 400;

SparseMatrix<double> chain() {
  std::vector<Index> rows, columns;
  std::vector<double> values;
  for (Index row = 0; row < unknowns; ++row) {
    for (Index column = std::max<Index>(row - 1, 0); column < std::min(row + 2, unknowns); ++column) {
      rows.push_back(row);
      columns.push_back(column);
      values.push_back(row == column ? 3 : -1);
    }
  }
  return SparseMatrix<double>::from_triplets(Context::cpu(1), unknowns, unknowns, rows, columns, values);
}

template <class Solve>
void expect_finds_ones(Solve solve) {
  const auto matrix = chain();
  Vector<double> x(matrix.context(), unknowns), b(matrix.context(), unknowns);
  x.set(1);
  matrix.multiply(x, b);
  x.set(0);
  EXPECT_TRUE(solve(matrix, b, x).converged());
  x.shift(-1);
  EXPECT_LE(x.norm_infinity(), 1e-13);
}

TEST(Isolation, BlasAndLapack) {
  expect_finds_ones(
      [](const auto& matrix, const auto& b, auto& x) { return direct_solve(to_dense(matrix), b, x); });
}

TEST(Isolation, Zlib) {
  const ScratchFolder folder;
  expect_finds_ones([&](const auto& matrix, const auto& b, auto& x) {
    write(folder.path("A.mtx.gz"), matrix);
    return Solver<double>(read_sparse<double>(matrix.context(), folder.path("A.mtx.gz")), "-pc_type lu")
        .solve(b, x);
  });
  EXPECT_TRUE(folder.get("A.mtx.gz").starts_with("\x1f\x8b"));
}

TEST(Isolation, Fmt) { EXPECT_NE(to_string(Iterate{.iteration = 1234}).find("1234"), std::string::npos); }

// This comes last, when all have been loaded.
TEST(Isolation, TheProgramSeesNoneOfOurs) {
  for (const char* name : {"cblas_dgemm", "dgemm_", "LAPACKE_dpotrf_work", "gzopen"})
    EXPECT_EQ(dlsym(RTLD_DEFAULT, name), nullptr) << name;
}

}  // namespace
}  // namespace resolvent::testing
