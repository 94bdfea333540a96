// New values for complete factors. This program counts its allocations.

#include <atomic>
#include <cstdlib>

#include "direct_systems.hpp"
#include "resolvent/solver.hpp"

namespace {
std::atomic<long> allocations = 0;
}

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace resolvent::testing {
namespace {

template <class T>
void set_values(SparseMatrix<T>& matrix, const std::vector<T>& values) {
  std::ranges::copy(values, matrix.values().host_overwrite().begin());
}

template <class T>
void expect_no_allocation(const HostMatrix<T>& a, Preconditioner kind, int threads) {
  const Context context = Context::cpu(threads);
  SparseMatrix<T> matrix = a.on(context);
  SparseFactorisation<T> factors(matrix, kind);
  expect_inverts(factors, matrix);
  const Vector<T> b(context, random_values<T>(a.rows(), 1));
  Vector<T> x(context, a.rows());
  factors.solve(b, x);
  for (const double scale : {2.0, 0.25}) {  // These leave the pivots as they were.
    matrix.scale(scalar<T>(scale));
    const Tally tally(context);
    const long before = allocations;
    factors.factor();
    EXPECT_EQ(allocations - before, 0) << to_string(kind) << " on " << threads << " threads";
    factors.solve(b, x);
    EXPECT_EQ(tally.allocations(), 0);
    expect_inverts(factors, matrix);
  }
}

template <class T>
class Refactoring : public ::testing::Test {};
using RealAndComplex = ::testing::Types<double, std::complex<float>>;
TYPED_TEST_SUITE(Refactoring, RealAndComplex);

TYPED_TEST(Refactoring, AllocatesNothingOnTheCpu) {
  using T = TypeParam;
  const auto general = dominant_matrix<T>(stencil(40, 40), Symmetry::none);
  const auto definite = dominant_matrix<T>(stencil(40, 40), Symmetry::hermitian);
  const auto shuffled = in_order(entries_of(general), shuffled_order(1600), natural_order(1600));
  const auto saddle = saddle_point<T>(25, 1e-4, true);
  for (const int threads : {1, 3}) {
    expect_no_allocation(definite, Preconditioner::cholesky, threads);
    expect_no_allocation(general, Preconditioner::lu, threads);
    expect_no_allocation(shuffled, Preconditioner::lu, threads);
    expect_no_allocation(saddle, Preconditioner::ldlt, threads);
  }
}

TEST(NewValues, GetNewScalesOrPivotsWhereTheOldOnesFail) {
  const Context context = Context::cpu(3);
  const auto a = saddle_point<double>(20, 1, true);
  SparseMatrix<double> matrix = a.on(context);
  for (const Preconditioner kind : {Preconditioner::lu, Preconditioner::ldlt}) {
    SparseFactorisation<double> factors(matrix, kind);
    for (const double epsilon : {1.0, 0.3, 1e-9, 0.0, 1e-9, 2.0}) {
      set_values(matrix, saddle_point<double>(20, epsilon, true).values);
      expect_inverts(factors, matrix);
    }
  }
}

TEST(NewValues, AreRefusedForALackOfSymmetryOrANewZero) {
  auto matrix = small_matrix<double>({{1, 1, 1}, {1, 1e-9, 0}, {1, 0, 1e-9}}).on(Context::cpu());
  SparseFactorisation<double> factors(matrix, Preconditioner::ldlt);
  factors.factor();
  set_values(matrix, {1, 1.5, 1, 1, 1e-9, 1, 1e-9});
  EXPECT_THROW(factors.factor(), InputError);
  set_values(matrix, {1, 1, 1, 1, 0, 1, 0});
  EXPECT_THROW(factors.factor(), FactorisationError);
}

// The pattern holds a grid twice, with shuffled rows and with shuffled columns, and each has the values in
// turn. An order for the one is no better than a random one for the other.
TEST(NewValues, GetAnOrderOfTheirOwnWhereTheMatchingChanges) {
  constexpr Index size = 1600;
  const auto grid = entries_of(dominant_matrix<double>(stencil(40, 40), Symmetry::none));
  const Order shuffled = shuffled_order(size);
  const std::array parts{entries_of(in_order(grid, shuffled, natural_order(size))),
                         entries_of(in_order(grid, natural_order(size), shuffled))};
  const auto with_part = [&](int own) {
    Entries<double> entries = parts[own];
    for (Index row = 0; row < size; ++row) {
      for (const auto& entry : parts[1 - own][row]) entries[row][entry.first] += 0;
    }
    return in_order(entries, natural_order(size), natural_order(size));
  };
  on_every_device([&](const Context& context) {
    SparseMatrix<double> matrix = with_part(0).on(context);
    const Vector<double> b(context, random_values<double>(size, 1));
    Vector<double> x(context, size);
    Solver<double> solver(matrix);
    const Index first = solver.solve(b, x).factors.value().entries;
    set_values(matrix, with_part(1).values);
    EXPECT_LE(solver.solve(b, x).factors.value().entries, 1.2 * first);
  });
}

}  // namespace
}  // namespace resolvent::testing
