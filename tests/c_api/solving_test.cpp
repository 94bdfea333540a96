#include <array>
#include <numeric>

#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

template <class T>
struct Solved {
  resolvent_status status;
  std::vector<T> x;
  std::vector<resolvent_report> reports;
};

template <class T>
Solved<T> solve(const CUser& user, const SolverHandle& solver, const std::vector<T>& b,
                const std::vector<T>& start, Index count = 1) {
  const UsersArray x(user, start);
  std::vector<resolvent_report> reports(count);
  const resolvent_status status = resolvent_solver_solve(solver.get(), count, UsersArray(user, b).data(),
                                                         x.data(), user.memory, reports.data());
  return {status, x.download(), reports};
}

/// Makes b from a known x, and starts from NaN.
template <class T>
std::vector<resolvent_report> expect_solves(const CUser& user, const SolverHandle& solver,
                                            const CsrArrays<T>& csr, Index count = 1) {
  const auto expected = random_values<T>(csr.cols * count, 1);
  const Solved<T> solved =
      solve(user, solver, csr.times(expected), std::vector(expected.size(), not_a_number<T>()), count);
  EXPECT_EQ(message_of(solved.status), "");
  expect_close(solved.x, expected, sizeof(Real<T>) == 4 ? 1e-3 : 1e-6);
  return solved.reports;
}

template <class T>
class CInterfaceOfScalar : public ::testing::Test {};
TYPED_TEST_SUITE(CInterfaceOfScalar, Scalars);

TYPED_TEST(CInterfaceOfScalar, SolvesAndFollowsNewValues) {
  using T = TypeParam;
  for_every_user([](const CUser& user) {
    const auto first = tridiagonal<T>(50, 50, scalar<T>(-1, 0.5), 4, -2);
    const auto second = tridiagonal<T>(50, 50, 1, scalar<T>(5, 1), 2);
    const MatrixHandle matrix = make_matrix(user, first);
    const SolverHandle solver = make_solver(matrix, nullptr);
    expect_solves(user, solver, first);
    EXPECT_EQ(resolvent_matrix_set_values(matrix.get(), UsersArray(user, second.values).data(), user.memory),
              RESOLVENT_SUCCESS);
    expect_solves(user, solver, second, 3);
  });
}

TEST(CInterface, TakesFieldsAndASchurMatrix) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(4, 4, -1.0, 4.0, -2.0);
    const SolverHandle solver = make_solver(make_matrix(user, csr), "-fieldsplit_p_pc_type lu");
    const std::vector<std::int64_t> sizes{2, 2};
    const std::vector<std::int64_t> unknowns{0, 2, 3, 1};
    EXPECT_EQ(resolvent_solver_set_fields(solver.get(), 2, sizes.data(), unknowns.data(), "u"),
              RESOLVENT_BAD_INPUT);
    EXPECT_EQ(resolvent_solver_set_fields(solver.get(), 2, sizes.data(), unknowns.data(), "u,p"),
              RESOLVENT_SUCCESS);
    const MatrixHandle schur = make_matrix(user, tridiagonal(2, 2, -1.0, 3.0, -0.25));
    EXPECT_EQ(resolvent_solver_set_schur_matrix(solver.get(), schur.get(), nullptr), RESOLVENT_SUCCESS);
    expect_solves(user, solver, csr);
  });
}

TEST(CInterface, TakesEachWidthAndBaseOfIndices) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(40, 40, -1.0, 4.0, -2.0);
    for (const int base : {0, 1}) {
      for (const MatrixHandle& matrix : {make_matrix<std::int32_t, std::int32_t>(user, csr, base),
                                         make_matrix<std::int64_t, std::int32_t>(user, csr, base),
                                         make_matrix<std::int32_t, std::int64_t>(user, csr, base),
                                         make_matrix<std::int64_t, std::int64_t>(user, csr, base)}) {
        expect_solves(user, make_solver(matrix, ""), csr);
      }
    }
  });
}

TEST(CInterface, ReportsWhatRanAndTheTrueResidual) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(100, 100, -1.0, 2.5, -1.0);
    const SolverHandle solver =
        make_solver(make_matrix(user, csr), "-ksp_type cg -pc_type jacobi -ksp_rtol 1e-4");
    const auto solved = solve(user, solver, std::vector(100, 1.0), std::vector(100, 0.0));
    double squares = 0;
    for (const double product : csr.times(solved.x)) squares += (1 - product) * (1 - product);

    const resolvent_report& report = solved.reports[0];
    EXPECT_EQ(report.reason, RESOLVENT_REASON_CONVERGED);
    EXPECT_EQ(report.device, c_device(user.allocator));
    EXPECT_STREQ(report.method, "cg");
    EXPECT_STREQ(report.preconditioner, "jacobi");
    EXPECT_NEAR(report.iterations, 12, 2);  // The error halves at each.
    EXPECT_NEAR(report.relative_residual, std::sqrt(squares) / 10, 1e-12);
    EXPECT_LE(report.relative_residual, 1e-4);
  });
}

TEST(CInterface, PenaltyRowsHideNoErrorUnlessThePlainTestIsAskedFor) {
  for_every_user([](const CUser& user) {
    // A rod whose ends are held at 1.
    constexpr Index n = 300;
    auto rod = tridiagonal(n, n, -1.0, 2.0, -1.0);
    std::vector<double> b(n);
    rod.values[1] = rod.values[rod.values.size() - 2] = b.front() = b.back() = 1e30;
    const MatrixHandle matrix = make_matrix(user, rod);

    const auto solved = solve(user, make_solver(matrix, ""), b, std::vector(n, 0.0));
    EXPECT_EQ(message_of(solved.status), "");
    EXPECT_LE(solved.reports[0].estimated_error, 1e-4);
    expect_close(solved.x, std::vector(n, 1.0), std::max(solved.reports[0].estimated_error, 1e-12));

    const char* plain = "-ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned";
    const auto hidden = solve(user, make_solver(matrix, plain), b, std::vector(n, 0.0));
    EXPECT_EQ(message_of(hidden.status), "");
    EXPECT_EQ(hidden.reports[0].iterations, 1);
  });
}

TEST(CInterface, OneFailureAmongRightHandSidesFailsTheCall) {
  for_every_user([](const CUser& user) {
    const SolverHandle solver = make_solver(make_matrix(user, tridiagonal(2, 2, 0.0, 2.0, 0.0)), "");
    const auto solved = solve<double>(user, solver, {2, 4, 1, not_a_number<double>()}, {0, 0, 0, 0}, 2);
    EXPECT_EQ(solved.status, RESOLVENT_NOT_CONVERGED);
    EXPECT_THAT(resolvent_last_error(), HasSubstr("right-hand side 2 of 2: a NaN"));
    EXPECT_EQ(solved.reports[0].reason, RESOLVENT_REASON_CONVERGED);
    EXPECT_EQ(solved.reports[1].reason, RESOLVENT_REASON_NOT_FINITE);
    EXPECT_FALSE(solved.reports[1].estimated_error < 1);
    EXPECT_DOUBLE_EQ(solved.x[1], 2);
  });
}

TEST(CInterface, NamesTheReasonForAFailure) {
  const CUser user{contexts().front()};
  const auto reason = [&](const CsrArrays<double>& csr, const char* options) {
    const auto solved = solve(user, make_solver(make_matrix(user, csr), options),
                              random_values<double>(50, 2), std::vector(50, 0.0));
    EXPECT_EQ(solved.status, RESOLVENT_NOT_CONVERGED) << options;
    return solved.reports[0].reason;
  };
  EXPECT_EQ(reason(tridiagonal(50, 50, -1.0, 2.0, -1.0), "-pc_type none -ksp_max_it 3"),
            RESOLVENT_REASON_ITERATION_LIMIT);
  EXPECT_EQ(reason(tridiagonal(50, 50, -1.0, 0.5, -1.0), "-ksp_type cg -pc_type none"),
            RESOLVENT_REASON_INDEFINITE_MATRIX);
  EXPECT_EQ(reason(tridiagonal(50, 50, 0.0, 0.0, 1.0), "-ksp_type preonly -pc_type lu"),
            RESOLVENT_REASON_SINGULAR);
}

TEST(CInterface, StartsFromAGuessOnRequest) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(30, 30, -1.0, 4.0, -1.0);
    const auto x = random_values<double>(30, 3);
    const SolverHandle solver = make_solver(make_matrix(user, csr), "-ksp_initial_guess_nonzero");
    const auto solved = solve(user, solver, csr.times(x), x);
    EXPECT_EQ(solved.reports[0].iterations, 0);
    EXPECT_EQ(solved.x, x);
  });
}

TEST(CInterface, SolvesATallSystem) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(31, 30, -1.0, 4.0, -2.0);
    expect_solves(user, make_solver(make_matrix(user, csr, 1), ""), csr, 2);
  });
}

TEST(CInterface, ProjectsOutADeclaredNullSpace) {
  for_every_user([](const CUser& user) {
    auto neumann = tridiagonal(20, 20, -1.0, 2.0, -1.0);
    neumann.values[1] = neumann.values[neumann.values.size() - 2] = 1;
    std::vector<double> expected(20);
    std::iota(expected.begin(), expected.end(), -9.5);
    auto b = neumann.times(expected);
    for (double& entry : b) entry += 3;

    const SolverHandle solver = make_solver(make_matrix(user, neumann), "");
    EXPECT_EQ(resolvent_solver_set_null_space(solver.get(), 1, UsersArray(user, std::vector(20, 1.0)).data(),
                                              user.memory),
              RESOLVENT_SUCCESS);
    const auto solved = solve(user, solver, b, std::vector(20, 0.0));
    EXPECT_EQ(message_of(solved.status), "");
    expect_close(solved.x, expected, 1e-6);
  });
}

TEST(CInterface, ANearNullSpaceReachesMultigrid) {
  for_every_user([](const CUser& user) {
    // With positive couplings, it is not the constants that A nearly annihilates, but signs that alternate.
    constexpr Index n = 2000;
    const MatrixHandle matrix = make_matrix(user, tridiagonal(n, n, 1.0, 2.0, 1.0));
    std::vector<double> signs(n, 1);
    for (Index i = 0; i < n; i += 2) signs[i] = -1;
    const SolverHandle solver = make_solver(matrix, "-pc_type gamg -ksp_max_it 40");
    EXPECT_EQ(solve(user, solver, signs, signs).status, RESOLVENT_NOT_CONVERGED);
    EXPECT_EQ(
        resolvent_solver_set_near_null_space(solver.get(), 1, UsersArray(user, signs).data(), user.memory),
        RESOLVENT_SUCCESS);
    EXPECT_EQ(message_of(solve(user, solver, signs, signs).status), "");
  });
}

TEST(CInterface, ASolverOutlivesItsMatrixAndItsContext) {
  for_every_user([](CUser user) {
    const auto csr = tridiagonal(10, 10, -1.0, 4.0, -2.0);
    const SolverHandle solver = make_solver(make_matrix(user, csr), "");
    user.context.reset();
    expect_solves(user, solver, csr);
  });
}

TEST(CInterface, EmptyArraysMayBeNull) {
  for_every_user([](const CUser& user) {
    for (const int base : {0, 1}) {
      const SolverHandle solver = make_solver(make_matrix(user, CsrArrays<double>{}, base), "");
      EXPECT_EQ(message_of(resolvent_solver_solve(solver.get(), 1, nullptr, nullptr, user.memory, nullptr)),
                "");
    }
    const SolverHandle solver = make_solver(make_matrix(user, tridiagonal(2, 2, 0.0, 1.0, 0.0)), "");
    EXPECT_EQ(message_of(resolvent_solver_solve(solver.get(), 0, nullptr, nullptr, user.memory, nullptr)),
              "");
  });
}

TEST(CInterface, TheAutomaticDeviceIsTheGpuIfThereIsOne) {
  const CUser user{Context::best(), on_host, make_context(RESOLVENT_DEVICE_AUTO)};
  const auto csr = tridiagonal(10, 10, -1.0, 4.0, -2.0);
  EXPECT_EQ(expect_solves(user, make_solver(make_matrix(user, csr), ""), csr)[0].device,
            c_device(user.allocator));
}

TEST(CInterface, TolerancesChangeBetweenSolves) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(50, 50, -1.0, 4.0, -2.0);
    const SolverHandle solver =
        make_solver(make_matrix(user, csr), "-pc_type jacobi -ksp_rtol 0.1 -ksp_max_it 1");
    EXPECT_THAT(message_of(resolvent_solver_set_tolerances(solver.get(), 1e-9, -1, 100)),
                HasSubstr("-ksp_atol"));
    EXPECT_EQ(message_of(resolvent_solver_set_tolerances(solver.get(), 1e-9, 0, 100)), "");
    EXPECT_LE(expect_solves(user, solver, csr)[0].relative_residual, 1e-9);
  });
}

TEST(CInterface, SolvesWithTheTransposeAfterASetUp) {
  on_every_device([](const Context& device) {
    const CUser user{device};
    const SolverHandle solver =
        make_solver(make_matrix(user, tridiagonal(3, 3, -1.0, 4.0, -2.0)), "-pc_type ilu");
    EXPECT_EQ(message_of(resolvent_solver_set_up(solver.get(), RESOLVENT_TRANSPOSED, 1)), "");
    const std::array b{2.0, 3.0, 8.0};
    std::array<double, 3> x{};
    resolvent_report report;
    const auto solve = [&](resolvent_form form) {
      return message_of(resolvent_solver_solve_form(solver.get(), form, 1, b.data(), x.data(),
                                                    RESOLVENT_MEMORY_HOST, &report));
    };
    EXPECT_EQ(solve(RESOLVENT_TRANSPOSED), "");
    EXPECT_EQ(report.setup_seconds, 0);
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(x.at(i), i + 1, 1e-6);
    EXPECT_THAT(solve(RESOLVENT_DOUBLE), HasSubstr("must be RESOLVENT_PLAIN"));
  });
}

TEST(CInterface, ComplexArraysOnTheHostNeedOnlyTheAlignmentOfTheirParts) {
  using T = std::complex<double>;
  struct alignas(16) Arrays {
    double padding = 0;
    std::array<T, 2> values{T(0, 1), T(2, 0)};
    std::array<T, 4> b{T(0, 3), T(0, 8), T(1, 0), T(2, 0)};
    std::array<T, 4> x{};
  };
  on_every_device([](const Context& device) {
    const CUser user{device};
    const std::array indices{0, 1, 2};
    Arrays arrays;
    resolvent_matrix* made = nullptr;
    ASSERT_EQ(message_of(resolvent_matrix_create_csr(
                  user.context.get(), 2, 2, 2, 0, RESOLVENT_INT32, indices.data(), RESOLVENT_INT32,
                  indices.data(), RESOLVENT_COMPLEX_DOUBLE, arrays.values.data(), on_host, &made)),
              "");
    const MatrixHandle matrix(made, resolvent_matrix_destroy);
    arrays.values[1] = 4;
    EXPECT_EQ(message_of(resolvent_matrix_set_values(made, arrays.values.data(), on_host)), "");
    EXPECT_EQ(message_of(resolvent_solver_solve(make_solver(matrix, "").get(), 2, arrays.b.data(),
                                                arrays.x.data(), on_host, nullptr)),
              "");
    expect_close<T>({arrays.x.begin(), arrays.x.end()}, {T(3, 0), T(0, 2), T(0, -1), T(0.5, 0)}, 1e-12);
  });
}

TEST(CInterface, TakesAnEdgeMeshAndBlockSizes) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal<double>(3, 3, -1, 4, -1);
    const MatrixHandle matrix = make_matrix(user, csr);
    const SolverHandle ams = make_solver(matrix, "-pc_type ams");
    const UsersArray triangle(user, std::vector<double>{0, 1, 0, 0, 0, 1});
    const auto give = [&](const MatrixHandle& gradient) {
      return message_of(
          resolvent_solver_set_discrete_gradient(ams.get(), gradient.get(), 2, triangle.data(), user.memory));
    };
    EXPECT_THAT(give(make_matrix(user, tridiagonal<float>(3, 3, -1, 1, 0))), HasSubstr("scalar type"));
    EXPECT_EQ(give(make_matrix(user, tridiagonal<double>(3, 3, -1, 1, 0))), "");
    expect_solves(user, ams, csr);

    const SolverHandle blocks = make_solver(matrix, "-pc_type vpbjacobi");
    const std::int64_t size = 3;
    EXPECT_THAT(message_of(resolvent_solver_set_block_sizes(blocks.get(), 1, nullptr)), HasSubstr("null"));
    EXPECT_EQ(message_of(resolvent_solver_set_block_sizes(blocks.get(), 1, &size)), "");
    EXPECT_EQ(expect_solves(user, blocks, csr).front().iterations, 1);
  });
}

TEST(CInterface, KnowsItsVersion) { EXPECT_STREQ(resolvent_version(), RESOLVENT_VERSION); }

}  // namespace
}  // namespace resolvent::testing
