#include "backend/simulated/simulated_backend.hpp"
#include "eigenpairs/inertia.hpp"
#include "eigenpairs/known_spectra.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum EigenMethod;

const std::vector<std::optional<EigenMethod>> every_method{std::nullopt, lobpcg, lanczos, shift_invert};
const std::vector<std::optional<EigenMethod>> methods_for_modes{std::nullopt, lobpcg, shift_invert};

template <class T = double>
Eigenpairs<T> pairs_of(const Context& context, const KnownSpectrum& problem, const EigenOptions& options) {
  const SparseMatrix<T> a = matrix_of<T>(problem.a, problem.rows).on(context);
  if (problem.b.empty()) return eigenpairs(a, options);
  return eigenpairs(a, matrix_of<T>(problem.b, problem.rows).on(context), options);
}

LinearOperator<double> as_operator(const SparseMatrix<double>& a) {
  return {a.context(), a.rows(), a.cols(),
          [&a](const Vector<double>& x, Vector<double>& y) { a.multiply(x, y); }};
}

template <class T>
class EigenpairsOf : public ::testing::Test {};
TYPED_TEST_SUITE(EigenpairsOf, Scalars);

TYPED_TEST(EigenpairsOf, ACubeHaveEveryCopyAtBothEnds) {
  const KnownSpectrum cube = laplacian_cube(6);
  on_every_device([&](const Context& context) {
    for (const auto method : every_method) {
      expect_pairs(cube, pairs_of<TypeParam>(context, cube, {.count = 9, .method = method}),
                   cube.smallest(9));
      expect_pairs(
          cube, pairs_of<TypeParam>(context, cube, {.count = 4, .which = Which::largest, .method = method}),
          cube.largest(4));
    }
  });
}

TYPED_TEST(EigenpairsOf, ACubeAreCountedAroundAShiftThatIsOneOfThem) {
  const KnownSpectrum cube = laplacian_cube(6);
  const double shift = cube.values[13];
  on_every_device([&](const Context& context) {
    const auto found =
        pairs_of<TypeParam>(context, cube, {.count = 10, .which = Which::nearest, .shift = shift});
    expect_pairs(cube, found, cube.nearest(shift, 10));
    EXPECT_EQ(found.report.missed, 0);
  });
}

TYPED_TEST(EigenpairsOf, SteelBarsIgnoreHowTheirEndsAreHeld) {
  on_every_device([&](const Context& context) {
    for (const BarEnds ends : {BarEnds::free, BarEnds::penalised, BarEnds::identity_rows}) {
      SCOPED_TRACE(static_cast<int>(ends));
      const KnownSpectrum bars = steel_bars(3, 40, ends);
      for (const auto method : {lobpcg, shift_invert})
        expect_pairs(bars, pairs_of<TypeParam>(context, bars, {.count = 8, .method = method}),
                     bars.smallest(8));
    }
  });
}

TEST(Eigenpairs, DoNotDependOnTheUnitsOfTheUnknowns) {
  KnownSpectrum bars = steel_bars(2, 60, BarEnds::penalised);
  for (Entries* entries : {&bars.a, &bars.b}) {
    for (auto& [place, value] : *entries)
      value *= std::pow(10, place.first * 7 % 17 + place.second * 7 % 17 - 16);
  }
  on_every_device([&](const Context& context) {
    for (const auto method : methods_for_modes)
      expect_pairs(bars, pairs_of(context, bars, {.count = 5, .method = method}), bars.smallest(5));
  });
}

TEST(Eigenpairs, ComeWithEveryPreconditioner) {
  const KnownSpectrum cube = laplacian_cube(7);
  on_every_device([&](const Context& context) {
    const auto iterations_with = [&](const std::string& name) {
      const auto found = pairs_of(context, cube, {.count = 4, .solver = parse_options("-pc_type " + name)});
      expect_pairs(cube, found, cube.smallest(4));
      EXPECT_EQ(to_string(found.report.preconditioner), name);
      return found.report.iterations;
    };
    const Index unaided = iterations_with("none");
    for (const char* name : {"sor", "icc", "ilu", "gamg", "cholesky"})
      EXPECT_LT(iterations_with(name), unaided) << name;
  });
}

TEST(Eigenpairs, AreFoundLeftOfZeroThoughTheMatrixLooksDefinite) {
  on_every_device([&](const Context& context) {
    for (const double constant : {-2.0, -7.0}) {
      const KnownSpectrum cube = laplacian_cube(6, constant);
      for (const auto method : every_method)
        expect_pairs(cube, pairs_of(context, cube, {.count = 4, .method = method}), cube.smallest(4));
      expect_pairs(cube, pairs_of(context, cube, {.count = 4, .solver = parse_options("-pc_type gamg")}),
                   cube.smallest(4));
    }
  });
}

TEST(Eigenpairs, AreTakenFromTheSideAskedFor) {
  const KnownSpectrum cube = laplacian_cube(6, -6.01);
  const std::vector<double>& all = cube.values;
  const double shift = (all[6] + all[7]) / 2;
  on_every_device([&](const Context& context) {
    expect_pairs(cube, pairs_of(context, cube, {.count = 4, .which = Which::above, .shift = shift}),
                 {all.begin() + 7, all.begin() + 11});
    expect_pairs(cube, pairs_of(context, cube, {.count = 4, .which = Which::below, .shift = shift}),
                 {all.begin() + 3, all.begin() + 7});
    expect_pairs(cube, pairs_of(context, cube, {.count = 5, .which = Which::largest_magnitude}),
                 {all[0], all[1], all[2], all[3], all.back()});
  });
}

TEST(Eigenpairs, OfAnOperatorNeedNoEntries) {
  const KnownSpectrum bars = steel_bars(2, 12, BarEnds::free);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = matrix_of<double>(bars.a, bars.rows).on(context);
    const SparseMatrix<double> b = matrix_of<double>(bars.b, bars.rows).on(context);
    const EigenProblem<double> problem{.a = as_operator(a), .b = as_operator(b)};
    expect_pairs(bars, eigenpairs(problem, {.count = 4}), bars.smallest(4));
    expect_pairs(bars, eigenpairs(problem, {.count = 2, .which = Which::largest}), bars.largest(2));
  });
}

TEST(Eigenpairs, GoOnFromAGuessButAreNotMisledByIt) {
  const KnownSpectrum cube = laplacian_cube(6);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = matrix_of<double>(cube.a, cube.rows).on(context);
    const auto lowest = eigenpairs(a, {.count = 7, .method = lobpcg});
    const auto again =
        eigenpairs<double>({.a = &a, .guess = &lowest.vectors}, {.count = 4, .method = lobpcg});
    expect_pairs(cube, again, cube.smallest(4));
    EXPECT_LT(again.report.iterations, lowest.report.iterations);

    const DenseMatrix<double> others = lowest.vectors.view(0, 1, cube.rows, 1);
    for (const auto method : every_method)
      expect_pairs(cube, eigenpairs<double>({.a = &a, .guess = &others}, {.count = 1, .method = method}),
                   cube.smallest(1));
    for (const auto method : {lobpcg, lanczos}) {
      expect_pairs(
          cube, eigenpairs<double>({.a = &a, .constraints = &lowest.vectors}, {.count = 3, .method = method}),
          {cube.values.begin() + 7, cube.values.begin() + 10});
    }
  });
}

TEST(Eigenpairs, RepeatTheirBits) {
  const KnownSpectrum cube = laplacian_cube(6);
  on_every_device([&](const Context& context) {
    for (const auto method : {lobpcg, lanczos, shift_invert}) {
      const auto first = pairs_of(context, cube, {.count = 3, .method = method});
      const auto second = pairs_of(context, cube, {.count = 3, .method = method});
      EXPECT_EQ(first.values, second.values);
      EXPECT_EQ(first.vectors.column(2).to_host(), second.vectors.column(2).to_host());
    }
  });
}

TEST(Eigenpairs, SayWhichHaveConvergedWhenTheyAreStopped) {
  const KnownSpectrum cube = laplacian_cube(6);
  on_every_device([&](const Context& context) {
    for (const auto method : {lobpcg, lanczos, shift_invert}) {
      const auto limited = pairs_of(context, cube, {.count = 2, .max_iterations = 3, .method = method});
      EXPECT_EQ(limited.report.reason, StopReason::iteration_limit);
      EXPECT_EQ(limited.report.iterations, 3);
      EXPECT_FALSE(limited.report.pairs.at(1).converged);
      EXPECT_THAT(limited.report.detail, HasSubstr("allow more iterations"));
      for (const Index last : {0, 1}) {
        const auto heartbeat = [last](const Iterate& at) { return at.iteration < last; };
        const auto stopped = pairs_of(context, cube, {.method = method, .heartbeat = heartbeat});
        EXPECT_EQ(stopped.report.reason, StopReason::interrupted);
        EXPECT_EQ(stopped.report.iterations, last);
      }
    }
  });
}

/// In the plain norm, the residual of any vector is tiny beside the penalty.
TEST(Eigenpairs, AreNotPassedBecauseAPenaltyDwarfsTheirResiduals) {
  KnownSpectrum cube = laplacian_cube(6);
  for (Index row = 0; row < 36; ++row) cube.a[{row, row}] = 1e30;
  on_every_device([&](const Context& context) {
    const auto found = pairs_of(context, cube, {.count = 2, .max_iterations = 200, .method = lanczos});
    const double least = 6 - 4 * std::cos(std::numbers::pi / 7) - 2 * std::cos(std::numbers::pi / 6);
    EXPECT_TRUE(!found.report.converged() || std::abs(found.values.at(0) - least) < 1e-7)
        << to_string(found.report);
    EXPECT_NEAR(pairs_of(context, cube, {.count = 2}).values.at(0), least, 1e-12);
  });
}

TEST(Eigenpairs, AreFoundByIteratingIfTheFactorsDoNotFit) {
  const KnownSpectrum bars = steel_bars(1, 200, BarEnds::penalised);
  const Context context = Context::simulated();
  bool has_failed = false;
  const auto fail_once = [&](const Iterate& at) {
    if (at.factoring && !std::exchange(has_failed, true))
      static_cast<detail::SimulatedBackend&>(detail::backend_of(context)).fail_allocation_after(0);
    return true;
  };
  const auto found = pairs_of(context, bars, {.count = 3, .heartbeat = fail_once});
  expect_pairs(bars, found, bars.smallest(3));
  EXPECT_TRUE(has_failed);
  EXPECT_EQ(found.report.method, lobpcg);
}

TEST(Eigenpairs, ThatAreMissingShowInTheInertia) {
  const KnownSpectrum cube = laplacian_cube(6);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = matrix_of<double>(cube.a, cube.rows).on(context);
    const detail::Pencil<double> pencil({.a = &a}, {});
    const Heartbeat heartbeat;
    detail::ShiftedFactors<double> factors(pencil, 0, 1, heartbeat);
    ASSERT_TRUE(factors.factor());
    const auto missed_among = [&](std::initializer_list<int> places) {
      std::vector<detail::RitzPair> pairs;
      for (const int place : places) pairs.push_back({.value = cube.values[place], .error = 1e-9});
      return detail::count_missed(pencil, factors, {Which::above, 0}, pairs, heartbeat);
    };
    EXPECT_EQ(missed_among({0, 1, 2, 3, 4}), 0);
    EXPECT_EQ(missed_among({0, 1, 4}), 2);
    EXPECT_EQ(missed_among({1, 4, 7}), 5);
  });
}

TEST(Eigenpairs, RefuseWhatIsNoHermitianProblem) {
  on_every_device([&](const Context& context) {
    const auto matrix = [&](const std::vector<std::vector<double>>& rows) {
      return small_matrix<double>(rows).on(context);
    };
    const auto a = matrix({{2, 1}, {1, 2}});
    const auto expect_refusal = [&](const SparseMatrix<double>& left, const SparseMatrix<double>& right,
                                    const EigenOptions& options, const char* message) {
      EXPECT_THAT([&] { return eigenpairs(left, right, options); },
                  ThrowsMessage<InputError>(HasSubstr(message)));
    };
    expect_refusal(matrix({{2, 1}, {3, 2}}), a, {1}, "A is not symmetric");
    expect_refusal(a, matrix({{2, 1}, {0.5, 2}}), {1}, "B is not symmetric");
    expect_refusal(matrix({{2, 1}}), a, {1}, "A must be square");
    expect_refusal(a, matrix({{1}}), {1}, "rows of B");
    expect_refusal(matrix({{2, 1}, {1, NAN}}), a, {1}, "row 1 of A has a NaN");
    expect_refusal(matrix({{1, 0}, {0, 0}}), matrix({{1, 0}, {0, 0}}), {1}, "row 1 is zero in both");
    expect_refusal(matrix({{0, 1}, {1, 0}}), matrix({{1, 0}, {0, -1}}), {1},
                   "B must be positive semidefinite");
    expect_refusal(a, matrix({{1, 0}, {0, 0}}), {1, Which::largest}, "may be infinite");
    expect_refusal(a, a, {3}, "has only 2");
    expect_refusal(a, a, {0}, "at least 1");
    expect_refusal(a, a, {.count = 1, .shift = 1}, "no effect");
    expect_refusal(a, a, {.count = 1, .tolerance = -1}, "tolerance");
    expect_refusal(a, a, {.count = 1, .which = Which::nearest, .method = lobpcg}, "needs shift_invert");
  });
}

}  // namespace
}  // namespace resolvent::testing
