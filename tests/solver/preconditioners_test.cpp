// Each preconditioner as the solver applies it, direct solves, and how their failures are reported.

#include "hard_systems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

template <class T>
class Preconditioners : public ::testing::Test {};
TYPED_TEST_SUITE(Preconditioners, Scalars);

/// Its first nodes are hubs, and each node leaks to the ground.
KnownSystem random_network(Index nodes, long double leak) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  const auto skewed = [&] {
    return static_cast<Index>(static_cast<double>(nodes) * std::pow(uniform(random), 4));
  };
  KnownSystem network(nodes, nodes);
  for (Index node = 0; node < nodes; ++node) {
    network.x[node] = 1 + uniform(random);
    network.connect(node, node, leak);
    for (int link = 0; link < 4; ++link) {
      if (const Index other = skewed(); other != node) network.connect(node, other, 0.5 + uniform(random));
    }
  }
  return network;
}

TEST(JacobiWithACoarseConstant, IsChosenForAWeaklyGroundedNetworkAndSavesIterations) {
  const KnownSystem network = random_network(8000, 1e-3);
  on_every_device([&](const Context& context) {
    const auto chosen = solve(context, network);
    expect_right(network, chosen);
    EXPECT_THAT(chosen.report.options, HasSubstr("-pc_jacobi_coarse_space constant"));
    EXPECT_LE(chosen.report.iterations, solve(context, network, "-pc_type jacobi").report.iterations - 4);
    EXPECT_EQ(solve(context, network, chosen.report.options).x, chosen.x);
  });
}

TEST(JacobiWithACoarseConstant, LeavesOutConstantsThatAreANullSpace) {
  const KnownSystem network = random_network(300, 0);
  on_every_device([&](const Context& context) {
    const auto solution = solve(context, network, "-pc_type jacobi -pc_jacobi_coarse_space constant");
    ASSERT_EQ(solution.report.reason, StopReason::converged);
    for (std::size_t i = 0; i < network.x.size(); ++i)
      EXPECT_NEAR(solution.x[i] - solution.x[0], static_cast<double>(network.x[i] - network.x[0]), 1e-5);
  });
}

TYPED_TEST(Preconditioners, ACompleteFactorisationSolvesInOneStep) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<TypeParam>(stencil(17, 11), Symmetry::hermitian);
    const auto b = random_values<TypeParam>(a.rows(), 1);
    for (const char* text :
         {"-ksp_type preonly", "-pc_type lu", "-pc_type cholesky", "-ksp_type gmres -pc_type lu"}) {
      const SolverOptions options = parse_options(text);
      const auto solution = solve(context, a, b, options);
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.iterations, 1) << text;
      EXPECT_EQ(solution.report.method, options.method.value_or(Method::preonly));
      EXPECT_EQ(solve<TypeParam>(context, {}, {}, options).report.reason, StopReason::converged);
    }
  });
}

// Naming a format for the factors asks for the general path.
TYPED_TEST(Preconditioners, TwoColoursNeedNoTriangularSolvesAndNoMoreIterations) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Method method : {Method::cg, Method::bcgs, Method::gmres}) {
      const auto a = dominant_matrix<T>(stencil(context.device() == Device::gpu ? 900 : 40, 31),
                                        method == Method::cg ? Symmetry::hermitian : Symmetry::none);
      const auto b = random_values<T>(a.rows(), 1);
      SolverOptions options{.method = method,
                            .preconditioner = Preconditioner::ilu,
                            .factor = {.ordering = Ordering::multicolor}};
      context.start_log();
      const auto reduced = solve(context, a, b, options);
      EXPECT_THAT(to_string(context.stop_log()), Not(HasSubstr("triangular")));
      expect_solved(a, b, reduced);
      options.factor.format = SparseFormat::csr;
      const Index general = solve(context, a, b, options).report.iterations;
      EXPECT_NEAR(reduced.report.iterations, general, 2 + 0.125 * general);
    }
  });
}

TEST(Preconditioners, TwoColoursWithNothingLeftForTheBlacksNeedNoIterating) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<double>({{2, 1}, {1, 2}});
    const auto solution =
        solve(context, a, {2, 1}, parse_options("-pc_type ilu -pc_factor_mat_ordering_type multicolor"));
    EXPECT_TRUE(solution.report.converged());
    EXPECT_EQ(solution.x, (std::vector{1.0, 0.0}));
  });
}

TEST(Preonly, RefinesWhileThatHelpsAndIsNoSuccessOtherwise) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(17, 11), Symmetry::none);
    const auto b = random_values<double>(a.rows(), 1);
    const auto refined =
        solve(context, a, b, parse_options("-ksp_type preonly -pc_type ilu -pc_factor_drop_tolerance 1e-4"));
    expect_solved(a, b, refined);
    EXPECT_GT(refined.report.iterations, 1);
    EXPECT_EQ(solve(context, a, b, parse_options("-ksp_type preonly -pc_type none")).report.reason,
              StopReason::stagnated);
  });
}

TYPED_TEST(Preconditioners, PointBlockJacobiFindsItsBlocksAndInvertsThemWithPivoting) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const int size : {2, 3, 5, 8}) {
      auto a = with_random_values<T>(blocked(scattered(77, 77, 1, 1, 0), size, size));
      a.for_each_entry([&](Index row, Index k) {
        if (a.columns[k] == row) a.values[k] = 0;
        if (a.columns[k] % size == (row + 1) % size) a.values[k] += 9;
      });
      const auto b = random_values<T>(a.rows(), 1);
      const auto solution = solve(context, a, b, parse_options("-ksp_type preonly -pc_type pbjacobi"));
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.iterations, 1) << size;
    }
  });
}

TYPED_TEST(Preconditioners, SorIsOneSweepForwardAndOneBack) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<T>(stencil(9, 7), Symmetry::none);
    const auto b = random_values<T>(63, 1);
    std::vector<Exact> expected(63);
    for (int step = 0; step < 126; ++step) {
      const int row = step < 63 ? step : 125 - step;
      Exact residual = exact(b[row]);
      Exact diagonal;
      for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        residual -= exact(a.values[k]) * expected[a.columns[k]];
        if (a.columns[k] == row) diagonal = exact(a.values[k]);
      }
      expected[row] += 1.25L * residual / diagonal;
    }
    const auto x = solve(context, a, b,
                         parse_options("-ksp_type preonly -ksp_max_it 1 -pc_type sor -pc_sor_omega 1.25 "
                                       "-pc_factor_mat_ordering_type natural"))
                       .x;
    for (int row = 0; row < 63; ++row) EXPECT_LE(std::abs(exact(x[row]) - expected[row]), 16 * roundoff<T>);
  });
}

TEST(Preconditioners, AFailureNamesItsRowAndEndsWithNewValues) {
  on_every_device([](const Context& context) {
    for (const auto& [text, reason] :
         {std::pair{"-pc_type lu", StopReason::singular},
          {"-pc_type ilu -pc_factor_shift_type none", StopReason::preconditioner_failed},
          {"-pc_type sor", StopReason::preconditioner_failed},
          {"-pc_type pbjacobi -mat_block_size 3", StopReason::preconditioner_failed}}) {
      SCOPED_TRACE(text);
      const auto good = small_matrix<double>({{2, 0, 0}, {0, 3, 0}, {0, 0, 4}});
      auto a = good.on(context);
      a.values().host_modify()[2] = 0;
      Solver<double> solver(a, text);
      const std::vector<double> b{1, 1, 1};
      const auto [report, x] = solve(solver, context, b);
      EXPECT_EQ(report.reason, reason);
      EXPECT_THAT(report.detail, HasSubstr(" 2"));
      EXPECT_EQ(report.relative_residual, 1);
      EXPECT_THAT(x, Each(0));
      a.values().host_modify()[2] = 4;
      expect_solved(good, b, solve(solver, context, b));
    }
  });
}

TEST(Preconditioners, AShiftIsMentioned) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<double>({{0, 1}, {1, 0}});
    const auto solution = solve(context, a, {1, 2}, parse_options("-pc_type ilu"));
    expect_solved(a, {1, 2}, solution);
    EXPECT_THAT(solution.report.detail, HasSubstr("A + 0.001 diag(A)"));
  });
}

}  // namespace
}  // namespace resolvent::testing
