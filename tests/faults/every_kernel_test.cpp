// As many kernels as possible, each on a tiny input: what compute-sanitizer's racecheck and initcheck, which
// are too slow for the other suites, have time for.

#include <numeric>

#include "dense/reference.hpp"
#include "multigrid/problems.hpp"
#include "resolvent/resolvent.hpp"
#include "solver/application_problems.hpp"
#include "support/saddle_points.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class EveryKernel : public ::testing::Test {};
using RealAndComplex = ::testing::Types<double, std::complex<float>>;
TYPED_TEST_SUITE(EveryKernel, RealAndComplex);

template <class T>
Reference tabulated(const HostMatrix<T>& a) {
  Reference table{a.rows(), a.cols};
  a.for_each_entry([&](Index row, Index k) { table(row, a.columns[k]) += exact(a.values[k]); });
  return table;
}

template <class T>
Reference tabulated(const SparseMatrix<T>& a) {
  return reference_of(to_dense(a));
}

template <class T>
Reference tabulated(const Vector<T>& x) {
  return reference_of(as_matrix(x));
}

template <class T>
Reference tabulated(const DenseMatrix<T>& a) {
  return reference_of(a);
}

template <template <class> class Object, class T>
::testing::AssertionResult holds(const Object<T>& object, const Reference& expected) {
  return is_near(tabulated(object), expected, 50 * roundoff<T> * norm(expected));
}

template <class T>
::testing::AssertionResult is_about(T found, Exact expected) {
  return is_near({1, 1, {exact(found)}}, {1, 1, {expected}}, 500 * roundoff<T> * (1 + std::abs(expected)));
}

Reference diagonal_matrix(const Reference& d) {
  return tabulate(d.rows, d.rows, [&](Index i, Index j) { return i == j ? d(i, 0) : 0; });
}

template <class T>
DenseMatrix<T> random_matrix(const Context& context, Index rows, Index cols) {
  DenseMatrix<T> a(context, rows, cols);
  a.set_random(rows + cols);
  return a;
}

std::vector<Index> backwards(Index size) {
  std::vector<Index> indices(size);
  std::iota(indices.rbegin(), indices.rend(), 0);
  return indices;
}

/// More than one team, and a last warp that is not full.
constexpr Index tiny_length = 300;

TYPED_TEST(EveryKernel, UpdatesVectors) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    DenseMatrix<T> pair = random_matrix<T>(context, tiny_length, 2);
    pair.column(0).shift(1);
    const Vector<T> x = pair.column(0);
    const Reference original = tabulated(x);
    Vector<T> y = poisoned<T>(context, tiny_length);
    y.set_random(1);
    EXPECT_NEAR(std::real(y.sum()) / tiny_length, 0.5, 0.1);
    y.set(3);
    y.pointwise_multiply(y, x);
    y.scale(2);
    y.axpy(-1, x);
    y.axpby(1, x, 2);
    y.axpbypcz(1, x, 2, x, 1);
    EXPECT_TRUE(holds(y, 14 * original));
    y.pointwise_divide(y, x);
    y.reciprocal();
    y.swap_values(pair.column(1));
    EXPECT_TRUE(is_about(pair.column(1).sum(), tiny_length / 14.0L));

    const IndexList listed(context, backwards(tiny_length));
    Vector<T> z(context, tiny_length);
    z.gather(x, listed);
    y.scatter(z, listed);
    y.scatter_add(z, listed);
    y.conjugate();
    EXPECT_TRUE(holds(y, 2 * formed(original, Form::conjugated)));
    y.abs();
    EXPECT_TRUE(is_about(y.sum(), 2 * norm_1(original)));
  });
}

TYPED_TEST(EveryKernel, MeasuresVectors) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const DenseMatrix<T> basis = random_matrix<T>(context, tiny_length, 16);
    const Vector<T> x = basis.column(0);
    const Reference column = tabulated(x);
    const long double length = norm(column);
    EXPECT_TRUE(is_about(x.norm(), length));
    EXPECT_TRUE(is_about(x.norm_1(), norm_1(column)));
    EXPECT_TRUE(is_about(x.norms_1_and_2().two, length));
    EXPECT_TRUE(is_about(x.norm_infinity(), norm_1(formed(column, Form::transposed))));
    EXPECT_EQ(x.max().value, std::ranges::max(column.values, {}, [](Exact v) { return v.real(); }).real());
    EXPECT_TRUE(is_about(dot(x, x), length * length));
    EXPECT_TRUE(is_about(dot_and_norm(x, x).norm, length));
    EXPECT_TRUE(is_about(dot_unconjugated(x, x), (formed(column, Form::transposed) * column)(0, 0)));
    for (const Index count : {2, 4, 8, 16}) {
      std::vector<Vector<T>> columns;
      for (Index j = 0; j < count; ++j) columns.push_back(basis.column(j));
      Vector<T> projected = x.duplicate();
      projected.multi_axpy(multi_dot<T>(columns, x), columns);
      const Reference used = tabulated(basis.view(0, 0, tiny_length, count));
      EXPECT_TRUE(holds(projected, column + used * (formed(used, Form::adjoint) * column)));
    }
  });
}

TYPED_TEST(EveryKernel, AppliesFunctionsToVectors) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    Vector<T> x = poisoned<T>(context, tiny_length);
    x.set_random(1, 1, 2);
    Vector<T> y = x.duplicate();
    y.log();
    y.exp();
    y.sqrt();
    y.pow(4);
    y.pointwise_max(x, y);
    EXPECT_TRUE(holds(y, diagonal_matrix(tabulated(x)) * tabulated(x)));
  });
}

TYPED_TEST(EveryKernel, KeepsScalarsOnTheDevice) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const Vector<T> x = random_matrix<T>(context, tiny_length, 1).column(0);
    const Reference column = tabulated(x);
    DeviceScalar<T> length(context);
    DeviceScalar<T> largest(context);
    x.norm(length);
    x.norm_infinity(largest);
    Vector<T> y = x.duplicate();
    y.axpy(largest / length, x);
    y.multi_axpy(length, std::span(&x, 1));
    EXPECT_TRUE(
        holds(y, (1 + norm_1(formed(column, Form::transposed)) / norm(column) + norm(column)) * column));
  });
}

TYPED_TEST(EveryKernel, ChangesAndMeasuresDenseMatrices) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const DenseMatrix<T> a = random_matrix<T>(context, 37, 37);
    const Reference table = tabulated(a);
    const Reference d = diagonal_matrix(tabulated(a.column(0)));
    DenseMatrix<T> b = a.duplicate(Form::adjoint);
    b.scale(2);
    b.shift(1);
    b.axpy(3, a);
    b.scale_rows(a.column(0));
    EXPECT_TRUE(holds(b, d * (2 * formed(table, Form::adjoint) + identity(37, 37) + 3 * table)));
    b.set(0);
    b.set_diagonal(a.column(0));
    EXPECT_TRUE(holds(b, d));
    EXPECT_TRUE(holds(to_sparse(b), d));
    EXPECT_TRUE(is_about(a.norm(), norm(table)));
    EXPECT_TRUE(is_about(a.norm_1(), norm_1(table)));
    EXPECT_TRUE(is_about(a.column_norms().norm(), norm(table)));
  });
}

TYPED_TEST(EveryKernel, FactorsDenseMatrices) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    constexpr Index n = 70;
    DenseMatrix<T> a = random_matrix<T>(context, n, n);
    a.axpy(1, a.duplicate(Form::adjoint));
    a.shift(n);
    DenseMatrix<T> symmetric = a.duplicate(Form::transposed);
    symmetric.axpy(1, a);
    const auto expect_solves = [&](const DenseMatrix<T>& matrix, const DenseFactorisation<T>& factors) {
      for (const Index count : {1, 2}) {
        const DenseMatrix<T> b = random_matrix<T>(context, n, count);
        DenseMatrix<T> x = poisoned<T>(context, n, count);
        factors.solve(b, x);
        EXPECT_TRUE(holds(b, tabulated(matrix) * tabulated(x)));
      }
    };
    expect_solves(a, DenseLu<T>(a));
    expect_solves(a, DenseCholesky<T>(a));
    expect_solves(a, DenseQr<T>(a));
    expect_solves(symmetric, DenseLdlt<T>(symmetric));
    Vector<T> x(context, n);
    EXPECT_TRUE(direct_solve(a, a.column(1).duplicate(), x).converged());
    EXPECT_TRUE(holds(x, tabulate(n, 1, [](Index i, Index /*j*/) { return i == 1 ? 1 : 0; })));
  });
}

template <class T>
void expect_products(const HostMatrix<T>& host, const SparseMatrix<T>& a) {
  for (const Index width : {1, 4, 16}) {
    const DenseMatrix<T> x = random_matrix<T>(a.context(), a.cols(), width);
    DenseMatrix<T> y = poisoned<T>(a.context(), a.rows(), width);
    a.multiply(x, y);
    expect_product(host, x.column(width - 1).to_host(), y.column(width - 1).to_host());
  }
}

TYPED_TEST(EveryKernel, MultipliesInEveryLayout) {
  using enum SparseFormat;
  const std::array<std::pair<HostPattern, SparseFormat>, 8> cases{{
      {stencil(20, 15), csr},
      {stencil(20, 15), automatic},
      {scattered(100, 100, 0, 40, 100), automatic},
      {scattered(9, 700, 200, 600, 700), automatic},
      {scattered(100, 100, 5, 8, 30), ell},
      {scattered(70, 70'000, 5, 8, 70'000), sell},
      {blocked(scattered(50, 50, 3, 3, 10), 3, 3), automatic},
      {from_rows(300,
                 [] {
                   std::vector<std::vector<LocalIndex>> mostly_empty(2000);
                   mostly_empty[7] = {1, 5};
                   return mostly_empty;
                 }()),
       automatic},
  }};
  on_every_device([&](const Context& context) {
    for (const auto& [pattern, format] : cases) {
      const auto host = with_random_values<TypeParam>(pattern);
      SparseMatrix<TypeParam> a = host.on(context);
      a.set_format(format);
      a.pack();
      expect_products(host, a);
    }
  });
}

/// Columns share a reading of the matrix only once they fill the device, so on a GPU this one cannot be tiny.
TYPED_TEST(EveryKernel, MultipliesPanels) {
  on_every_device([](const Context& context) {
    const int side = context.device() == Device::gpu ? 270 : 24;
    const auto host = with_random_values<TypeParam>(with_row_of_length(stencil(side, side), 40, 300));
    for (const SparseFormat format : {SparseFormat::csr, SparseFormat::automatic}) {
      SparseMatrix<TypeParam> a = host.on(context);
      a.set_format(format);
      a.pack();
      expect_products(host, a);
    }
  });
}

TYPED_TEST(EveryKernel, DerivesSparseMatrices) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const HostPattern& pattern : {stencil(7, 6), scattered(42, 42, 0, 30, 42)}) {
      const auto host = with_random_values<T>(pattern);
      const SparseMatrix<T> a = host.on(context);
      const Reference table = tabulated(host);
      const auto result_of = [](SparseMatrix<T> derived) { return derived; };
      EXPECT_TRUE(holds(result_of(adjoint(a)), formed(table, Form::adjoint)));
      EXPECT_TRUE(holds(result_of(multiply(a, a)), table * table));
      EXPECT_TRUE(
          holds(result_of(add<T>(2, a, 3, transpose(a))), 2 * table + 3 * formed(table, Form::transposed)));
      const IndexList listed(context, backwards(42));
      EXPECT_TRUE(holds(result_of(permute(a, listed, listed)),
                        tabulate(42, 42, [&](Index i, Index j) { return table(41 - i, 41 - j); })));
      EXPECT_TRUE(is_about(a.norm(), norm(table)));
      EXPECT_TRUE(is_about(a.norm_1(), norm_1(table)));
      EXPECT_FALSE(a.is_hermitian());
    }
  });
}

TYPED_TEST(EveryKernel, AssemblesAndChangesSparseMatrices) {
  using T = TypeParam;
  const auto host = with_random_values<T>(stencil(7, 6));
  const Reference table = tabulated(host);
  std::vector<Index> rows;
  host.for_each_entry([&](Index row, Index /*k*/) { rows.push_back(row); });
  on_every_device([&](const Context& context) {
    const TripletPattern triplets(context, 42, 42, rows, host.columns, Memory::host,
                                  {.skip_negative_indices = true});
    const Vector<T> values(context, host.values);
    SparseMatrix<T> a = triplets.assemble(values);
    triplets.add_to(a, values);
    a.axpy(1, host.on(context));
    a.shift(1);
    const Vector<T> d = a.diagonal();
    a.axpy(-1, SparseMatrix<T>::from_diagonal(d));
    a.set_diagonal(d);
    a.scale_rows(d);
    a.scale_columns(d);
    a.zero_rows(IndexList(context, backwards(1)));
    const Reference scales = diagonal_matrix(tabulated(d));
    const Reference scaled = scales * (3 * table + identity(42, 42)) * scales;
    EXPECT_TRUE(holds(a, tabulate(42, 42, [&](Index i, Index j) { return i == 0 ? 0 : scaled(i, j); })));
  });
}

TYPED_TEST(EveryKernel, SolvesWithSparseFactors) {
  using T = TypeParam;
  const auto host = dominant_matrix<T>(stencil(7, 6), Symmetry::none);
  on_every_device([&](const Context& context) {
    for (const SparseFormat format : {SparseFormat::csr, SparseFormat::sell}) {
      SparseFactorisation<T> factors(host.on(context), Preconditioner::lu, {.format = format});
      const DenseMatrix<T> b = random_matrix<T>(context, host.rows(), 2);
      DenseMatrix<T> x = poisoned<T>(context, host.rows(), 2);
      factors.solve(b, x, Form::adjoint);
      EXPECT_TRUE(holds(b, formed(tabulated(host), Form::adjoint) * tabulated(x)));
    }
  });
}

/// A dense front with no pivot on or near its diagonal, and a grid that is dissected.
TYPED_TEST(EveryKernel, FactorsLargeFronts) {
  using T = TypeParam;
  constexpr LocalIndex size = 170;
  HostMatrix<T> dense{{size}};
  for (LocalIndex i = 0; i < size; ++i) {
    for (LocalIndex j = 0; j < size; ++j) {
      dense.columns.push_back(j);
      dense.values.push_back(scalar<T>(std::abs(i - j) == size / 2 ? 1
                                       : i == j                    ? 0
                                                                   : 1e-4 * std::sin(i * j)));
    }
    dense.offsets.push_back(dense.entries());
  }
  on_every_device([&](const Context& context) {
    const auto expect = [&](const HostMatrix<T>& host, Preconditioner kind, const FactorOptions& options) {
      const DenseMatrix<T> b = random_matrix<T>(context, host.rows(), 1);
      DenseMatrix<T> x = poisoned<T>(context, host.rows(), 1);
      SparseFactorisation<T>(host.on(context), kind, options).solve(b, x, Form::transposed);
      EXPECT_TRUE(holds(b, formed(tabulated(host), Form::transposed) * tabulated(x)));
    };
    expect(dense, Preconditioner::lu, {.ordering = Ordering::natural});
    expect(dense, Preconditioner::ldlt, {.ordering = Ordering::natural, .precision = Precision::single});
    expect(dominant_matrix<T>(stencil(19, 18), Symmetry::hermitian), Preconditioner::cholesky,
           {.ordering = Ordering::nd});
  });
}

/// A graph with no small separator is ordered by minimum degree.
TEST(EveryKernelOnce, OrdersAnExpander) {
  constexpr LocalIndex size = 307;
  HostMatrix<double> host{{size}};
  for (LocalIndex i = 0; i < size; ++i) {
    for (LocalIndex j = 0; j < size; ++j) {
      if (i != j && (i * i * j + i * j * j + i + j) % 41 != 0) continue;
      host.columns.push_back(j);
      host.values.push_back(i == j ? size : -1);
    }
    host.offsets.push_back(host.entries());
  }
  on_every_device([&](const Context& context) {
    const DenseMatrix<double> b = random_matrix<double>(context, size, 1);
    DenseMatrix<double> x = poisoned<double>(context, size, 1);
    SparseFactorisation<double>(host.on(context), Preconditioner::cholesky, {.ordering = Ordering::nd})
        .solve(b, x);
    EXPECT_TRUE(holds(b, tabulated(host) * tabulated(x)));
  });
}

/// So that a solve takes few iterations.
template <class T>
HostMatrix<T> easy_matrix(const HostPattern& pattern, Symmetry symmetry = Symmetry::hermitian) {
  HostMatrix<T> a = dominant_matrix<T>(pattern, symmetry);
  a.for_each_entry([&](Index row, Index k) { a.values[k] *= a.columns[k] == row ? 2 : 1; });
  return a;
}

constexpr double loose_tolerance = 1e-3;

template <class T>
Solver<T> loose_solver(const SparseMatrix<T>& a, const std::string& options) {
  return {a, options + " -ksp_rtol " + std::to_string(loose_tolerance)};
}

template <class T>
void expect_solves(Solver<T>& solver, const Context& context, const HostMatrix<T>& a, Index columns = 1) {
  const DenseMatrix<T> b = random_matrix<T>(context, a.rows(), columns);
  DenseMatrix<T> x = poisoned<T>(context, a.cols, columns);
  for (const Report& report : solver.solve(b, x)) EXPECT_TRUE(report.converged()) << to_string(report);
  for (Index j = 0; j < columns; ++j)
    EXPECT_LE(a.relative_residual(b.column(j).to_host(), x.column(j).to_host()), 1.1 * loose_tolerance);
}

template <class T>
void expect_each_to_solve(const HostMatrix<T>& a, std::initializer_list<std::string> configurations,
                          Index columns = 1) {
  on_every_device([&](const Context& context) {
    for (const std::string& options : configurations) {
      SCOPED_TRACE(options);
      Solver<T> solver = loose_solver(a.on(context), options);
      expect_solves(solver, context, a, columns);
    }
  });
}

TYPED_TEST(EveryKernel, IteratesWithEveryMethod) {
  const auto a = easy_matrix<TypeParam>(stencil(20, 15));
  expect_each_to_solve(
      a, {"", "-ksp_type cg -pc_type jacobi", "-pc_type jacobi -pc_jacobi_coarse_space constant",
          "-ksp_type cg -pc_type pbjacobi -mat_block_size 3",
          "-ksp_type cg -pc_type jacobi -ksp_cg_single_reduction",
          "-ksp_type cg -pc_type pbjacobi -mat_block_size 3 -ksp_cg_single_reduction",
          "-ksp_type fcg -pc_type pbjacobi -mat_block_size 3", "-ksp_type minres -pc_type jacobi",
          "-ksp_type minres -pc_type pbjacobi -mat_block_size 3",
          "-ksp_type bcgs -pc_type jacobi -ksp_pc_side left",
          "-ksp_type gmres -pc_type none -ksp_gmres_restart 5", "-ksp_type fgmres -pc_type jacobi",
          "-ksp_type lsqr -pc_type jacobi", "-ksp_type chebyshev -pc_type pbjacobi -mat_block_size 3",
          "-ksp_type richardson -pc_type jacobi"});
  expect_each_to_solve(a, {"-ksp_type cg -pc_type jacobi", "-ksp_type gmres -pc_type jacobi"}, 3);
}

/// A penalty makes the methods weigh their rows, and a tolerance below rounding brings in fields and
/// refinement.
TYPED_TEST(EveryKernel, EstimatesErrors) {
  auto a = easy_matrix<TypeParam>(stencil(8, 6));
  a.values.front() *= 1e10F;
  on_every_device([&](const Context& context) {
    for (const char* options : {"-ksp_type cg -pc_type jacobi -mat_format csr -ksp_rtol 1e-20",
                                "-ksp_type gmres -pc_type jacobi -ksp_rtol 1e-20", "-pc_type lu"}) {
      SCOPED_TRACE(options);
      Solver<TypeParam> solver(a.on(context), options);
      expect_solves(solver, context, a);
    }
  });
}

/// The natural order has many levels, which one launch takes in turn. Colours make few, with a launch for
/// each.
TYPED_TEST(EveryKernel, PreconditionsWithIncompleteFactors) {
  const std::string order = " -pc_factor_mat_ordering_type ";
  expect_each_to_solve(easy_matrix<TypeParam>(stencil(9, 8)),
                       {"-pc_type icc" + order + "natural", "-pc_type icc" + order + "multicolor",
                        "-pc_type ilu -pc_factor_levels 1 -pc_factor_precision single" + order + "rcm",
                        "-pc_type sor -pc_sor_omega 1.1", "-pc_type cholesky", "-pc_type asm"});
  expect_each_to_solve(easy_matrix<TypeParam>(blocked(stencil(6, 5), 2, 2), Symmetry::none),
                       {"-pc_type ilu" + order + "multicolor", "-pc_type pbjacobi",
                        "-pc_type ilu -pc_factor_precision full" + order + "multicolor",
                        "-pc_type ilu -pc_factor_mat_format csr" + order + "multicolor"},
                       2);
}

TYPED_TEST(EveryKernel, WorksInBlocksAndAuxiliarySpaces) {
  using T = TypeParam;
  expect_each_to_solve(easy_matrix<T>(blocked(stencil(6, 5), 2, 2), Symmetry::none),
                       {"-pc_type vpbjacobi", "-pc_type cpr"}, 2);
  const EddyCurrents problem({.cells = 3, .outside = {1, 30}, .core = {1, 30}});
  const auto a = problem.matrix<T>();
  on_every_device([&](const Context& context) {
    Solver<T> solver = loose_solver(a.on(context), "-pc_type ams");
    solver.set_discrete_gradient(problem.gradient<T>().on(context),
                                 problem.coordinates<T>(RowLayout::even(context, problem.vertices())));
    expect_solves(solver, context, a, 2);
  });
}

TYPED_TEST(EveryKernel, NestsSolversAndTransposesThem) {
  using T = TypeParam;
  const auto a = easy_matrix<T>(stencil(9, 8), Symmetry::none);
  on_every_device([&](const Context& context) {
    Solver<T> solver = loose_solver(a.on(context),
                                    "-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs "
                                    "ksp,gamg -sub_0_ksp_ksp_max_it 3 "
                                    "-sub_0_ksp_ksp_gmres_restart 2 -sub_0_ksp_pc_type pbjacobi "
                                    "-sub_0_mat_block_size 2 -sub_1_pc_gamg_coarse_eq_limit 20");
    expect_solves(solver, context, a, 2);
    const DenseMatrix<T> b = random_matrix<T>(context, a.rows(), 1);
    DenseMatrix<T> x = poisoned<T>(context, a.rows(), 1);
    EXPECT_TRUE(solver.solve(b, x, Form::transposed).front().converged());
  });
}

TYPED_TEST(EveryKernel, SplitsFields) {
  using T = TypeParam;
  const SaddlePoint system({.wind = 1, .stabilisation = 0.25, .constraint_sign = -1, .is_interleaved = true});
  on_every_device([&](const Context& context) {
    const SparseMatrix<T> a = system.matrix<T>(RowLayout::even(context, system.size()));
    for (const char* options : {"-pc_type fieldsplit", "-pc_fieldsplit_block_size 3"}) {
      DenseMatrix<T> z = poisoned<T>(context, a.rows(), 2);
      Solver<T>(a, options).precondition(random_matrix<T>(context, a.rows(), 2), z);
      EXPECT_TRUE(std::isfinite(z.column(1).norm()));
    }
  });
}

TYPED_TEST(EveryKernel, CopesWithAwkwardMatrices) {
  using T = TypeParam;
  expect_each_to_solve(small_matrix<T>({{1, 1, 0, 1}, {1, 1, 1, 0}, {0, 1, 0, 1}, {2, 0, 1, 3}}),
                       {"-pc_type ilu", ""});
  on_every_device([](const Context& context) {
    const auto empty_row = small_matrix<T>({{1, 2}, {0, 0}});
    EXPECT_FALSE(solve(context, empty_row, std::vector<T>{1, 1}, {}).report.converged());
    EXPECT_THROW(DenseLu<T>(poisoned<T>(context, 3, 3)), FactorisationError);
  });
}

TYPED_TEST(EveryKernel, CyclesThroughMultigrid) {
  using T = TypeParam;
  const std::string gamg = "-pc_type gamg -pc_gamg_coarse_eq_limit 10 -pc_gamg_aggressive_coarsening 1 ";
  const auto a = easy_matrix<T>(stencil(20, 15));
  expect_each_to_solve(a, {gamg + "-pc_gamg_precision full -mat_format csr", gamg + "-mg_coarse_pc_type lu"});
  expect_each_to_solve(easy_matrix<T>(blocked(stencil(9, 8), 2, 2), Symmetry::none), {gamg}, 2);
  on_every_device([&](const Context& context) {
    SparseMatrix<T> matrix = a.on(context);
    Solver<T> solver = loose_solver(matrix, gamg);
    expect_solves(solver, context, a);
    HostMatrix<T> doubled = a;
    for (T& value : doubled.values) value *= 2;
    matrix.scale(2);
    expect_solves(solver, context, doubled);
  });
}

TYPED_TEST(EveryKernel, UsesNullSpaces) {
  using T = TypeParam;
  const auto converted = [](const HostMatrix<double>& a) {
    return scaled_entries<T>(a, [](Index /*row*/, Index /*col*/) { return 1.0; });
  };
  const Truss truss{.width = 8, .height = 6};
  const HostMatrix<T> stiffness = converted(truss.matrix());
  const HostMatrix<T> singular = converted(Diffusion{.width = 4, .wall = 0}.matrix());
  on_every_device([&](const Context& context) {
    Solver<T> elastic = loose_solver(stiffness.on(context), "-pc_type gamg -pc_gamg_coarse_eq_limit 40");
    elastic.set_coordinates(matrix_of<T>(context, tabulated(truss.coordinates(context))));
    expect_solves(elastic, context, stiffness);
    const HostMatrix<T> solid = converted(without_zeros(Solid{.cells = {4, 2, 2}}.matrix()));
    Solver<T> unaided = loose_solver(solid.on(context), "-pc_gamg_coarse_eq_limit 40 -mat_block_size 3");
    expect_solves(unaided, context, solid);

    std::vector<T> b(singular.rows());
    b.front() = 1;
    b.back() = -1;
    Solver<T> floating = loose_solver(singular.on(context), "-pc_type jacobi -ksp_constant_null_space");
    floating.set_monitor([](const Iterate& iterate) { EXPECT_LT(iterate.iteration, 16); });
    EXPECT_LE(singular.relative_residual(b, solve(floating, context, b).x), 1.1 * loose_tolerance);
  });
}

}  // namespace
}  // namespace resolvent::testing
