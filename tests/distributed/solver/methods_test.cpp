// Krylov methods and the automatic choice on several ranks.

#include <numeric>

#include "distributed/solver/solving.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

/// No sum is rounded alike, so the last iteration may fall on either side of the tolerance.
template <class T>
void expect_as_on_one_rank(const HostMatrix<T>& a, std::initializer_list<const char*> configurations) {
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    for (const char* options : configurations) {
      const Index expected = iterations_on_one_rank(layout.context(), a, options);
      EXPECT_LE(std::abs(expect_solves(layout, a, options).iterations - expected), 1 + expected / 25)
          << options;
    }
  });
}

TEST(DistributedMethods, CgWithJacobiTakesExactlyAsManyIterationsAsOnOneRank) {
  const auto a = Diffusion{.width = 20}.matrix();
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const Index expected = iterations_on_one_rank(layout.context(), a, "-ksp_type cg -pc_type jacobi");
    EXPECT_EQ(expect_solves(layout, a, "-ksp_type cg -pc_type jacobi").iterations, expected);
    EXPECT_EQ(expect_solves(layout, a, "-ksp_type cg -pc_type jacobi -ksp_cg_single_reduction").iterations,
              expected);
  });
}

TEST(DistributedMethods, ForHermitianMatricesMatchOneRank) {
  const auto configurations = {"-ksp_type cg -pc_type none",
                               "-ksp_type cg -pc_type pbjacobi -mat_block_size 1 -ksp_cg_single_reduction",
                               "-ksp_type fcg -pc_type jacobi", "-ksp_type minres -pc_type jacobi",
                               "-ksp_type chebyshev -pc_type jacobi"};
  expect_as_on_one_rank(dominant_matrix<Complex>(stencil(11, 9), Symmetry::hermitian), configurations);
  expect_as_on_one_rank(dominant_matrix<float>(stencil(11, 9), Symmetry::hermitian),
                        {"-ksp_type cg -pc_type jacobi"});
}

TEST(DistributedMethods, ForGeneralMatricesMatchOneRank) {
  expect_as_on_one_rank(dominant_matrix<Complex>(stencil(11, 9), Symmetry::none),
                        {"-ksp_type gmres -pc_type jacobi -ksp_gmres_restart 19",
                         "-ksp_type gmres -pc_type jacobi -ksp_pc_side left",
                         "-ksp_type bcgs -pc_type jacobi", "-ksp_type fgmres -pc_type pbjacobi",
                         "-ksp_type lsqr -pc_type jacobi", "-ksp_type richardson -pc_type jacobi"});
}

TEST(DistributedMethods, TakeSinglePrecisionComplexNumbers) {
  const auto a = dominant_matrix<std::complex<float>>(stencil(16, 15), Symmetry::hermitian);
  expect_as_on_one_rank(a, {"-ksp_type cg -pc_type jacobi", "-ksp_type gmres -pc_type jacobi"});
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    for (const char* options : {"-pc_type asm", "-pc_gamg_coarse_eq_limit 20 -pc_gamg_process_eq_limit 20"})
      expect_solves(layout, a, options);
  });
}

TEST(DistributedMethods, TakeFewerRowsThanRanks) {
  const auto a = small_matrix<double>({{2, -1}, {-1, 3}});
  in_both_layouts(2, [&](const RowLayout& layout) {
    for (const char* options : {"", "-ksp_type gmres -pc_type jacobi", "-pc_type gamg", "-pc_type asm"})
      expect_solves(layout, a, options);
  });
}

TEST(DistributedMethods, SingleReductionCgSendsHalfAsManySums) {
  const auto a = Diffusion{.width = 16}.matrix();
  on_every_group([&](const Context& context) {
    const RowLayout layout = RowLayout::even(context, a.rows());
    const auto reductions = [&](const std::string& options, int iterations) {
      Solver<double> solver(spread(a, {layout, layout}), "-ksp_type cg -pc_type jacobi -ksp_max_it " +
                                                             std::to_string(iterations) + options);
      solver.set_monitor([](const Iterate& /*iterate*/) {});  // So that no iteration is launched in vain.
      const Index before = context.counters().reductions;
      solve(solver, {layout, layout}, random_values<double>(a.rows(), 1));
      return context.counters().reductions - before;
    };
    EXPECT_EQ(reductions("", 15) - reductions("", 5), 20);
    EXPECT_EQ(reductions(" -ksp_cg_single_reduction", 15) - reductions(" -ksp_cg_single_reduction", 5), 10);
  });
}

TEST(DistributedMethods, SolveLeastSquaresAndLeastNormDirectly) {
  on_every_group([](const Context& context) {
    for (const auto& [rows, cols] : {std::pair(90, 40), std::pair(40, 90)}) {
      const auto a = with_random_values<double>(scattered(rows, cols, 8, 12, 90));
      const auto b = random_values<double>(rows, 1);
      const Layouts layouts{RowLayout::even(context, rows), uneven_layout(context, cols)};
      const auto [report, x] = solve(layouts, a, b, "-ksp_type preonly");
      EXPECT_EQ(report.reason, StopReason::converged);
      const std::vector<double> alone = solve(context.local(), a, b, {Method::preonly}).x;
      EXPECT_THAT(x, ::testing::Pointwise(::testing::DoubleNear(1e-10), alone));
    }
  });
}

TEST(DistributedMethods, SolveLeastSquaresWithARectangularMatrix) {
  auto a = dominant_matrix<double>(stencil(9, 8), Symmetry::none);
  for (LocalIndex row = 0; row < 30; ++row) {
    a.columns.insert(a.columns.end(), {row, 71 - row});
    a.values.insert(a.values.end(), {1, 2});
    a.offsets.push_back(a.entries());
  }
  const auto b = random_values<double>(a.rows(), 1);
  in_every_layout(a.rows(), a.cols, [&](const Layouts& layouts) {
    const auto expected = solve(layouts.rows.context().local(), a, b, {}).x;
    for (const char* options : {"", "-pc_type cholesky"}) {
      const auto [report, x] = solve(layouts, a, b, options);
      EXPECT_EQ(report.reason, StopReason::converged);
      expect_near(x, expected, 1e9);
    }
  });
}

TEST(DistributedMethods, SolveSeveralColumnsWithTheSameBitsEachTime) {
  const auto a = Diffusion{.width = 24}.matrix();
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    DenseMatrix<double> b(layout, 3);
    b.column(0).set_random(1);
    b.column(2).set(1);
    for (const char* options :
         {"-ksp_type gmres -pc_type asm", "-pc_type gamg -pc_gamg_process_eq_limit 50"}) {
      std::vector<double> first_time;
      for (int time = 0; time < 2; ++time) {
        DenseMatrix<double> x(layout, 3);
        for (const Report& report : Solver<double>(spread(a, {layout, layout}), options).solve(b, x))
          EXPECT_TRUE(report.converged());
        EXPECT_LE(a.relative_residual(b.column(2).to_host(), x.column(2).to_host()), 1e-8);
        if (time == 0) first_time = x.column(0).to_host();
        EXPECT_EQ(x.column(0).to_host(), first_time);
      }
    }
  });
}

TEST(DistributedMethods, TakeNullSpacesComplexRightHandSidesAndOperators) {
  const auto singular = Diffusion{.width = 16, .wall = 0}.matrix();
  const auto regular = Diffusion{.width = 16}.matrix();
  in_both_layouts(regular.rows(), [&](const RowLayout& layout) {
    const auto b = random_values<double>(regular.rows(), 1);
    const auto [report, x] = solve({layout, layout}, singular, b, "-pc_type gamg -ksp_constant_null_space");
    EXPECT_TRUE(report.converged());
    EXPECT_NEAR(std::accumulate(x.begin(), x.end(), 0.0), 0, 1e-9);

    const auto a = spread(regular, {layout, layout});
    const auto complex_b = random_values<Complex>(regular.rows(), 2);
    Vector<Complex> z(layout);
    EXPECT_TRUE(Solver<double>(a, "-pc_type jacobi").solve(spread(complex_b, layout), z).converged());
    const auto as_complex =
        scaled_entries<Complex>(regular, [](Index /*row*/, Index /*col*/) { return 1.0; });
    EXPECT_LE(as_complex.relative_residual(complex_b, z.to_host()), 1e-8);

    LinearOperator<double> product = operator_of(a);
    product.row_layout = layout;
    Solver<double> outer(product);
    Solver<double> inner(a, "-pc_type gamg");
    outer.set_preconditioner([&](const Vector<double>& r, Vector<double>& y) { inner.precondition(r, y); });
    const auto solution = solve(outer, {layout, layout}, b);
    expect_solved(regular, b, solution);
    EXPECT_LE(solution.report.iterations, 15);
  });
}

TEST(DistributedMethods, FollowValuesThatOneRankChanges) {
  auto a = Diffusion{.width = 24}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const Context& context = layout.context();
    auto shifted = a;
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] == row && row >= layout.first_row_of(context.ranks() - 1)) shifted.values[k] += 0.5;
    });
    for (const char* options : {"-pc_type jacobi", "-pc_type asm", "-pc_type cholesky",
                                "-pc_type gamg -pc_gamg_process_eq_limit 50"}) {
      SCOPED_TRACE(options);
      const auto matrix = spread(a, {layout, layout});
      Solver<double> solver(matrix, options);
      const Index before = solve(solver, {layout, layout}, b).report.iterations;
      if (is_last(context)) matrix.local_block().shift(0.5);
      const auto after = solve(solver, {layout, layout}, b);
      expect_solved(shifted, b, after);
      EXPECT_LE(after.report.iterations, before);
    }
  });
}

TEST(DistributedChoice, SeesAsymmetryThatLiesBetweenRanks) {
  // The identity, but for each row's coupling to the same place in the other half.
  std::vector<std::vector<double>> rows(200, std::vector<double>(200));
  for (int row = 0; row < 200; ++row) {
    rows[row][row] = 1;
    rows[row][(row + 100) % 200] = row < 100 ? 0.5 : -0.25;
  }
  const auto a = small_matrix<double>(rows);
  in_both_layouts(200, [&](const RowLayout& layout) {
    EXPECT_EQ(expect_solves(layout, a, "-pc_type jacobi").method, Method::gmres);
  });
}

TEST(DistributedChoice, SolvesADefiniteSystemQuicklyAndFactorsAHardOne) {
  const auto definite = Diffusion{.width = 64}.matrix();
  auto indefinite = Diffusion{.width = 20, .wind = 1}.matrix();
  indefinite.for_each_entry(
      [&](Index row, Index k) { indefinite.values[k] *= indefinite.columns[k] == row ? 0.01 : 1; });
  on_every_group([&](const Context& context) {
    const Report first = expect_solves(uneven_layout(context, definite.rows()), definite, "");
    EXPECT_TRUE(first.method == Method::cg || first.preconditioner == Preconditioner::cholesky);

    EXPECT_LE(first.iterations, 300);
    EXPECT_EQ(expect_solves(uneven_layout(context, indefinite.rows()), indefinite, "").preconditioner,
              Preconditioner::lu);
  });
}

TEST(DistributedChoice, NamesTheGlobalRowThatHasNoSolution) {
  auto a = Diffusion{.width = 16}.matrix();
  a.for_each_entry([&](Index row, Index k) { a.values[k] *= row == 250 ? 0 : 1; });
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const Report report = solve({layout, layout}, a, std::vector(a.rows(), 1.0), "").report;
    EXPECT_EQ(report.reason, StopReason::singular);
    EXPECT_THAT(report.detail, HasSubstr("row 250 "));
  });
}

}  // namespace
}  // namespace resolvent::testing
