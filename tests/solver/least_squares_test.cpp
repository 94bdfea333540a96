// Matrices that are not square.

#include "resolvent/conversions.hpp"
#include "resolvent/direct_solve.hpp"
#include "solving.hpp"

namespace resolvent::testing {
namespace {

/// ‖Aᴴr‖ / (‖A‖ ‖r‖)
template <class T>
double slope_of(const HostMatrix<T>& a, const std::vector<T>& b, const std::vector<T>& x) {
  const std::vector<Exact> product = a.times(x);
  std::vector<Exact> gradient(a.cols);
  long double matrix = 0;
  a.for_each_entry([&](Index row, Index k) {
    gradient[a.columns[k]] += std::conj(exact(a.values[k])) * (exact(b[row]) - product[row]);
    matrix += std::norm(a.values[k]);
  });
  long double size = 0;
  long double residual = 0;
  for (const Exact entry : gradient) size += std::norm(entry);
  for (Index row = 0; row < a.rows(); ++row) residual += std::norm(exact(b[row]) - product[row]);
  return static_cast<double>(std::sqrt(size / matrix / residual));
}

/// Of full rank, with no repeated entries.
template <class T>
HostMatrix<T> rectangular(int rows, int cols) {
  std::vector<std::vector<LocalIndex>> lists(rows);
  for (int row = 0; row < rows; ++row) {
    for (const int step : {0, 1, 7, 19, 42}) lists[row].push_back((row + step) % cols);
  }
  return with_random_values<T>(from_rows(cols, lists));
}

template <class T>
class LeastSquares : public ::testing::Test {};
TYPED_TEST_SUITE(LeastSquares, Scalars);

TYPED_TEST(LeastSquares, IsCheckedByItsGradientWithEveryPreconditioner) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = rectangular<T>(700, 300);
    const auto b = random_values<T>(700, 2);
    for (const char* options : {"", "-pc_type none", "-pc_type icc", "-pc_type cholesky"}) {
      SCOPED_TRACE(options);
      const auto [report, x] = solve(context, a, b, parse_options(options));
      EXPECT_EQ(report.reason, StopReason::converged);
      EXPECT_EQ(report.method, Method::lsqr);
      EXPECT_LE(slope_of(a, b, x), 1.01 * tolerance<T>);
      EXPECT_NEAR(report.relative_residual, a.relative_residual(b, x), 16 * roundoff<T>);
      EXPECT_GT(report.relative_residual, 0.5);
      EXPECT_LE(report.iterations, report.preconditioner == Preconditioner::cholesky ? 2 : 100);
    }
    EXPECT_EQ(solve(context, a, b, {.max_iterations = 3}).report.reason, StopReason::iteration_limit);
    SolverOptions impossible{.relative_tolerance = roundoff<T> / 100};
    const auto [report, x] = solve(context, a, b, impossible);
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_LE(slope_of(a, b, x), 4 * roundoff<T>);
    impossible.norm_type = NormType::unpreconditioned;
    EXPECT_EQ(solve(context, a, b, impossible).report.reason, StopReason::stagnated);
  });
}

TYPED_TEST(LeastSquares, FindsTheSolutionOfLeastNormForAWideMatrix) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = rectangular<T>(60, 110);
    const auto b = random_values<T>(60, 2);
    const auto solution = solve(context, a, b, {});
    expect_solved(a, b, solution);
    Vector<T> least(context, 110);
    ASSERT_TRUE(direct_solve(to_dense(a.on(context)), Vector<T>(context, b), least).converged());
    least.axpy(-1, Vector<T>(context, solution.x));
    EXPECT_LE(least.norm(), 100 * tolerance<T>);
  });
}

TYPED_TEST(LeastSquares, NeedsNoEntries) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = rectangular<T>(200, 90);
    const auto b = random_values<T>(200, 2);
    const SparseMatrix<T> matrix = a.on(context);
    LinearOperator<T> products = operator_of(matrix);
    Solver<T> solver(products);
    const auto [report, x] = solve(solver, context, b, 90);
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_LE(slope_of(a, b, x), tolerance<T>);

    products.apply_adjoint = nullptr;
    solver = Solver<T>(products);
    expect_refusal([&] { solve(solver, context, b, 90); }, "apply_adjoint");
  });
}

TEST(LeastSquares, FollowsNewValuesForEachRightHandSide) {
  on_every_device([](const Context& context) {
    auto a = rectangular<double>(500, 120);
    SparseMatrix<double> matrix = a.on(context);
    DenseMatrix<double> b(context, 500, 3);
    DenseMatrix<double> x(context, 120, 3);
    b.set_random(1);
    for (const char* options : {"-pc_type jacobi", "-pc_type icc"}) {
      Solver<double> solver(matrix, options);
      for (const unsigned seed : {3, 4}) {
        a.values = random_values<double>(a.entries(), seed);
        std::ranges::copy(a.values, matrix.values().host_overwrite().begin());
        const std::vector<Report> reports = solver.solve(b, x);
        for (int j = 0; j < 3; ++j) {
          EXPECT_LE(slope_of(a, b.column(j).to_host(), x.column(j).to_host()), 1.01e-8);
          EXPECT_EQ(reports.at(j).iterations,
                    solve(context, a, b.column(j).to_host(), parse_options(options)).report.iterations);
        }
      }
    }
  });
}

TEST(LeastSquares, IsPreconditionedAgainstUnevenColumns) {
  on_every_device([](const Context& context) {
    auto a = rectangular<double>(500, 120);
    const auto b = random_values<double>(500, 2);
    const Index even = solve(context, a, b, {}).report.iterations;
    for (Index k = 0; k < a.entries(); ++k) a.values[k] *= std::pow(10, a.columns[k] % 4);
    EXPECT_LE(solve(context, a, b, {}).report.iterations, even + 2);
  });
}

/// The greatest difference, as a share of the second's largest entry.
template <class T>
double error_of(const Vector<T>& x, const Vector<T>& expected) {
  Vector<T> difference = x.duplicate();
  difference.axpy(-1, expected);
  return difference.norm_infinity() / expected.norm_infinity();
}

TYPED_TEST(LeastSquares, AgreesWithQrUnderPreonlyInEachShapeAndForm) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& shape : {rectangular<T>(150, 60), rectangular<T>(60, 90)}) {
      SparseMatrix<T> a = shape.on(context);
      Solver<T> solver(a, "-ksp_type preonly");
      for (const Form form : {Form::plain, Form::adjoint, Form::transposed}) {
        a.scale_columns(Vector<T>(context, std::vector(a.cols(), scalar<T>(30, 1))));
        const DenseMatrix<T> dense = to_dense(a.duplicate(form));
        DenseMatrix<T> b(context, dense.rows(), 3), x(context, dense.cols(), 3),
            by_qr(context, dense.cols(), 3);
        b.set_random(1);
        ASSERT_TRUE(direct_solve(dense, b, by_qr).front().converged());
        const std::vector<Report> reports = solver.solve(b, x, form);
        for (int j = 0; j < 3; ++j) {
          EXPECT_EQ(reports[j].reason, StopReason::converged);
          EXPECT_EQ(reports[j].options, "-ksp_type preonly -pc_type ldlt");
          EXPECT_LE(error_of<T>(x.column(j), by_qr.column(j)), 1000 * roundoff<T>);
        }
      }
    }
  });
}

/// Pairs of columns are nearly equal, by amounts that fall to 1 / condition. No scaling undoes that.
HostMatrix<double> ill_conditioned(double condition) {
  const auto plain = rectangular<double>(150, 60);
  HostMatrix<double> a{{plain.cols}};
  for (Index row = 0; row < plain.rows(); ++row) {
    for (Index k = plain.offsets[row]; k < plain.offsets[row + 1]; ++k) {
      const LocalIndex column = plain.columns[k];
      const double value = plain.values[k] * (column % 2 == 0 ? 1 : std::pow(condition, -column / 59.0));
      a.columns.insert(a.columns.end(), {column, column ^ 1});
      a.values.insert(a.values.end(), {value, column % 2 == 0 ? value : -value});
    }
    a.offsets.push_back(a.entries());
  }
  return a;
}

TEST(LeastSquares, IsAsAccurateAsQrUnderPreonlyWhereTheNormalEquationsAreNot) {
  on_every_device([](const Context& context) {
    for (const double condition : {1e4, 1e6, 1e8, 1e10}) {
      const SparseMatrix<double> tall = ill_conditioned(condition).on(context);
      for (const Form form : {Form::plain, Form::adjoint}) {
        SCOPED_TRACE(condition);
        const SparseMatrix<double> a = tall.duplicate(form);
        Vector<double> known(context, random_values<double>(a.cols(), 3));
        if (form == Form::adjoint)  // Only a vector in the range of Aᴴ has the least norm.
          tall.multiply(Vector<double>(context, random_values<double>(a.rows(), 3)), known);
        Vector<double> b = a.output_vector(), x = a.input_vector(), by_qr = a.input_vector();
        a.multiply(known, b);
        EXPECT_TRUE(direct_solve(to_dense(a), b, by_qr).converged());
        EXPECT_EQ(Solver<double>(a, "-ksp_type preonly").solve(b, x).reason, StopReason::converged);
        EXPECT_LE(error_of(x, known),
                  std::max<long double>(10 * error_of(by_qr, known), condition * roundoff<double>));
      }
    }
  });
}

/// Its last two columns differ by so little, and the rest is well conditioned.
HostMatrix<double> with_one_small_singular_value(double size) {
  const auto plain = rectangular<double>(150, 60);
  HostMatrix<double> a{{plain.cols + 1}};
  for (Index row = 0; row < plain.rows(); ++row) {
    for (Index k = plain.offsets[row]; k < plain.offsets[row + 1]; ++k) {
      a.columns.push_back(plain.columns[k]);
      a.values.push_back(plain.values[k]);
      if (plain.columns[k] != plain.cols - 1) continue;
      a.columns.push_back(plain.cols);
      a.values.push_back(plain.values[k] + size * std::sin(static_cast<double>(row)));
    }
    a.offsets.push_back(a.entries());
  }
  return a;
}

TEST(LeastSquares, MovesOnToFactorsWhereASingularValueLooksLikeZero) {
  on_every_device([](const Context& context) {
    for (const double size : {1e-10, 1e-11, 1e-13, 0.0}) {
      SCOPED_TRACE(size);
      const SparseMatrix<double> a = with_one_small_singular_value(size).on(context);
      const Vector<double> known(context, random_values<double>(a.cols(), 3));
      Vector<double> b = a.output_vector(), x = a.input_vector();
      a.multiply(known, b);
      const Report report = Solver<double>(a).solve(b, x);
      EXPECT_EQ(report.reason, StopReason::converged);
      if (size > 0) {
        EXPECT_LE(error_of(x, known), 10 * roundoff<double> / size);
      } else {
        EXPECT_EQ(report.estimated_error, 1);
        EXPECT_LE(x.norm(), 2 * known.norm());
      }
    }
  });
}

TEST(LeastSquares, IsRefusedUnderPreonlyWithoutFullRankOrSuitableFactors) {
  const Context context = Context::cpu();
  const auto a = small_matrix<double>({{1, 1}, {1, 1}, {0, 0}});
  const Report report = solve(context, a, {1, 3, 1}, {Method::preonly}).report;
  EXPECT_EQ(report.reason, StopReason::singular);
  EXPECT_THAT(report.detail, ::testing::HasSubstr("full rank"));
  expect_refusal([&] { Solver<double>(a.on(context), "-ksp_type preonly -pc_type cholesky"); }, "ldlt or lu");
}

TEST(LeastSquares, HandlesDegenerateSystems) {
  on_every_device([](const Context& context) {
    const auto column = small_matrix<double>({{1}, {1}, {0}});
    const auto beyond_range = solve(context, column, {1, -1, 5}, {});
    EXPECT_EQ(beyond_range.report.reason, StopReason::converged);
    EXPECT_EQ(beyond_range.x, std::vector{0.0});
    expect_solved(column, {2, 2, 0}, solve(context, column, {2, 2, 0}, {}));

    const auto [report, x] = solve(context, small_matrix<double>({{1, 1}, {1, 1}, {0, 0}}), {1, 3, 1}, {});
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_NEAR(x[0] + x[1], 2, 1e-12);

    // Where A is square, only a small residual is a success.
    EXPECT_EQ(solve(context, small_matrix<double>({{1, 1}, {1, 1}}), {1, 3}, {Method::lsqr}).report.reason,
              StopReason::breakdown);
  });
}

}  // namespace
}  // namespace resolvent::testing
