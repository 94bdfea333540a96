// Matrices that have a block triangular form.

#include <gmock/gmock.h>

#include <random>

#include "direct_systems.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::testing {
namespace reducible_test {
namespace {

template <class T>
class Reducible : public ::testing::Test {};
TYPED_TEST_SUITE(Reducible, Scalars);

/// Upwind elements of two unknowns on a square, in a shuffled order. A wind of 1 or −1 leaves the couplings
/// in the other direction as stored zeros, and one of 0 has both.
template <class T>
HostMatrix<T> advection(int side, int wind, bool shuffles_rows_apart = false) {
  const auto grid = dominant_matrix<T>(stencil(side, side), Symmetry::none);
  const Index n = 2 * grid.rows();
  Entries<T> entries(n);
  grid.for_each_entry([&](Index row, Index k) {
    const Index column = grid.columns[k];
    const T value = wind * (row - column) < 0 ? T{} : grid.values[k];
    entries[2 * row][2 * column] = entries[2 * row + 1][2 * column + 1] = value;
    entries[2 * row][2 * column + 1] = value * scalar<T>(0.25);
    entries[2 * row + 1][2 * column] = value * scalar<T>(-0.5);
  });
  return in_order(entries, shuffles_rows_apart ? natural_order(n) : shuffled_order(n), shuffled_order(n));
}

/// One application of the factors finds a known x, and so does a solve in each form. Returns their entries.
template <class T>
Index expect_exact(Solver<T>& solver, const SparseMatrix<T>& a) {
  const double allowed = std::is_same_v<Real<T>, float> ? 1e-3 : 1e-9;
  const Vector<T> known(a.context(), random_values<T>(a.rows(), 5));
  Vector<T> b(a.context(), a.rows());
  Vector<T> x = poisoned<T>(a.context(), a.rows());
  a.multiply(known, b);
  solver.precondition(b, x);
  x.axpy(-1, known);
  EXPECT_LE(x.norm_infinity(), allowed);
  Index entries = 0;
  for (const Form form : {Form::plain, Form::transposed, Form::adjoint}) {
    a.multiply(known, b, {.form = form});
    const Report report = solver.solve(b, x, form);
    EXPECT_TRUE(report.converged()) << report.detail;
    EXPECT_EQ(report.iterations, 1);
    x.axpy(-1, known);
    EXPECT_LE(x.norm_infinity(), allowed) << static_cast<int>(form);
    entries = report.factors.value().entries;
  }
  return entries;
}

constexpr const char* by_lu = "-ksp_type preonly -pc_type lu";

TYPED_TEST(Reducible, UpwindElementsHaveNoFillOnTheCpu) {
  for (const bool shuffles_rows_apart : {false, true}) {
    const auto host = advection<TypeParam>(30, 1, shuffles_rows_apart);
    const auto check = [&](const Context& context) {
      const auto a = host.on(context);
      Solver<TypeParam> solver(a, by_lu);
      const Index entries = expect_exact(solver, a);
      if (context.device() == Device::cpu) {
        EXPECT_EQ(entries, host.entries() - std::ranges::count(host.values, TypeParam{}));
      }
    };
    check(Context::cpu(5));
    on_every_device(check);
  }
}

// Large blocks are shared among the threads, and their weak diagonals delay pivots.
TEST(BlockTriangular, StagesHoldBlocksOfAnySize) {
  std::mt19937 random(1);
  Entries<double> entries;
  Index apart = 0;
  for (const int side : {2, 40, 1, 1, 35, 30, 3, 1, 38}) {
    const auto block = saddle_point<double>(side, 1e-3, true);
    apart +=
        SparseFactorisation<double>(block.on(Context::cpu()), Preconditioner::lu).summary().value().entries;
    const Index first = std::ssize(entries);
    entries.resize(first + block.rows());
    block.for_each_entry(
        [&](Index row, Index k) { entries[first + row][first + block.columns[k]] = block.values[k]; });
    for (Index row = first; first > 0 && side != 30 && row < std::ssize(entries); row += 2)
      entries[row][static_cast<Index>(random() % first)] = 0.1;
  }
  const Order order = shuffled_order(std::ssize(entries));
  for (const int threads : {1, 2, 7}) {
    const auto a = in_order(entries, order, order).on(Context::cpu(threads));
    Solver<double> solver(a, by_lu);
    EXPECT_LE(expect_exact(solver, a), 1.3 * apart);
  }
}

TEST(BlockTriangular, FollowsAWindThatTurns) {
  auto a = advection<double>(20, 1).on(Context::cpu(2));
  Solver<double> solver(a, by_lu);
  for (const int wind : {1, -1, 1, 0}) {
    std::ranges::copy(advection<double>(20, wind).values, a.values().host_overwrite().begin());
    EXPECT_EQ(expect_exact(solver, a) < a.entries(), wind != 0);
  }
}

TEST(BlockTriangular, IsLeftOutWhereTheTrianglesOrAnOrderAreWanted) {
  const auto a = advection<double>(12, 1).on(Context::cpu());
  Solver<double> solver(a, std::string(by_lu) + " -pc_factor_mat_ordering_type amd");
  EXPECT_GT(expect_exact(solver, a), a.entries());
  EXPECT_GT(SparseFactorisation<double>(a, Preconditioner::lu).summary().value().entries, a.entries());
}

TEST(BlockTriangular, SingularBlockIsReported) {
  const Context context = Context::cpu();
  Solver<double> solver(small_matrix<double>({{2, 0, 0}, {1, 1, 2}, {1, 2, 4}}).on(context), by_lu);
  Vector<double> x(context, 3);
  const Report report = solver.solve(Vector<double>(context, std::vector<double>{1, 1, 0}), x);
  EXPECT_FALSE(report.converged());
  EXPECT_THAT(report.detail, ::testing::HasSubstr("singular"));
}

}  // namespace
}  // namespace reducible_test
}  // namespace resolvent::testing
