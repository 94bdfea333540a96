#include "distributed/sparse/spread.hpp"
#include "eigenpairs/known_spectra.hpp"

namespace resolvent::testing {
namespace {

/// One of the uneven shares is empty.
template <class T>
void expect_smallest_on_ranks(const KnownSpectrum& problem, const EigenOptions& options) {
  on_every_group([&](const Context& context) {
    const RowLayout rows = context.ranks() % 2 == 1 ? RowLayout::even(context, problem.rows)
                                                    : uneven_layout(context, problem.rows);
    const SparseMatrix<T> a = spread(matrix_of<T>(problem.a, problem.rows), {rows, rows});
    const auto found =
        problem.b.empty()
            ? eigenpairs(a, options)
            : eigenpairs(a, spread(matrix_of<T>(problem.b, problem.rows), {rows, rows}), options);
    expect_pairs(problem, found, problem.smallest(options.count));
  });
}

TEST(DistributedEigenpairs, ComeFromEveryMethod) {
  const KnownSpectrum cube = laplacian_cube(4);
  expect_smallest_on_ranks<double>(cube, {.count = 4});
  expect_smallest_on_ranks<Complex>(cube, {.count = 4, .method = EigenMethod::lobpcg});
  expect_smallest_on_ranks<float>(cube, {.count = 3, .method = EigenMethod::lanczos});
}

TEST(DistributedEigenpairs, CopeWithFreeAndWithHeldBodies) {
  for (const BarEnds ends : {BarEnds::free, BarEnds::identity_rows})
    expect_smallest_on_ranks<double>(steel_bars(2, 20, ends),
                                     {.count = 4, .solver = parse_options("-pc_type gamg")});
}

TEST(DistributedEigenpairs, StopOnAllRanksIfOneAsks) {
  const KnownSpectrum cube = laplacian_cube(4);
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, cube.rows);
    const SparseMatrix<double> a = spread(matrix_of<double>(cube.a, cube.rows), {rows, rows});
    EigenOptions options{.count = 2, .method = EigenMethod::lanczos};
    if (is_last(context)) options.heartbeat = [](const Iterate& at) { return at.iteration < 3; };
    EXPECT_EQ(eigenpairs(a, options).report.reason, StopReason::interrupted);
    if (context.ranks() == 1) return;
    EXPECT_THROW(std::ignore = eigenpairs(a, {.count = 1 + context.rank()}), InputError);
  });
}

}  // namespace
}  // namespace resolvent::testing
