// A success is accurate, and an accurate x is a success.

#include <fmt/core.h>

#include <numbers>

#include "hard_systems.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/direct_solve.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::array ways{"", "-ksp_type cg -pc_type jacobi", "-pc_type gamg",
                          "-ksp_type gmres -pc_type ilu -ksp_gmres_restart 200", "-pc_type lu"};

template <class T = double>
Solution<T> solve_dense(const Context& context, const HostMatrix<T>& a, const std::vector<T>& b) {
  Vector<T> x = poisoned<T>(context, a.cols);
  const Report report = direct_solve(to_dense(a.on(context)), Vector<T>(context, b), x);
  return {report, x.to_host()};
}

void expect_right_in_every_way(const KnownSystem& system) {
  on_every_device([&](const Context& context) {
    for (const char* options : ways) {
      SCOPED_TRACE(options);
      expect_right(system, solve(context, system, options));
    }
    expect_right(system, solve_dense(context, system.matrix(), system.rhs()));
  });
}

/// Of the system as it is rounded to double precision, by elimination in long double. It must need no pivots.
std::vector<long double> eliminated(KnownSystem system, const std::vector<double>& b) {
  auto& rows = system.rows;
  for (auto& row : rows) {
    for (auto& [column, value] : row) value = static_cast<double>(value);
  }
  std::vector<long double> x(b.begin(), b.end());
  const auto n = static_cast<LocalIndex>(b.size());
  for (LocalIndex i = 0; i < n; ++i) {
    while (rows[i].begin()->first < i) {
      const LocalIndex k = rows[i].begin()->first;
      const long double multiplier = rows[i][k] / rows[k][k];
      for (const auto& [column, value] : rows[k]) rows[i][column] -= multiplier * value;
      rows[i].erase(k);
      x[i] -= multiplier * x[k];
    }
  }
  for (LocalIndex i = n - 1; i >= 0; --i) {
    for (const auto& [column, value] : rows[i]) x[i] -= column > i ? value * x[column] : 0;
    x[i] /= rows[i][i];
  }
  return x;
}

/// Finite volumes with insulated walls, and two inclusions that conduct 1e9 times better than the rest. Only
/// the first cell is tied to the ground.
KnownSystem inclusions(Index side, long double tie, unsigned seed) {
  std::mt19937 random(seed);
  const auto draw = [&] { return static_cast<long double>(random()) / std::mt19937::max(); };
  const long double background = std::pow(10.0L, -9 * draw());
  const auto resistance = [&](Index cell) {
    const bool is_inside = cell % side * 5 / side % 2 == 1 && cell >= side;
    return (is_inside ? 1e-9L : 1) / background;
  };
  KnownSystem system(side * side, side * side);
  for (Index i = 0; i < side * side; ++i) {
    if (i % side + 1 < side) system.connect(i, i + 1, 2 / (resistance(i) + resistance(i + 1)));
    if (i + side < side * side) system.connect(i, i + side, 2 / (resistance(i) + resistance(i + side)));
    system.x[i] = 1 + draw();
  }
  system.connect(0, 0, tie * background);
  return system;
}

TEST(Accuracy, PenaltyRowsHideNothing) { expect_right_in_every_way(penalised_grid(20, 1e30L)); }
TEST(Accuracy, FloatingLayersAreFound) { expect_right_in_every_way(layers(25, 0x1p-30L)); }
TEST(Accuracy, EachFieldIsRight) { expect_right_in_every_way(two_fields(12, 1e15L)); }

TEST(Accuracy, AFieldThatOnlyAnotherDrivesIsRight) {
  on_every_device([](const Context& context) {
    for (const KnownSystem& system : {driven_field(200), carried_field(10)}) {
      for (const char* options : {"", "-ksp_type gmres -pc_type jacobi", "-ksp_type bcgs -pc_type none"}) {
        SCOPED_TRACE(options);
        expect_right(system, solve(context, system, options));
      }
    }
  });
}

TEST(Accuracy, AWeakMethodTakesNoSlowModeForANullVector) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    KnownSystem system = inclusions(16 + 8 * seed, 1e25L, seed);
    const std::vector<double> b = system.rhs();
    system.x = eliminated(system, b);
    on_every_device([&](const Context& context) {
      for (const char* options : {"-pc_type ilu", "-pc_type composite -pc_composite_pcs jacobi,sor"}) {
        const auto [report, x] =
            solve(context, system.matrix(), b, parse_options(fmt::format("{} -ksp_max_it 2000", options)));
        EXPECT_TRUE(!report.converged() || system.error_of(x) < 1e-4) << options << ", seed " << seed;
      }
    });
  }
}

// Rounding the entries changes x by more than is allowed, and rounding x leaves a large residual.
TEST(Accuracy, ASensitiveSystemIsSolvedAsItIsStored) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    KnownSystem system = inclusions(16, 0.01L, seed);
    std::vector<double> b(system.x.size());
    b.back() = 1;
    system.x = eliminated(system, b);
    on_every_device([&](const Context& context) {
      for (const char* options : {"", "-pc_type lu"}) {
        SCOPED_TRACE(fmt::format("{}, seed {}", options, seed));
        const auto solution = solve(context, system.matrix(), b, parse_options(options));
        expect_right(system, solution);
        EXPECT_THAT(solution.report.detail, HasSubstr("rounding its entries"));
      }
    });
  }
}

TEST(Accuracy, ARightXIsASuccessAsAGuessToo) {
  constexpr Index n = 600;
  KnownSystem rod(n, n);
  for (Index i = 0; i < n; ++i) {
    if (i > 0) rod.connect(i - 1, i, 1);
    if (i == 0 || i == n - 1) rod.connect(i, i, 1);
    rod.x[i] = static_cast<long double>((i + 1) * (n - i)) / 2;
  }
  on_every_device([&](const Context& context) {
    for (const char* options : {"-ksp_type cg -pc_type jacobi", "-pc_type gamg", "-pc_type lu", ""}) {
      for (const char* tolerance : {" -ksp_rtol 1e-8", " -ksp_rtol 1e-14"}) {
        SCOPED_TRACE(std::string(options) + tolerance);
        Solver<double> solver(rod.matrix().on(context),
                              std::string(options) + tolerance + " -ksp_initial_guess_nonzero");
        Vector<double> x(context, std::vector<double>(rod.x.begin(), rod.x.end()));
        const Report report = solver.solve(Vector<double>(context, rod.rhs()), x);
        expect_right<double>(rod, {report, x.to_host()});
      }
    }
  });
}

TEST(Accuracy, TheGradientsOfACurlCurlMatrixAreRightOrTheSolveFails) {
  on_every_device([&](const Context& context) {
    for (const KnownSystem& system :
         {low_frequency_maxwell(12, 0x1p-30L), low_frequency_maxwell(12, -0x1p-30L)}) {
      expect_right(system, solve(context, system));
      for (const char* options : ways) {
        const auto [report, x] = solve(context, system, options);
        EXPECT_TRUE(!report.converged() || system.error_of(x) < 1e-4) << options;
      }
    }
  });
}

TEST(Accuracy, ThePlainTestIsThereForComparisons) {
  const KnownSystem system = penalised_grid(20, 1e30L);
  on_every_device([&](const Context& context) {
    const auto [report, x] =
        solve(context, system, "-ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned");
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.iterations, 1);
    EXPECT_EQ(report.estimated_error, std::nullopt);
    EXPECT_GT(system.error_of(x), 0.5);
  });
}

TEST(Accuracy, ALooserToleranceLoosensItInProportion) {
  const KnownSystem system = layers(25, 0x1p-30L);
  on_every_device([&](const Context& context) {
    const auto [report, x] = solve(context, system, "-ksp_type cg -pc_type jacobi -ksp_rtol 1e-6");
    EXPECT_TRUE(report.converged());
    EXPECT_LE(system.error_of(x), 1e-2);
  });
}

TEST(Accuracy, ATailThatDiesAwayIsNoFieldOfItsOwn) {
  KnownSystem system = insulated_grid(40);
  for (Index i = 0; i < 1600; ++i) system.connect(i, i, 4);
  std::vector<double> b(1600);
  b[0] = 1;
  on_every_device([&](const Context& context) {
    const auto iterations = [&](const char* options) {
      return solve(context, system.matrix(), b, parse_options(options)).report.iterations;
    };
    EXPECT_EQ(iterations("-pc_type jacobi"), iterations("-pc_type jacobi -ksp_norm_type unpreconditioned"));
  });
}

TEST(Accuracy, AnOperatorIsJudgedAsItsMatrixIs) {
  on_every_device([](const Context& context) {
    for (const KnownSystem& system :
         {penalised_grid(12, 1e30L), layers(15, 0x1p-30L), two_fields(8, 1e15L)}) {
      const SparseMatrix<double> a = system.matrix().on(context);
      Solver<double> solver(operator_of(a));
      solver.set_preconditioner_matrix(a);
      expect_right(system, solve(solver, context, system.rhs()));
      if (std::ranges::max(system.fields) > 0) continue;
      const Vector<double> diagonal = a.diagonal();
      solver.set_preconditioner(
          [&](const Vector<double>& r, Vector<double>& z) { z.pointwise_divide(r, diagonal); });
      expect_right(system, solve(solver, context, system.rhs()));
    }
  });
}

TEST(Accuracy, WhatIsKnownOfAnOperatorDoesNotOutliveAChange) {
  on_every_device([](const Context& context) {
    SparseMatrix<double> a = layers(15, 1).matrix().on(context);
    Solver<double> solver(operator_of(a), "-ksp_type cg");
    expect_right(layers(15, 1), solve(solver, context, layers(15, 1).rhs()));
    const KnownSystem changed = layers(15, 0x1p-30L);
    std::ranges::copy(changed.matrix().values, a.values().host_overwrite().begin());
    const auto [report, x] = solve(solver, context, changed.rhs());
    EXPECT_TRUE(!report.converged() || changed.error_of(x) < 1e-4);
  });
}

TEST(Accuracy, ATimeLoopFollowsItsRightHandSide) {
  KnownSystem system = penalised_grid(12, 1e30L);
  on_every_device([&](const Context& context) {
    for (const char* options : ways) {
      SCOPED_TRACE(options);
      Solver<double> solver(system.matrix().on(context),
                            std::string(options) + " -ksp_initial_guess_nonzero");
      Vector<double> x(context, 144);
      x.set(0);
      for (int step = 0; step < 3; ++step) {
        for (Index i = 12; i < 144; ++i) system.x[i] += 0.25L;
        const Report report = solver.solve(Vector<double>(context, system.rhs()), x);
        expect_right<double>(system, {report, x.to_host()});
      }
    }
  });
}

TEST(Accuracy, NewBoundaryValuesOfASmallFieldAreSeen) {
  KnownSystem before = two_fields(8, 1e15L);
  for (Index i = 0; i < 16; ++i) before.connect(i, i, 1e30L);
  KnownSystem after = before;
  for (Index i = 1; i < 128; i += 2) after.x[i] += 1;
  on_every_device([&](const Context& context) {
    Solver<double> solver(after.matrix().on(context), "-ksp_initial_guess_nonzero");
    Vector<double> x(context, std::vector<double>(before.x.begin(), before.x.end()));
    const Report report = solver.solve(Vector<double>(context, after.rhs()), x);
    expect_right<double>(after, {report, x.to_host()});
  });
}

TEST(Accuracy, ADirectSolveAppliesItsFactorsToAnyGuess) {
  const KnownSystem system = penalised_grid(12, 1);
  on_every_device([&](const Context& context) {
    for (const double factor : {1 + 1e-10, 1e200}) {
      Solver<double> solver(system.matrix().on(context), "-pc_type lu -ksp_initial_guess_nonzero");
      Vector<double> x(context, std::vector<double>(system.x.begin(), system.x.end()));
      x.scale(factor);
      EXPECT_EQ(solver.solve(Vector<double>(context, system.rhs()), x).iterations, 1);
      EXPECT_LT(system.error_of(x.to_host()), 1e-12);
    }
  });
}

// No x in doubles has a small residual here: b is a displacement, and the other rows are forces in newtons.
TEST(Accuracy, AnXThatIsAsGoodAsRoundingAllowsSucceedsAtOnce) {
  KnownSystem steel(101, 101);
  for (Index i = 0; i < 100; ++i) steel.connect(i, i + 1, 2e11L);
  for (Index i = 0; i <= 100; ++i) steel.x[i] = 1e-5L * static_cast<long double>(i);
  steel.rows[0] = {{0, 1}};
  steel.rows[100] = {{100, 1}};
  std::vector<double> b(101);
  b[100] = 1e-3;
  on_every_device([&](const Context& context) {
    const auto solution = solve(context, steel.matrix(), b, {});
    expect_right(steel, solution);
    EXPECT_GT(solution.report.relative_residual, 1e-8);
    EXPECT_LE(solution.report.iterations, 2);
    EXPECT_THAT(solution.report.detail, HasSubstr("rounded"));
  });
}

TEST(Accuracy, PoissonSucceedsInSinglePrecision) {
  const KnownSystem grid = penalised_grid(64, 2);
  const std::vector<double> ones(grid.x.size(), 1);
  on_every_device([&](const Context& context) {
    KnownSystem system = grid;
    std::ranges::copy(solve(context, grid.matrix(), ones, parse_options("-pc_type cholesky")).x,
                      system.x.begin());
    for (const char* options : ways) {
      SCOPED_TRACE(options);
      expect_right(system, solve(context, grid.matrix<float>(), std::vector<float>(ones.size(), 1),
                                 parse_options(options)));
    }
  });
}

template <class T>
class Inconsistent : public ::testing::Test {};
TYPED_TEST_SUITE(Inconsistent, Scalars);

TYPED_TEST(Inconsistent, SingularSystemsNeverSucceed) {
  using T = TypeParam;
  const auto three = small_matrix<T>({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  // A loaded part floats beside a grid that a penalty holds.
  KnownSystem floating = penalised_grid(12, 1e20L);
  floating.rows.resize(147);
  floating.x.resize(147);
  floating.connect(144, 145, 0.3L);
  floating.connect(145, 146, 0.7L);
  std::vector<T> load = floating.rhs<T>();
  load[144] = 1;
  on_every_device([&](const Context& context) {
    for (const char* options : ways) {
      EXPECT_FALSE(solve<T>(context, three, {1, 1, 2}, parse_options(options)).report.converged()) << options;
      EXPECT_FALSE(solve(context, floating.matrix<T>(), load, parse_options(options)).report.converged())
          << options;
    }
    for (const Report& report : {solve<T>(context, three, {1, 1, 2}, {}).report,
                                 solve(context, floating.matrix<T>(), load, {}).report,
                                 solve_dense<T>(context, three, {1, 1, 2}).report}) {
      EXPECT_EQ(report.reason, StopReason::singular) << report.detail;
    }
    EXPECT_THAT(solve(context, floating.matrix<T>(), load, {}).report.detail, HasSubstr("rigid-body modes"));
  });
}

TYPED_TEST(Inconsistent, AFloatingPartFailsHoweverSlightItsLoad) {
  using T = TypeParam;
  for (const long double penalty : {1.0L, 1e20L}) {
    KnownSystem floating = penalised_grid(12, penalty);
    floating.rows.resize(150);
    floating.x.resize(150);
    for (Index i = 144; i < 149; ++i) floating.connect(i, i + 1, 0.1L * static_cast<long double>(i - 141));
    std::vector<T> b = floating.rhs<T>();
    on_every_device([&](const Context& context) {
      for (const double share : {1e-1, 1e-3, 1e-6}) {
        b[144] = static_cast<Real<T>>(share * tolerance<T>);
        for (const char* options : ways) {
          EXPECT_FALSE(solve(context, floating.matrix<T>(), b, parse_options(options)).report.converged())
              << options << ", penalty " << penalty << ", share " << share;
        }
      }
    });
  }
}

/// The part's place decides the random numbers that it meets, and at a few places they cancel.
TEST(Accuracy, AFloatingPartThatHasDriftedFarFailsWhereverItLies) {
  const Context context = Context::cpu();
  const SolverOptions options = parse_options("-ksp_type gmres -pc_type jacobi -ksp_initial_guess_nonzero");
  for (int place = 0; place < 600; ++place) {
    const Index first = 16 + place % 20;
    const Index end = first + 40 + place / 20;
    KnownSystem floating(end, end);
    for (Index i = 0; i < first; ++i) floating.rows[i][i] = floating.x[i] = 1;
    for (Index i = first; i < end; ++i) {
      for (const Index step : {1, 7}) floating.connect(i, first + (i - first + step) % (end - first), 0.25L);
    }
    std::vector<double> b = floating.rhs<double>();
    std::vector<double> guess(floating.x.begin(), floating.x.end());
    b[first] = 1e-9;
    std::fill(guess.begin() + first, guess.end(), 1e12);
    Vector<double> x(context, guess);
    Solver<double> solver(floating.matrix<double>().on(context), options);
    EXPECT_FALSE(solver.solve(Vector<double>(context, b), x).converged()) << place;
  }
}

TEST(Accuracy, ACompatibleSingularSystemSucceedsAndSaysThatNoDigitIsCertain) {
  on_every_device([](const Context& context) {
    for (const KnownSystem& system : {insulated_grid(20), low_frequency_maxwell(12, 0)}) {
      const auto [report, x] = solve(context, system);
      EXPECT_EQ(report.reason, StopReason::converged);
      EXPECT_LE(system.matrix().relative_residual(system.rhs(), x), 1e-8);
      EXPECT_EQ(report.estimated_error, 1);
      EXPECT_THAT(report.detail, HasSubstr("no digit"));
      EXPECT_EQ(report.attempts.back().reason, StopReason::converged);
    }
  });
}

TEST(Accuracy, AFloatingPartWithABalancedLoadSucceedsInSinglePrecision) {
  KnownSystem system = penalised_grid(30, 1);
  for (Index i = 0; i < 36; ++i) {
    system.rows.emplace_back();
    system.x.push_back(std::sin(static_cast<long double>(i)));
    if (i % 6 > 0) system.connect(899 + i, 900 + i, 0.3L + 0.02L * static_cast<long double>(i));
    if (i >= 6) system.connect(894 + i, 900 + i, 0.7L);
  }
  on_every_device([&](const Context& context) {
    for (const char* options : {"", "-pc_type gamg"}) {
      const auto [report, x] = solve<float>(context, system, options);
      EXPECT_EQ(report.reason, StopReason::converged) << options << ": " << report.detail;
      EXPECT_LE(system.matrix<float>().relative_residual(system.rhs<float>(), x), tolerance<float>);
    }
  });
}

TEST(Accuracy, AnIllConditionedSystemSaysHowFewDigitsItHas) {
  KnownSystem hilbert(11, 11);
  for (LocalIndex i = 0; i < 11; ++i) {
    for (LocalIndex j = 0; j < 11; ++j) hilbert.rows[i][j] = 1.0L / (i + j + 1);
    hilbert.x[i] = 1;
  }
  on_every_device([&](const Context& context) {
    const auto [report, x] = solve(context, hilbert);
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_GT(report.estimated_error, std::max(1e-4, hilbert.error_of(x) / 10));
    EXPECT_THAT(report.detail, HasSubstr("digit"));
  });
}

/// A line through 50 points that miss it in a way that leaves it the best fit. The first row is weighted.
std::pair<KnownSystem, std::vector<double>> weighted_fit(long double weight, long double unit) {
  KnownSystem fit(49, 2);
  fit.x = {3, -2};
  fit.rows[0] = {{0, 2 * weight}, {1, 3 * weight}};
  for (Index i = 1; i < 49; ++i) fit.rows[i] = {{0, 1}, {1, std::floor(static_cast<long double>(i - 1) / 2)}};
  fit.scale_columns({1, unit});
  fit.fields = {0, 1};
  std::vector<double> b = fit.rhs();
  for (Index i = 1; i < 49; ++i) b[i] += i % 2 == 0 ? 0.5 : -0.5;
  return {fit, b};
}

TEST(Accuracy, LeastSquaresSurvivesWeightedRowsAndMixedUnits) {
  on_every_device([](const Context& context) {
    for (const auto& [fit, b] :
         {weighted_fit(1e9L, 1), weighted_fit(1, 0x1p40L), weighted_fit(1e6L, 0x1p-30L)}) {
      expect_right(fit, solve(context, fit.matrix(), b, {}));
      expect_right(fit, solve_dense(context, fit.matrix(), b));
      const auto [report, x] = solve(context, fit.matrix(), b, parse_options("-pc_type none"));
      EXPECT_TRUE(!report.converged() || fit.error_of(x) < 1e-4);
    }
    const auto [fit, b] = weighted_fit(1e18L, 1);
    const auto [report, x] = solve(context, fit.matrix(), b, {});
    EXPECT_TRUE(!report.converged() || fit.error_of(x) < 1e-4);
  });
}

// Heights from their differences are fixed only up to a constant.
TEST(Accuracy, LeastSquaresWithoutFullRankSucceedsAndSaysSo) {
  KnownSystem levelling(2 * 30 * 29, 900);
  for (LocalIndex i = 0, row = 0; i < 900; ++i) {
    if (i % 30 < 29) levelling.rows[row++] = {{i, -1}, {i + 1, 1}};
    if (i < 870) levelling.rows[row++] = {{i, -1}, {i + 30, 1}};
  }
  on_every_device([&](const Context& context) {
    const Report report =
        solve(context, levelling.matrix(), random_values<double>(2 * 30 * 29, 1), {}).report;
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_EQ(report.estimated_error, 1);
    EXPECT_THAT(report.detail, HasSubstr("one of many"));
  });
}

// The null vector lies among unknowns that are tiny beside the others.
TEST(Accuracy, LeastSquaresFindsALackOfRankInAnyUnits) {
  KnownSystem fit(30, 3);
  fit.x = {1, 1, 1};
  for (Index i = 0; i < 30; ++i) fit.rows[i] = {{0, 1}, {1, i + 1}, {2, 2 * i + 2}};
  fit.scale_columns({1, 0x1p20L, 0x1p20L});
  on_every_device([&](const Context& context) {
    for (const Report& report : {solve<double>(context, fit).report, solve<float>(context, fit).report}) {
      EXPECT_EQ(report.reason, StopReason::converged) << report.detail;
      EXPECT_EQ(report.estimated_error, 1);
    }
  });
}

// The mode is odd and the load nearly even, so the residual hardly shows it.
TEST(Accuracy, AModeNearResonanceIsFound) {
  constexpr Index side = 30;
  const long double step = std::numbers::pi_v<long double> / (side + 1);
  const long double eigenvalue = 4 - 2 * std::cos(step) - 2 * std::cos(2 * step);
  KnownSystem waves = insulated_grid(side);
  for (Index i = 0; i < side * side; ++i) {
    waves.rows[i][static_cast<LocalIndex>(i)] = 4 - eigenvalue * (1 - 1e-7L);
    const Index row = i / side;
    const long double down = step * static_cast<long double>(row + 1);
    const long double across = step * static_cast<long double>(i % side + 1);
    waves.x[i] = std::sin(down) * (std::sin(across) + 0.01L * std::sin(2 * across));
  }
  on_every_device([&](const Context& context) {
    const auto [report, x] = solve(context, waves, "-pc_type gamg -ksp_max_it 600");
    EXPECT_TRUE(!report.converged() || waves.error_of(x) < 1e-4) << report.detail;
    expect_right(waves, solve(context, waves));
  });
}

TEST(Accuracy, AWideSystemGetsTheXOfLeastNorm) {
  const KnownSystem wide = wide_system();
  on_every_device([&](const Context& context) {
    for (const char* options : {"", "-pc_type none", "-pc_type jacobi", "-pc_type icc", "-pc_type cholesky",
                                "-pc_type bjacobi", "-pc_type gamg"}) {
      SCOPED_TRACE(options);
      expect_right(wide, solve(context, wide, options));
    }
    expect_right(wide, solve_dense(context, wide.matrix(), wide.rhs()));
  });
}

TEST(Accuracy, ADeclaredNullSpaceIsCheckedAgainstTheMatrix) {
  KnownSystem shifted = insulated_grid(12);
  KnownSystem upwind = shifted;
  for (Index i = 0; i < 144; ++i) {
    shifted.connect(i, i, 1e-4L);
    upwind.scale_row(i, 1 + i % 3);
  }
  on_every_device([&](const Context& context) {
    for (const KnownSystem& regular : {shifted, penalised_grid(12, 1e-3L)})
      expect_refusal([&] { solve(context, regular, "-ksp_constant_null_space"); }, "is none");
    expect_refusal([&] { solve(context, upwind, "-ksp_constant_null_space"); }, "null space of the adjoint");
  });
}

TEST(Accuracy, AGuessThatIsNotFiniteIsNamed) {
  const auto with_empty_column = small_matrix<double>({{1, 0}, {2, 0}});
  on_every_device([&](const Context& context) {
    for (const double bad : {not_a_number<double>(), std::numeric_limits<double>::infinity()}) {
      for (const char* options : {"", "-ksp_type gmres -pc_type none", "-pc_type lu"}) {
        Solver<double> solver(with_empty_column.on(context),
                              std::string(options) + " -ksp_initial_guess_nonzero");
        Vector<double> x(context, std::vector{1.0, bad});
        const Report report = solver.solve(Vector<double>(context, std::vector{1.0, 2.0}), x);
        EXPECT_EQ(report.reason, StopReason::not_finite) << options;
        EXPECT_THAT(report.detail, HasSubstr("guess"));
      }
    }
  });
}

TEST(Accuracy, AFiniteDifferenceJacobianIsNamedWithItsRemedy) {
  const KnownSystem system = penalised_grid(10, 1);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = system.matrix().on(context);
    const Vector<double> u(context, std::vector<double>(system.x.begin(), system.x.end()));
    Vector<double> at_u(context, 100);
    a.multiply(u, at_u);
    const auto differenced = [&](const Vector<double>& v, Vector<double>& y) {
      const double step = 1e-6 / std::max(v.norm(), 1e-300);
      Vector<double> moved = u.duplicate();
      moved.axpy(step, v);
      a.multiply(moved, y);
      y.axpy(-1, at_u);
      y.scale(1 / step);
    };
    Solver<double> solver(LinearOperator<double>{context, 100, 100, differenced},
                          "-ksp_rtol 1e-11 -ksp_max_it 600");
    const Report report = solve(solver, context, system.rhs()).report;
    EXPECT_FALSE(report.converged());
    EXPECT_THAT(report.detail, ::testing::AllOf(HasSubstr("finite-difference"), HasSubstr("-ksp_rtol")));
    solver.set_tolerances(1e-6);
    EXPECT_TRUE(solve(solver, context, system.rhs()).report.converged());
  });
}

}  // namespace
}  // namespace resolvent::testing
