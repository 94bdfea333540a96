// The C interface on 1 to 4 ranks, of which one is empty.

#include <numbers>
#include <numeric>

#include "c_api/c_user.hpp"
#include "resolvent/resolvent_mpi.h"
#include "support/ranks.hpp"

namespace resolvent::testing {
namespace {

constexpr Index order = 24;

/// A rank's user, and its range of the rows.
struct CRank : CUser {
  MPI_Comm group;
  int rank;
  int ranks;
  Index first;
  Index last;

  Index rows() const { return last - first; }
  bool is_last() const { return rank + 1 == ranks; }
  /// How a message begins if only the last rank had the error.
  std::string blame() const { return ranks == 1 ? "" : "rank " + std::to_string(ranks - 1) + ": "; }

  /// This rank's rows of each vector.
  template <class T>
  std::vector<T> part(const std::vector<T>& whole) const {
    std::vector<T> own;
    for (auto vector = whole.begin(); vector != whole.end(); vector += order)
      own.insert(own.end(), vector + first, vector + last);
    return own;
  }

  template <class T>
  CsrArrays<T> part(const CsrArrays<T>& whole) const {
    const Index begin = whole.row_offsets[first], end = whole.row_offsets[last];
    CsrArrays<T> own{whole.cols,
                     {},
                     {whole.columns.begin() + begin, whole.columns.begin() + end},
                     {whole.values.begin() + begin, whole.values.begin() + end}};
    for (Index row = first; row <= last; ++row) own.row_offsets.push_back(whole.row_offsets[row] - begin);
    return own;
  }
};

template <class Test>
void for_every_group(Test test) {
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::string transport(to_string(tested_transport()));
  for (int ranks = tested_transport() == mpi::Transport::nvshmem ? size : 1; ranks <= size; ++ranks) {
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &group);
    if (group == MPI_COMM_NULL) continue;
    SCOPED_TRACE(std::to_string(ranks) + " ranks");
    // Of three or more ranks, the first has no rows.
    const auto start = [&](int r) {
      return ranks < 3 ? order * r / ranks : order * std::max(r - 1, 0) / (ranks - 1);
    };
    on_every_device([&](const Context& local) {
      resolvent_context* joined = nullptr;
      expect_success(
          resolvent_context_join_mpi(group, make_context(c_device(local)).get(), transport.c_str(), &joined));
      const CUser user{
          local, local.device() == Device::cpu ? on_host : on_device, {joined, resolvent_context_destroy}};
      test(CRank{user, group, rank, ranks, start(rank), start(rank + 1)});
    });
    MPI_Comm_free(&group);
  }
}

/// solve(form, b, x) must solve for two columns.
template <class T, class Solve>
void expect_solved(const CRank& user, const CsrArrays<T>& whole, Solve solve) {
  for (const resolvent_form form : every_form) {
    const auto expected = random_values<T>(2 * order, 1);
    const UsersArray b(user, user.part(in_form(whole, form).times(expected))),
        x(user, std::vector<T>(2 * user.rows()));
    expect_success(solve(form, b.data(), x.data()));
    expect_close(x.download(), user.part(expected), solve_error<T>);
  }
}

template <class T>
void expect_solved(const CRank& user, const CsrArrays<T>& whole, const SolverHandle& solver) {
  expect_solved(user, whole, [&](resolvent_form form, const void* b, void* x) {
    return resolvent_solver_solve_form(solver.get(), form, 2, b, x, user.memory, nullptr);
  });
}

/// The ranks take the entries in turn, whoever owns them, and each entry comes in two halves.
template <class T>
CooArrays<T> dealt_out(const CRank& user, const CsrArrays<T>& whole) {
  CooArrays<T> coo;
  coo.add(-1, 0, not_a_number<T>());
  for (Index row = 0; row < order; ++row) {
    for (Index half = 2 * whole.row_offsets[row]; half < 2 * whole.row_offsets[row + 1]; ++half) {
      if (half % user.ranks == user.rank)
        coo.add(row, whole.columns[half / 2], whole.values[half / 2] / T(2));
    }
  }
  return coo;
}

template <class T>
class COnRanks : public ::testing::Test {};
TYPED_TEST_SUITE(COnRanks, Scalars);

TYPED_TEST(COnRanks, RowsAndCoordinatesSolveAndTakeNewValues) {
  using T = TypeParam;
  const auto first = tridiagonal(order, order, scalar<T>(-1, 1), T(5), T(-2));
  const auto second = tridiagonal(order, order, T(1), scalar<T>(6, 2), T(-3));
  for_every_group([&](const CRank& user) {
    const int base = user.ranks % 2;
    MatrixHandle by_coordinates;
    expect_success(create_coo(user, user.rows(), dealt_out(user, first), base, by_coordinates));
    for (const auto& [matrix, values] :
         {std::pair(make_matrix(user, user.part(first), base), user.part(second).values),
          std::pair(by_coordinates, dealt_out(user, second).values)}) {
      const SolverHandle solver = make_solver(matrix, "-ksp_type gmres -pc_type bjacobi");
      expect_solved(user, first, solver);
      expect_success(resolvent_matrix_set_values(matrix.get(), UsersArray(user, values).data(), user.memory));
      expect_solved(user, second, solver);
    }
  });
}

TEST(CRanks, FactorsGiveEveryRankTheInertiaOfEachShift) {
  for_every_group([](const CRank& user) {
    const auto shifted = [](double diagonal) { return tridiagonal(order, order, -1.0, diagonal, -1.0); };
    const MatrixHandle matrix = make_matrix(user, user.part(shifted(3)));
    resolvent_factors *factors = nullptr, *cholesky = nullptr;
    expect_success(resolvent_factors_create(matrix.get(), RESOLVENT_LDLT, nullptr, &factors));
    expect_success(resolvent_factors_create(matrix.get(), RESOLVENT_CHOLESKY, nullptr, &cholesky));
    for (const double diagonal : {3.0, 1.1, -0.3}) {
      const UsersArray values(user, user.part(shifted(diagonal)).values);
      expect_success(resolvent_matrix_set_values(matrix.get(), values.data(), user.memory));
      Index negative = 0;
      double expected_logarithm = 0, sign = 0, logarithm = 0;
      for (int k = 1; k <= order; ++k) {
        const double eigenvalue = diagonal - 2 * std::cos(k * std::numbers::pi / (order + 1));
        negative += eigenvalue < 0 ? 1 : 0;
        expected_logarithm += std::log(std::abs(eigenvalue));
      }
      resolvent_factor_summary summary;
      expect_success(resolvent_factors_get_summary(factors, &summary));
      EXPECT_EQ(std::pair(summary.positive, summary.negative), std::pair(order - negative, negative));
      expect_success(resolvent_factors_log_determinant(factors, &sign, &logarithm));
      EXPECT_EQ(sign, negative % 2 == 0 ? 1 : -1);
      EXPECT_NEAR(logarithm, expected_logarithm, 1e-10);
      EXPECT_EQ(resolvent_factors_factor(cholesky), negative == 0 ? RESOLVENT_SUCCESS : RESOLVENT_BAD_PIVOT);
      expect_solved(user, shifted(diagonal), [&](resolvent_form form, const void* b, void* x) {
        return resolvent_factors_solve(factors, form, 2, b, x, user.memory);
      });
    }
    resolvent_factors_destroy(factors);
    resolvent_factors_destroy(cholesky);
  });
}

/// An operator whose function calls the library, as a Schur complement's would.
struct Product {
  const CRank& user;
  MatrixHandle matrix;
  bool fails = false;

  template <resolvent_form Which>
  static int apply(void* self, int64_t /*x_size*/, const void* x, int64_t /*y_size*/, void* y) {
    const auto& product = *static_cast<Product*>(self);
    if (product.fails) return 3;
    return resolvent_matrix_multiply(product.matrix.get(), Which, 1, x, y, product.user.memory);
  }
};

TEST(CRanks, ACallbackThatFailsOnOneRankEndsTheSolveOnAll) {
  for_every_group([](const CRank& user) {
    const auto whole = tridiagonal(order, order, -1.0, 5.0, -2.0);
    Product product{user, make_matrix(user, user.part(whole))};
    const resolvent_operator functions{Product::apply<RESOLVENT_PLAIN>, Product::apply<RESOLVENT_ADJOINT>,
                                       &product, user.memory};
    resolvent_solver* made = nullptr;
    expect_success(resolvent_solver_create_operator(user.context.get(), user.rows(), RESOLVENT_DECIDE,
                                                    RESOLVENT_DECIDE, RESOLVENT_DOUBLE, &functions,
                                                    "-pc_type bjacobi", &made));
    const SolverHandle solver(made, resolvent_solver_destroy);
    expect_success(resolvent_solver_set_preconditioner_matrix(made, product.matrix.get()));
    const UsersArray b(user, std::vector(user.rows(), 1.0)), x(user, std::vector(user.rows(), 0.0));
    const auto solve = [&] {
      return resolvent_solver_solve(made, 1, b.data(), x.data(), user.memory, nullptr);
    };

    product.fails = user.is_last();
    expect_failure(solve(), RESOLVENT_CALLBACK_FAILED, user.blame() + "the operator's callback returned 3");
    product.fails = false;
    const auto stop = [](void* /*user*/, const resolvent_iterate* iterate) {
      return iterate->iteration == 1 ? 9 : 0;
    };
    if (user.is_last())
      expect_success(resolvent_solver_set_monitor(made, stop, nullptr, RESOLVENT_RESIDUALS_RECOMPUTED));
    expect_failure(solve(), RESOLVENT_CALLBACK_FAILED, user.blame() + "the monitor's callback returned 9");
    expect_success(resolvent_solver_set_monitor(made, nullptr, nullptr, RESOLVENT_RESIDUALS_ESTIMATED));
    expect_solved(user, whole, solver);
  });
}

TEST(CRanks, HintsTakeEachRanksPart) {
  for_every_group([](const CRank& user) {
    const auto whole = tridiagonal(order, order, -1.0, 5.0, -1.0);
    const MatrixHandle matrix = make_matrix(user, user.part(whole));
    const SolverHandle split = make_solver(matrix, "-pc_type fieldsplit -fieldsplit_odd_pc_type jacobi");
    std::vector<std::int64_t> unknowns, sizes(2, user.rows() / 2);
    for (const int parity : {0, 1}) {
      for (Index row = user.first + parity; row < user.last; row += 2) unknowns.push_back(row);
    }
    expect_success(resolvent_solver_set_fields(split.get(), 2, sizes.data(), unknowns.data(), "even,odd"));
    expect_solved(user, whole, split);

    const SolverHandle multigrid = make_solver(matrix, "-pc_type gamg");
    const UsersArray coordinates(user, random_values<double>(user.rows(), 1 + user.rank));
    expect_success(resolvent_solver_set_coordinates(multigrid.get(), 2, coordinates.data(), user.memory));
    expect_solved(user, whole, multigrid);

    // The edges of a zigzag line, whose one more vertex is the first rank's.
    const Index vertices = user.rows() + (user.rank == 0 ? 1 : 0);
    CsrArrays<double> steps{.cols = order + 1};
    for (Index edge = user.first; edge < user.last; ++edge) {
      steps.columns.insert(steps.columns.end(), {edge, edge + 1});
      steps.values.insert(steps.values.end(), {-1, 1});
      steps.row_offsets.push_back(std::ssize(steps.values));
    }
    resolvent_matrix* gradient = nullptr;
    expect_success(resolvent_matrix_create_split_csr(
        user.context.get(), user.rows(), order + 1, vertices, 2 * user.rows(), 0, RESOLVENT_INT64,
        steps.row_offsets.data(), RESOLVENT_INT64, steps.columns.data(), RESOLVENT_DOUBLE,
        steps.values.data(), on_host, &gradient));
    resolvent_info info;
    expect_success(resolvent_matrix_get_info(gradient, &info));
    EXPECT_EQ(std::tuple(info.rank, info.ranks, info.rows, info.cols, info.local_cols, info.rows_before),
              std::tuple(user.rank, user.ranks, order, order + 1, vertices, user.first));
    const SolverHandle ams = make_solver(matrix, "-pc_type ams");
    const UsersArray places(user, random_values<double>(2 * vertices, 1 + user.rank));
    expect_success(
        resolvent_solver_set_discrete_gradient(ams.get(), gradient, 2, places.data(), user.memory));
    resolvent_matrix_destroy(gradient);
    expect_solved(user, whole, ams);
  });
}

TEST(CRanks, AMistakeOnOneRankIsRefusedOnAll) {
  for_every_group([](const CRank& user) {
    const auto whole = tridiagonal(order, order, -1.0, 5.0, -2.0);
    const auto last = [&](auto wrong, auto right) { return user.is_last() ? wrong : right; };
    const auto refused = [&](resolvent_status status, const char* cause) {
      expect_refusal(status, user.blame() + cause);
    };
    const MatrixHandle matrix = make_matrix(user, user.part(whole));
    const SolverHandle solver = make_solver(matrix, "-pc_type gamg");
    expect_solved(user, whole, solver);

    resolvent_matrix* no_matrix = nullptr;
    CsrArrays<double> wrong = user.part(whole);
    if (user.is_last()) wrong.columns[0] = order;
    refused(create_matrix(user, wrong, 1, &no_matrix), "entry 1 has the column 25");
    refused(create_matrix(user, user.part(whole), 0, last(nullptr, &no_matrix)), "matrix is NULL");
    MatrixHandle none;
    refused(create_coo(user, last(Index{-1}, user.rows()), dealt_out(user, whole), 0, none), "rows is -1");
    refused(create_coo(user, user.rows(), CooArrays<double>{{last(order, Index{0})}, {0}, {1}}, 1, none),
            "entry 1 has the row 25");
    resolvent_solver* no_solver = nullptr;
    refused(resolvent_solver_create(matrix.get(), last("-ksp_typ cg", ""), &no_solver), "");
    resolvent_factors* no_factors = nullptr;
    refused(resolvent_factors_create(matrix.get(), last(5, int{RESOLVENT_LU}), nullptr, &no_factors),
            "kind is 5");

    const UsersArray b(user, std::vector(3 * user.rows(), 1.0)), x(user, std::vector(2 * user.rows(), 0.0));
    resolvent_solver* const own = solver.get();
    refused(resolvent_matrix_set_values(matrix.get(), last(nullptr, b.data()), user.memory),
            "values: the pointer");
    refused(resolvent_solver_solve(own, 1, last(nullptr, b.data()), x.data(), user.memory, nullptr),
            "b: the pointer");
    refused(resolvent_solver_solve(own, 1, b.data(), x.data(), last(0, user.memory), nullptr), "memory is 0");
    refused(resolvent_solver_solve(own, 1, b.data(), last(b.data(), x.data()), user.memory, nullptr), "");
    refused(resolvent_solver_set_preconditioner_matrix(own, last(nullptr, matrix.get())), "matrix is NULL");
    refused(resolvent_solver_set_tolerances(own, 1e-9, last(-1, 0), 100), "");
    refused(resolvent_context_agree(user.context.get(), last("an element is inverted", nullptr)),
            "an element is inverted");
    if (user.ranks > 1) {
      refused(resolvent_factors_create(matrix.get(), RESOLVENT_LU,
                                       last("-pc_factor_mat_ordering_type nd", ""), &no_factors),
              "the options differ");
      const std::int64_t size = user.rows();
      std::vector<std::int64_t> unknowns(size);
      std::iota(unknowns.begin(), unknowns.end(), user.first);
      expect_refusal(resolvent_solver_set_fields(own, 1, &size, unknowns.data(), last("u", "p")), "differ");
      expect_refusal(resolvent_solver_solve(own, last(2, 1), b.data(), x.data(), user.memory, nullptr),
                     "the number of vectors differs");
      expect_refusal(resolvent_solver_set_up(own, last(RESOLVENT_ADJOINT, RESOLVENT_PLAIN), 1),
                     "form differs");
      expect_refusal(user.is_last() ? create_coo(user, user.rows(), CooArrays<float>{}, 0, none)
                                    : create_coo(user, user.rows(), CooArrays<double>{}, 0, none),
                     "scalar_type differs");
    }
    expect_solved(user, whole, solver);
  });
}

TEST(CRanks, AContextSharesOutTheNodeOrSaysWhyNot) {
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  resolvent_context* context = nullptr;
  const auto create = [&](resolvent_device device, const char* transport) {
    return resolvent_context_create_mpi(MPI_COMM_WORLD, device, transport, &context);
  };
  expect_refusal(create(rank == 0 ? 7 : RESOLVENT_DEVICE_CPU, nullptr), "device is 7");
  expect_refusal(create(RESOLVENT_DEVICE_CPU, rank == 0 ? "pigeon" : ""), "transport is 'pigeon'");
  expect_failure(create(RESOLVENT_DEVICE_CPU, "nccl"), RESOLVENT_DEVICE_ERROR, "needs a GPU");
  expect_refusal(resolvent_context_create_mpi(MPI_COMM_NULL, RESOLVENT_DEVICE_CPU, nullptr, &context),
                 "MPI_COMM_NULL");
  expect_refusal(resolvent_context_join_mpi(MPI_COMM_WORLD, nullptr, nullptr, &context), "local is NULL");
  expect_success(create(RESOLVENT_DEVICE_AUTO, nullptr));
  resolvent_info info;
  expect_success(resolvent_context_get_info(context, &info));
  EXPECT_EQ(std::tuple(info.rank, info.ranks, info.stream), std::tuple(rank, size, nullptr));
  EXPECT_EQ(info.device, list_gpus().empty() ? RESOLVENT_DEVICE_CPU : RESOLVENT_DEVICE_GPU);
  resolvent_context_destroy(context);
}

}  // namespace
}  // namespace resolvent::testing
