// Block ILU, and point-block Jacobi with blocks of different sizes.

#include "solver/application_problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

/// Random blocks of these sizes, on the diagonal and so far from it. A diagonal block is dominated by its
/// antidiagonal, and has zeros on its diagonal elsewhere, so that it needs pivoting.
template <class T>
HostMatrix<T> banded_blocks(const std::vector<Index>& sizes, Index reach) {
  std::vector<Index> block_of;
  std::vector<Index> mirrored;
  for (Index block = 0; const Index size : sizes) {
    const Index last = std::ssize(block_of) + size - 1;
    for (Index k = 0; k < size; ++k) mirrored.push_back(last - k);
    block_of.insert(block_of.end(), size, block++);
  }
  const Index n = std::ssize(block_of);
  const auto noise = random_values<std::complex<double>>(n * n, 5);
  EntriesByRow rows(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      if (std::abs(block_of[i] - block_of[j]) <= reach)
        rows[i][j] = j == mirrored[i] ? 20.0 : i == j ? 0.0 : noise[i * n + j];
    }
  }
  return host_matrix_of<T>(rows, n);
}

template <class T>
void expect_exact_inverse(Solver<T>& solver, const Context& context, const HostMatrix<T>& a) {
  const std::vector<T> right = random_values<T>(a.rows(), 2);
  Vector<T> x(context, a.rows());
  solver.precondition(Vector<T>(context, rounded_product(a, right)), x);
  EXPECT_LE(relative_error(x.to_host(), right), 100 * roundoff<T>);
  Vector<T> b(context, a.rows());
  a.on(context).multiply(Vector<T>(context, right), b, {.form = Form::adjoint});
  solver.precondition(b, x, Form::adjoint);
  EXPECT_LE(relative_error(x.to_host(), right), 100 * roundoff<T>);
}

template <class T>
class BlockPreconditioners : public ::testing::Test {};
TYPED_TEST_SUITE(BlockPreconditioners, Scalars);

TYPED_TEST(BlockPreconditioners, BlockIluIsExactForABlockTridiagonalMatrix) {
  const auto a = banded_blocks<TypeParam>(std::vector<Index>(15, 3), 1);
  on_every_device([&](const Context& context) {
    for (const char* ordering : {"natural", "rcm", "multicolor -pc_factor_levels 15"}) {
      Solver<TypeParam> solver(a.on(context),
                               std::string("-pc_type bilu -pc_factor_mat_ordering_type ") + ordering);
      expect_exact_inverse(solver, context, a);
      EXPECT_THAT(solver.view(), HasSubstr("block size 3"));
    }
  });
}

TYPED_TEST(BlockPreconditioners, VariableBlocksAreGivenOrFound) {
  const auto a = banded_blocks<TypeParam>({2, 1, 5, 3, 3, 40, 4}, 0);
  on_every_device([&](const Context& context) {
    Solver<TypeParam> solver(a.on(context), "-pc_type vpbjacobi");
    expect_exact_inverse(solver, context, a);
    EXPECT_THAT(solver.view(), HasSubstr("7 blocks, found"));
    solver.set_block_sizes(std::vector{8, 6, 44});
    expect_exact_inverse(solver, context, a);
    EXPECT_THAT(solver.view(), HasSubstr("3 blocks, as given"));
  });
}

TEST(BlockPreconditioner, ALongRunOfEqualRowsIsCut) {
  Solver<double> solver(with_random_values<double>(banded_blocks<double>({200}, 0)).on(contexts().back()),
                        "-pc_type vpbjacobi");
  solver.set_up();
  EXPECT_THAT(solver.view(), HasSubstr("4 blocks"));
}

TEST(BlockPreconditioner, NamesBadSizesAndSingularBlocks) {
  const auto a =
      small_matrix<double>({{1, 0, 0, 0}, {0, 1, 0, 1}, {0, 0, 1, 2}, {1, 0, 2, 4}}).on(contexts().back());
  const auto names = [](const char* text) {
    return ::testing::ThrowsMessage<FactorisationError>(HasSubstr(text));
  };
  Solver<double> solver(a, "-pc_type vpbjacobi");
  expect_refusal([&] { solver.set_block_sizes(std::vector{2, 1}); }, "the sum of the sizes is 3");
  expect_refusal([&] { solver.set_block_sizes(std::vector{4, 0}); }, "block 1, counted from 0, has size 0");
  solver.set_block_sizes(std::vector{1, 1, 2});
  EXPECT_THAT([&] { solver.set_up(); }, names("starts at row 2"));
  EXPECT_THAT([&] { Solver<double>(a, "-pc_type bilu -mat_block_size 2").set_up(); },
              names("block that holds row 2"));
  expect_refusal([] { parse_options("-pc_type bilu -pc_factor_drop_tolerance 0.1"); }, "goes only with ilu");
}

}  // namespace
}  // namespace resolvent::testing
