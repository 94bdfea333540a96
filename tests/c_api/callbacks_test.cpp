#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

/// A matrix behind callbacks, which run on the host.
template <class T>
struct HostOperator {
  CsrArrays<T> csr;
  int calls = 0;
  int failing_call = -1;

  template <resolvent_form Which>
  static int apply(void* user, int64_t x_size, const void* x, int64_t y_size, void* y) {
    auto& self = *static_cast<HostOperator*>(user);
    if (self.calls++ == self.failing_call) return 42;
    const auto* first = static_cast<const T*>(x);
    const std::vector<T> product = in_form(self.csr, Which).times({first, first + x_size});
    if (std::ssize(product) != y_size) return 1;
    std::ranges::copy(product, static_cast<T*>(y));
    return 0;
  }

  /// The simulated device's memory can be read on the host.
  resolvent_operator functions(const CUser& user) {
    return {apply<RESOLVENT_PLAIN>, apply<RESOLVENT_ADJOINT>, this,
            user.allocator.device() == Device::gpu ? on_host : user.memory};
  }
};

template <class T>
SolverHandle operator_solver(const CUser& user, HostOperator<T>& matrix, const char* options) {
  const resolvent_operator product = matrix.functions(user);
  resolvent_solver* solver = nullptr;
  expect_success(resolvent_solver_create_operator(user.context.get(), matrix.csr.rows(), matrix.csr.cols,
                                                  RESOLVENT_DECIDE, c_scalar<T>, &product, options, &solver));
  return {solver, resolvent_solver_destroy};
}

/// Solves for two columns, and returns the iterations of the first.
template <class T>
Index iterations_to_solve(const CUser& user, const SolverHandle& solver, const CsrArrays<T>& csr,
                          resolvent_form form = RESOLVENT_PLAIN) {
  const CsrArrays<T> system = in_form(csr, form);
  const auto expected = random_values<T>(2 * system.cols, 2);
  const UsersArray b(user, system.times(expected)), x(user, std::vector<T>(expected.size()));
  std::array<resolvent_report, 2> reports{};
  expect_success(
      resolvent_solver_solve_form(solver.get(), form, 2, b.data(), x.data(), user.memory, reports.data()));
  expect_close(x.download(), expected, solve_error<T>);
  return reports[0].iterations;
}

template <class T>
class CCallbacks : public ::testing::Test {};
TYPED_TEST_SUITE(CCallbacks, Scalars);

TYPED_TEST(CCallbacks, AnOperatorSolvesInEveryFormWithEachKindOfPreconditioner) {
  using T = TypeParam;
  for_every_user([](const CUser& user) {
    HostOperator<T> matrix{tridiagonal(12, 12, scalar<T>(-1, 1), scalar<T>(5, 1), T(-2))};
    HostOperator<T> inverse{tridiagonal(12, 12, T(0), T(1) / scalar<T>(5, 1), T(0))};
    const SolverHandle by_function = operator_solver(user, matrix, nullptr);
    const resolvent_operator functions = inverse.functions(user);
    expect_success(resolvent_solver_set_preconditioner(by_function.get(), &functions, nullptr));
    const SolverHandle by_matrix = operator_solver(user, matrix, "-ksp_type gmres -pc_type lu");
    expect_success(
        resolvent_solver_set_preconditioner_matrix(by_matrix.get(), make_matrix(user, matrix.csr).get()));
    for (const resolvent_form form : every_form) {
      inverse.calls = 0;
      const Index iterations = iterations_to_solve(user, by_function, matrix.csr, form);
      EXPECT_GE(inverse.calls, iterations);
      EXPECT_LE(iterations_to_solve(user, by_matrix, matrix.csr, form), 2);
    }
  });
}

TEST(CCallback, ATallOperatorHasALeastSquaresSolution) {
  for_every_user([](const CUser& user) {
    HostOperator<double> matrix{tridiagonal(9, 8, -1.0, 5.0, -2.0)};
    iterations_to_solve(user, operator_solver(user, matrix, ""), matrix.csr);
  });
}

TEST(CCallback, APreconditionerInsideASplitSeesItsField) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(6, 6, -1.0, 5.0, -2.0);
    const SolverHandle solver =
        make_solver(make_matrix(user, csr), "-pc_type fieldsplit -fieldsplit_p_pc_type shell");
    const std::vector<std::int64_t> sizes{4, 2}, unknowns{0, 1, 3, 4, 2, 5};
    expect_success(resolvent_solver_set_fields(solver.get(), 2, sizes.data(), unknowns.data(), "u,p"));
    HostOperator<double> inverse{tridiagonal(2, 2, 0.0, 0.2, 0.0)};
    const resolvent_operator functions = inverse.functions(user);
    expect_success(resolvent_solver_set_preconditioner(solver.get(), &functions, "fieldsplit_p_"));
    iterations_to_solve(user, solver, csr);
    EXPECT_GT(inverse.calls, 0);
  });
}

TEST(CCallback, AFailureEndsTheSolveAndLeavesAUsableSolver) {
  for_every_user([](const CUser& user) {
    HostOperator<double> matrix{tridiagonal(12, 12, -1.0, 5.0, -2.0)},
        inverse{tridiagonal(12, 12, 0.0, 0.2, 0.0)};
    const SolverHandle solver = operator_solver(user, matrix, "");
    const resolvent_operator functions = inverse.functions(user);
    expect_success(resolvent_solver_set_preconditioner(solver.get(), &functions, ""));
    const UsersArray b(user, std::vector(12, 1.0)), x(user, std::vector(12, 0.0));
    for (const auto& [failing, role] :
         {std::pair(&matrix, "operator"), std::pair(&inverse, "preconditioner")}) {
      failing->failing_call = failing->calls + 3;
      resolvent_report report;
      expect_failure(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), user.memory, &report),
                     RESOLVENT_CALLBACK_FAILED, std::string("the ") + role + "'s callback returned 42");
      EXPECT_EQ(report.reason, RESOLVENT_REASON_ERROR);
      iterations_to_solve(user, solver, matrix.csr);
    }
  });
}

TEST(CCallback, AMonitorSeesEachIterationAndCanEndTheSolve) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(30, 30, -1.0, 4.0, -1.0);
    const SolverHandle solver = make_solver(make_matrix(user, csr), "-ksp_type cg -pc_type none");
    std::vector<resolvent_iterate> seen;
    const auto record = [](void* list, const resolvent_iterate* iterate) {
      if (iterate->column == 0) static_cast<std::vector<resolvent_iterate>*>(list)->push_back(*iterate);
      return 0;
    };
    expect_success(resolvent_solver_set_monitor(solver.get(), record, &seen, RESOLVENT_RESIDUALS_RECOMPUTED));
    const Index iterations = iterations_to_solve(user, solver, csr);
    ASSERT_EQ(std::ssize(seen), iterations + 1);
    for (Index k = 0; k <= iterations; ++k) {
      EXPECT_EQ(seen[k].iteration, k);
      EXPECT_NEAR(seen[k].true_relative_residual, seen[k].relative_residual, 1e-12);
    }

    const auto stop = [](void* /*user*/, const resolvent_iterate* iterate) {
      return iterate->iteration == 2 ? -5 : 0;
    };
    expect_success(resolvent_solver_set_monitor(solver.get(), stop, nullptr, RESOLVENT_RESIDUALS_ESTIMATED));
    const UsersArray b(user, std::vector(30, 1.0)), x(user, std::vector(30, 0.0));
    expect_failure(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), user.memory, nullptr),
                   RESOLVENT_CALLBACK_FAILED, "the monitor's callback returned -5");
    expect_success(
        resolvent_solver_set_monitor(solver.get(), nullptr, nullptr, RESOLVENT_RESIDUALS_ESTIMATED));
    iterations_to_solve(user, solver, csr);
  });
}

TEST(CCallback, AMonitorThatStopsTheSolveLeavesTheIterate) {
  for_every_user([](const CUser& user) {
    const SolverHandle solver =
        make_solver(make_matrix(user, tridiagonal(4, 4, -1.0, 4.0, -1.0)), "-ksp_type cg -pc_type none");
    int64_t last = 1;
    const auto stop = [](void* at, const resolvent_iterate* iterate) {
      return iterate->iteration == *static_cast<int64_t*>(at) ? int{RESOLVENT_STOP} : 0;
    };
    expect_success(resolvent_solver_set_monitor(solver.get(), stop, &last, RESOLVENT_RESIDUALS_ESTIMATED));
    const UsersArray b(user, std::vector(4, 1.0)), x(user, std::vector(4, 0.0));
    resolvent_report report;
    expect_failure(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), user.memory, &report),
                   RESOLVENT_NOT_CONVERGED, "stopped on request");
    EXPECT_EQ(report.reason, RESOLVENT_REASON_INTERRUPTED);
    EXPECT_EQ(report.iterations, 1);
    // The first iterate of CG is b (bᵀb) / (bᵀAb).
    expect_close(x.download(), std::vector(4, 0.4), 1e-14);
    last = -1;
    iterations_to_solve(user, solver, tridiagonal(4, 4, -1.0, 4.0, -1.0));
  });
}

TEST(CCallback, AFailureKeepsTheCauseOfACallInsideIt) {
  const CUser user{Context::cpu()};
  const SolverHandle solver = make_solver(make_matrix(user, tridiagonal(2, 2, -1.0, 5.0, -2.0)), "");
  const auto solve_with = [&](resolvent_apply apply) {
    const resolvent_operator inverse{.apply = apply, .memory = on_host};
    expect_success(resolvent_solver_set_preconditioner(solver.get(), &inverse, nullptr));
    std::vector<double> b{1, 2}, x{0, 0};
    return resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), on_host, nullptr);
  };
  expect_failure(solve_with([](void*, int64_t, const void* r, int64_t, void* z) {
                   return resolvent_solver_solve(nullptr, 1, r, z, on_host, nullptr);
                 }),
                 RESOLVENT_CALLBACK_FAILED, "returned 2, after resolvent_solver_solve: solver is NULL");
  EXPECT_THAT(message_of(solve_with([](void*, int64_t, const void*, int64_t, void*) { return 3; })),
              ::testing::EndsWith("returned 3"));
}

TEST(CCallback, MisuseIsRefused) {
  const CUser user{Context::cpu()};
  HostOperator<double> matrix{tridiagonal(2, 2, -1.0, 5.0, -2.0)};
  resolvent_solver* made = nullptr;
  const auto create = [&](const resolvent_operator* product) {
    return resolvent_solver_create_operator(user.context.get(), 2, 2, 2, RESOLVENT_DOUBLE, product, "",
                                            &made);
  };
  resolvent_operator product = matrix.functions(user);
  expect_refusal(create(nullptr), "product is NULL");
  const resolvent_operator empty{.memory = on_host}, nowhere{.apply = product.apply};
  expect_refusal(create(&empty), "product->apply is NULL");
  expect_refusal(create(&nowhere), "memory is 0");
  product.apply_adjoint = nullptr;
  expect_success(create(&product));
  const SolverHandle solver(made, resolvent_solver_destroy);
  std::vector<double> b{1, 2}, x{0, 0};
  expect_refusal(
      resolvent_solver_solve_form(made, RESOLVENT_ADJOINT, 1, b.data(), x.data(), on_host, nullptr),
      "apply_adjoint");
  expect_refusal(resolvent_solver_set_preconditioner(made, nullptr, nullptr), "inverse is NULL");
  expect_refusal(resolvent_solver_set_preconditioner(made, &product, "sub_"), "no -sub_pc_type shell");
  expect_refusal(resolvent_solver_set_monitor(made, nullptr, nullptr, 0), "residuals is 0");
  expect_refusal(resolvent_solver_set_preconditioner_matrix(made, nullptr), "matrix is NULL");
  const auto give = [&](const MatrixHandle& other) {
    return resolvent_solver_set_preconditioner_matrix(made, other.get());
  };
  expect_refusal(give(make_matrix(user, tridiagonal(2, 2, 0.F, 1.F, 0.F))), "scalar type");
  expect_refusal(give(make_matrix(user, tridiagonal(3, 3, 0.0, 1.0, 0.0))), "the number of rows");
  expect_refusal(give(make_matrix(CUser{user.allocator}, matrix.csr)), "on the context of the solver");
}

}  // namespace
}  // namespace resolvent::testing
