#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

template <class T>
using InDouble = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <class T>
class MultigridOfEachScalar : public ::testing::Test {};
TYPED_TEST_SUITE(MultigridOfEachScalar, Scalars);

TYPED_TEST(MultigridOfEachScalar, SolvesAHermitianMatrixInEitherPrecision) {
  using T = TypeParam;
  const auto a = scaled_entries<T>(Diffusion{24}.matrix(), [](Index row, Index col) {
    return scalar<InDouble<T>>(1, row == col ? 0 : row < col ? 0.02 : -0.02);
  });
  on_every_device([&](const Context& context) {
    EXPECT_THAT(expect_multigrid_solves(context, a, 14), HasSubstr("method: cg"));
    EXPECT_THAT(expect_multigrid_solves(context, a, 14, "-pc_gamg_precision full"),
                HasSubstr(std::is_same_v<Real<T>, float> ? "single precision" : "double precision"));
  });
}

TYPED_TEST(MultigridOfEachScalar, SolvesConvectionWhateverTheSignsOfItsRows) {
  using T = TypeParam;
  const auto a = scaled_entries<T>(Diffusion{.width = 24, .wind = 5}.matrix(), [](Index row, Index /*col*/) {
    return row % 3 == 0 ? scalar<InDouble<T>>(-1, 1) : scalar<InDouble<T>>(1);
  });
  on_every_device([&](const Context& context) {
    EXPECT_THAT(expect_multigrid_solves(context, a, 20), HasSubstr("method: fgmres"));
  });
}

/// Each entry becomes a full 2 × 2 block.
HostMatrix<double> two_species(const HostMatrix<double>& one) {
  HostMatrix<double> two{{2 * one.rows()}};
  for (Index row = 0; row < 2 * one.rows(); ++row) {
    for (Index k = one.offsets[row / 2]; k < one.offsets[row / 2 + 1]; ++k) {
      for (const int species : {0, 1}) {
        two.columns.push_back(2 * one.columns[k] + species);
        two.values.push_back(one.values[k] * (species == row % 2 ? 1 : 0.2));
      }
    }
    two.offsets.push_back(two.entries());
  }
  return two;
}

TEST(Multigrid, SolvesConvectionThatSwampsDiffusion) {
  const auto windy = Diffusion{.width = 64, .wind = 100}.matrix();
  HostMatrix<double> triangular{{windy.rows()}};
  for (Index row = 0; row < windy.rows(); ++row) {
    for (Index k = windy.offsets[row]; k < windy.offsets[row + 1] && windy.columns[k] <= row; ++k) {
      triangular.columns.push_back(windy.columns[k]);
      triangular.values.push_back(windy.values[k] - (windy.columns[k] == row ? 2 : 0));
    }
    triangular.offsets.push_back(triangular.entries());
  }
  on_every_device([&](const Context& context) {
    expect_multigrid_solves(context, windy, 20);
    expect_multigrid_solves(context, triangular, 20);
    expect_multigrid_solves(context, two_species(windy), 30);
  });
}

TEST(Multigrid, SolvesWithUnknownsInDifferentUnits) {
  const auto a = scaled_entries<double>(Diffusion{48}.matrix(), [](Index /*row*/, Index col) {
    return std::pow(4.0, std::sin(static_cast<double>(col * col)));
  });
  on_every_device([&](const Context& context) { expect_multigrid_solves(context, a, 30); });
}

TEST(Multigrid, NeedsHardlyMoreIterationsOnAFinerGrid) {
  on_every_device([](const Context& context) {
    expect_multigrid_solves(context, Diffusion{24}.matrix(), 13);
    expect_multigrid_solves(context, Diffusion{96}.matrix(), 16);
  });
}

TEST(Multigrid, FollowsAnisotropyAndJumps) {
  const Conductance stretched = [](int /*x*/, int /*y*/, int axis) { return axis == 0 ? 1 : 1000; };
  const Conductance islands = [](int x, int y, int axis) {
    return x % 8 > 1 && y % 8 > 1 && (axis == 0 ? x : y) % 8 < 6 && x % 8 < 7 && y % 8 < 7 ? 1e6 : 1;
  };
  on_every_device([&](const Context& context) {
    expect_multigrid_solves(context, Diffusion{32, stretched}.matrix(), 14);
    EXPECT_THAT(expect_multigrid_solves(context, Diffusion{32, islands}.matrix(), 18),
                HasSubstr("single precision"));
  });
}

TEST(Multigrid, IsIndifferentToTheMatrixsUnitsAndSign) {
  on_every_device([](const Context& context) {
    for (const double unit : {1e-200, -1.0, 1e200}) {
      EXPECT_THAT(expect_multigrid_solves(context, times(unit, Diffusion{24}.matrix()), 13),
                  HasSubstr("single precision"));
    }
  });
}

TEST(Multigrid, LeavesPenaltyRowsToTheSmootherAndWidensItsPrecisionForThem) {
  on_every_device([](const Context& context) {
    EXPECT_THAT(expect_multigrid_solves(context, Diffusion{.width = 24, .wall = 1e30}.matrix(), 13),
                HasSubstr("single precision"));
    const auto extreme = Diffusion{.width = 24, .wall = 1e100}.matrix();
    EXPECT_THAT(expect_multigrid_solves(context, extreme, 13), HasSubstr("double precision"));
    const auto refused = solve(context, extreme, random_values<double>(extreme.rows(), 1),
                               parse_options("-pc_gamg_precision single"));
    EXPECT_FALSE(refused.report.converged());
    EXPECT_THAT(refused.report.detail, HasSubstr("-pc_gamg_precision full"));
  });
}

TEST(Multigrid, SolvesPureNeumannWithOrWithoutADeclaredNullSpace) {
  const auto a = Diffusion{.wall = 0}.matrix();
  std::vector<double> b(a.rows());
  b.front() = 1;
  b.back() = -1;
  on_every_device([&](const Context& context) {
    for (const std::string options : {"", "-ksp_constant_null_space", "-pc_gamg_precision full",
                                      "-pc_gamg_coarse_eq_limit 1", "-pc_gamg_coarse_eq_limit 200"}) {
      SCOPED_TRACE(options);
      const auto solution = solve(context, a, b, parse_options("-pc_type gamg " + options));
      expect_solved(a, b, solution);
      EXPECT_LE(solution.report.iterations, 16);
    }
  });
}

TEST(Multigrid, SolvesASingularMatrixOfManyFloatingParts) {
  const Conductance cut = [](int x, int y, int axis) { return (axis == 0 ? x : y) % 5 == 4 ? 0 : 1; };
  const auto a = Diffusion{.width = 100, .conductance = cut, .wall = 0}.matrix();
  const std::vector<double> x = random_values<double>(a.rows(), 1);
  std::vector<double> b(a.rows());
  a.for_each_entry([&](Index row, Index k) { b[row] += a.values[k] * x[a.columns[k]]; });
  on_every_device([&](const Context& context) {
    expect_solved(a, b, solve(context, a, b, parse_options("-pc_type gamg")));
    // The default test may go on to the level of rounding, since the matrix is singular.
    const auto solution =
        solve(context, a, b, parse_options("-pc_type gamg -ksp_norm_type unpreconditioned"));
    expect_solved(a, b, solution);
    EXPECT_LE(solution.report.iterations, 12);
  });
}

TEST(Multigrid, GainsFromRigidBodyModes) {
  const Truss truss;
  const auto a = truss.matrix();
  const std::vector<double> b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-pc_gamg_coarse_eq_limit 20");
    solver.set_near_null_space(translations(context, a.rows(), 2));
    const auto by_translations = solve(solver, context, b);
    expect_solved(a, b, by_translations);
    EXPECT_THAT(solver.view(), HasSubstr("    2  2 × Chebyshev"));

    solver.set_coordinates(truss.coordinates(context));
    const auto all_modes = solve(solver, context, b);
    expect_solved(a, b, all_modes);
    EXPECT_LE(3 * all_modes.report.iterations, 2 * by_translations.report.iterations);
    EXPECT_THAT(solver.view(), HasSubstr("    3  dense inverse"));
  });
}

// The coarse solver takes over at the first coarse level or at the finest, and should do as well as more
// levels.
TEST(Multigrid, PassesTheNearNullSpaceToItsCoarseSolver) {
  const Truss truss;
  on_every_device([&](const Context& context) {
    const auto expect_no_loss = [&](const HostMatrix<double>& a, bool has_coordinates) {
      const auto iterations_with = [&](const std::string& options) {
        const std::vector<double> b = random_values<double>(a.rows(), 1);
        Solver<double> solver(a.on(context), "-ksp_type cg -pc_gamg_coarse_eq_limit " + options);
        if (has_coordinates) solver.set_coordinates(truss.coordinates(context));
        const auto solution = solve(solver, context, b);
        expect_solved(a, b, solution);
        return solution.report.iterations;
      };
      const Index plain = iterations_with("20");
      for (const Index rows : {a.rows() - 1, a.rows()}) {
        const std::string nested = " -mg_coarse_pc_type gamg -mg_coarse_pc_gamg_coarse_eq_limit 20";
        EXPECT_LE(iterations_with(std::to_string(rows) + nested), plain + 2) << rows;
      }
    };
    expect_no_loss(truss.matrix(), true);
    expect_no_loss(Diffusion{.width = 96}.matrix(), false);
  });
}

TEST(Multigrid, UsesAGivenNearNullSpaceEvenIfItsVectorsDependOnEachOther) {
  using T = std::complex<double>;
  const auto phase = [](Index i) { return std::polar(1.0, static_cast<double>(i * i)); };
  const auto a = scaled_entries<T>(Diffusion{}.matrix(), [&](Index row, Index col) {
    return row == col ? T{1} : phase(row) * std::conj(phase(col));
  });
  const std::vector<T> b = random_values<T>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    Solver<T> solver(a.on(context), "-pc_gamg_coarse_eq_limit 40");
    EXPECT_GE(solve(solver, context, b).report.iterations, 25);
    DenseMatrix<T> vectors(context, a.rows(), 2);
    for (Index i = 0; i < a.rows(); ++i) {
      vectors.host_modify()(i, 0) = 1e200 * phase(i);
      vectors.host_modify()(i, 1) = -3.0 * phase(i);
    }
    solver.set_near_null_space(vectors);
    const auto solution = solve(solver, context, b);
    expect_solved(a, b, solution);
    EXPECT_LE(solution.report.iterations, 15);
  });
}

TEST(Multigrid, TakesRowsThatAreUnsortedRepeatedOrLong) {
  const auto grid = Diffusion{}.matrix();
  const auto hub = static_cast<LocalIndex>(grid.rows());
  HostMatrix<double> a{{hub + 1}};
  const auto add = [&](Index column, double value) {
    a.columns.push_back(static_cast<LocalIndex>(column));
    a.values.push_back(value);
  };
  for (Index row = 0; row < hub; ++row) {
    add(hub, -1e-3);
    add(row, 1e-3);
    for (Index k = grid.offsets[row + 1] - 1; k >= grid.offsets[row]; --k)
      add(grid.columns[k], grid.values[k]);
    a.offsets.push_back(a.entries());
  }
  for (Index col = hub; col >= 0; --col) add(col, col == hub ? 1e-3 * hub : -1e-3);
  a.offsets.push_back(a.entries());
  on_every_device([&](const Context& context) { expect_multigrid_solves(context, a, 15); });
}

TEST(Multigrid, SolvesWhatWillNotCoarsenAndWhatNeedNot) {
  const auto dominant = scaled_entries<double>(Diffusion{}.matrix(),
                                               [](Index row, Index col) { return row == col ? 10.0 : 1.0; });
  on_every_device([&](const Context& context) {
    EXPECT_THAT(expect_multigrid_solves(context, dominant, 7), HasSubstr("does not coarsen"));
    EXPECT_THAT(expect_multigrid_solves(context, Diffusion{4}.matrix(), 2), Not(HasSubstr("Chebyshev")));
    expect_multigrid_solves(context, small_matrix<double>({{3}}), 2);
    EXPECT_TRUE(solve(context, HostMatrix<double>{}, {}, parse_options("-pc_type gamg")).report.converged());
  });
}

TEST(Multigrid, WorksUnderEachOptionAndMethod) {
  const auto a = Diffusion{20}.matrix();
  on_every_device([&](const Context& context) {
    for (const char* options :
         {"-pc_gamg_agg_nsmooths 0", "-pc_gamg_aggressive_coarsening 0", "-pc_gamg_threshold 0",
          "-pc_gamg_smoother l1_jacobi", "-mg_levels_ksp_max_it 1", "-mg_levels_ksp_max_it 8",
          "-mat_block_size 2", "-ksp_type bcgs", "-ksp_type gmres", "-ksp_type gmres -ksp_pc_side left",
          "-ksp_type fcg", "-ksp_type minres", "-ksp_type richardson", "-ksp_type chebyshev"}) {
      SCOPED_TRACE(options);
      expect_multigrid_solves(context, a, 30, options);
    }
  });
}

TEST(Multigrid, NamesWhatIsWrongWithItsInput) {
  const auto refusal = [](const char* text) { return ::testing::ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT([] { parse_options("-pc_gamg_threshold 2"); }, refusal("from 0 to 1"));
  EXPECT_THAT([] { parse_options("-pc_type ilu -pc_gamg_reuse keep"); }, refusal("no effect"));
  on_every_device([&](const Context& context) {
    auto a = Diffusion{}.matrix();
    const std::vector<double> b(a.rows(), 1);
    Solver<double> solver(a.on(context), "-pc_type gamg");
    DenseMatrix<double> wrong(context, 5, 2);
    EXPECT_THAT([&] { solver.set_coordinates(wrong); }, refusal("5 × 2"));
    EXPECT_THAT([&] { solver.set_near_null_space(wrong); }, refusal("length"));
    DenseMatrix<double> not_finite(context, a.rows(), 1);
    not_finite.set(not_a_number<double>());
    EXPECT_THAT([&] { solver.set_near_null_space(not_finite); }, refusal("not finite"));
    expect_solved(a, b, solve(solver, context, b));
    EXPECT_THAT([&] { solve(context, a, b, parse_options("-pc_type gamg -mat_block_size 3")); },
                refusal("does not divide"));
    for (const int entry : {1, 0}) {
      a.values[entry] = not_a_number<double>();
      const Report report = solve(context, a, b, parse_options("-pc_type gamg")).report;
      EXPECT_EQ(report.reason, StopReason::not_finite);
      EXPECT_THAT(report.detail, HasSubstr(entry == 0 ? "row 0" : "not finite"));
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
