#include <thread>

#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

TEST(CRefusals, OfAContext) {
  const ContextHandle earlier = make_context(RESOLVENT_DEVICE_CPU);
  resolvent_context* context = earlier.get();
  expect_refusal(resolvent_context_create(on_host, 0, nullptr, &context),
                 "resolvent_context_create: device is 200, which is no resolvent_device");
  EXPECT_EQ(context, nullptr);
  expect_refusal(resolvent_context_create(RESOLVENT_DEVICE_CPU, 1, nullptr, &context), "is not a GPU");
  expect_refusal(resolvent_context_create(RESOLVENT_DEVICE_CPU, 0, nullptr, nullptr), "context is NULL");
}

TEST(CRefusals, AGpuThatIsMissingIsNotReplacedByTheCpu) {
  const auto gpus = static_cast<int>(list_gpus().size());
  resolvent_context* context = nullptr;
  EXPECT_EQ(resolvent_context_create(RESOLVENT_DEVICE_GPU, gpus, nullptr, &context), RESOLVENT_DEVICE_ERROR);
  EXPECT_THAT(resolvent_last_error(), ::testing::HasSubstr("GPU"));
  EXPECT_EQ(resolvent_context_create(RESOLVENT_DEVICE_AUTO, gpus + 1, nullptr, &context),
            RESOLVENT_DEVICE_ERROR);
}

TEST(CRefusals, OfAMatrixsArguments) {
  static constexpr std::int32_t indices[] = {0, 1};
  static constexpr double one = 1;
  struct Arguments {
    Index rows = 1, cols = 1, entries = 1;
    int base = 0, offset_type = RESOLVENT_INT32, column_type = RESOLVENT_INT32,
        scalar_type = RESOLVENT_DOUBLE;
    const void *row_offsets = indices, *columns = indices, *values = &one;
    resolvent_memory memory = on_host;
  };
  const ContextHandle cpu = make_context(RESOLVENT_DEVICE_CPU);
  const auto create = [](const resolvent_context* context, const Arguments& a) {
    resolvent_matrix* matrix = nullptr;
    const resolvent_status status =
        resolvent_matrix_create_csr(context, a.rows, a.cols, a.entries, a.base, a.offset_type, a.row_offsets,
                                    a.column_type, a.columns, a.scalar_type, a.values, a.memory, &matrix);
    resolvent_matrix_destroy(matrix);
    return status;
  };
  EXPECT_EQ(create(cpu.get(), {}), RESOLVENT_SUCCESS);
  expect_refusal(create(nullptr, {}), "context is NULL");
  expect_refusal(create(cpu.get(), {.rows = -1}), "rows is -1");
  expect_refusal(create(cpu.get(), {.cols = -3}), "cols is -3");
  expect_refusal(create(cpu.get(), {.cols = Index{1} << 31}), "cols is 2147483648");
  expect_refusal(create(cpu.get(), {.entries = -1}), "entries is -1");
  expect_refusal(create(cpu.get(), {.base = 2}), "index_base is 2");
  expect_refusal(create(cpu.get(), {.offset_type = 4}), "offset_type is 4");
  expect_refusal(create(cpu.get(), {.column_type = RESOLVENT_DOUBLE}), "column_type is 301");
  expect_refusal(create(cpu.get(), {.scalar_type = RESOLVENT_INT32}), "scalar_type is 400");
  expect_refusal(create(cpu.get(), {.row_offsets = nullptr}), "row_offsets is NULL");
  expect_refusal(create(cpu.get(), {.columns = nullptr}), "columns is NULL");
  expect_refusal(create(cpu.get(), {.values = nullptr}), "values is NULL");
  expect_refusal(create(cpu.get(), {.memory = 0}), "memory is 0");
  expect_refusal(create(cpu.get(), {.memory = on_device}), "the context is on the CPU");
  expect_refusal(create(cpu.get(), {.base = 1}), "row offset 1 is 0");
}

TEST(CRefusals, AWrongIndexIsNamedAsTheUserCounts) {
  for_every_user([](const CUser& user) {
    const auto create = [&](const std::vector<Index>& offsets, const std::vector<Index>& columns, int base) {
      resolvent_matrix* matrix = nullptr;
      return create_matrix<Index, Index>(user, CsrArrays<double>{2, offsets, columns, {1, 1}}, base, &matrix);
    };
    expect_refusal(create({0, 1, 2}, {0, 2}, 0), "entry 1 has the column 2, but the matrix has 2 columns");
    expect_refusal(create({0, 1, 2}, {0, 2}, 1), "entry 2 has the column 3, but the matrix has 2 columns");
    expect_refusal(create({0, 1, 2}, {-1, 1}, 1), "entry 1 has the column 0");
    expect_refusal(create({0, 1, 2}, {0, Index{1} << 32}, 1), "the column 4294967297");
    expect_refusal(create({1, 1, 2}, {0, 1}, 0), "row offset 0 is 1");
    expect_refusal(create({1, 1, 2}, {0, 1}, 1), "row offset 1 is 2");
    expect_refusal(create({0, 3, 2}, {0, 1}, 1), "row offset 2 is 4");
    expect_refusal(create({0, 2, 1, 2}, {0, 1}, 1), "row offset 3 is 2");
    expect_refusal(create({0, 1, 1}, {0, 1}, 1), "row offset 3 is 2, but the offsets must rise from 1 to 3");
  });
}

TEST(CRefusals, OfASolversArguments) {
  const CUser user{contexts().front()};
  const MatrixHandle matrix = make_matrix(user, tridiagonal(2, 2, 0.0, 1.0, 0.0));
  const SolverHandle solver = make_solver(matrix, "");
  resolvent_solver* refused = solver.get();
  expect_refusal(resolvent_solver_create(matrix.get(), "-ksp_typ cg", &refused), "the nearest is -ksp_type");
  EXPECT_EQ(refused, nullptr);
  expect_refusal(resolvent_solver_create(nullptr, "", &refused), "matrix is NULL");
  expect_refusal(resolvent_matrix_set_values(nullptr, nullptr, on_host), "matrix is NULL");
  expect_refusal(resolvent_matrix_set_values(matrix.get(), nullptr, on_host), "values: the pointer");
  expect_refusal(resolvent_solver_set_null_space(nullptr, 0, nullptr, on_host), "solver is NULL");
  expect_refusal(resolvent_solver_set_near_null_space(solver.get(), 1, nullptr, on_host),
                 "vectors: the pointer");
}

TEST(CRefusals, ARefusedSolveLeavesNoReportOfSuccessAndAUsableSolver) {
  const CUser user{contexts().front()};
  const SolverHandle solver = make_solver(make_matrix(user, tridiagonal(2, 2, 0.0, 1.0, 0.0)), "");
  std::vector<double> b{1, 2, 3}, x{0, 0};
  resolvent_report report;
  const auto solve_from = [&](const double* rhs, double* solution, Index count = 1) {
    return resolvent_solver_solve(solver.get(), count, rhs, solution, on_host, &report);
  };
  EXPECT_EQ(solve_from(b.data(), x.data()), RESOLVENT_SUCCESS);
  expect_refusal(solve_from(nullptr, x.data()), "b: the pointer");
  EXPECT_EQ(report.reason, RESOLVENT_REASON_ERROR);
  EXPECT_TRUE(std::isnan(report.estimated_error));
  expect_refusal(solve_from(b.data(), nullptr), "x: the pointer");
  expect_refusal(solve_from(b.data(), &b[1]), "x uses the same memory");
  expect_refusal(solve_from(b.data(), x.data(), -1), "count is -1");
  EXPECT_EQ(solve_from(&b[1], x.data()), RESOLVENT_SUCCESS);
  expect_close(x, {2, 3}, 1e-12);
}

TEST(CRefusals, EachThreadHasItsOwnMessage) {
  resolvent_context_create(RESOLVENT_DEVICE_CPU, 0, nullptr, nullptr);
  std::thread([] {
    EXPECT_STREQ(resolvent_last_error(), "");
    expect_refusal(resolvent_solver_create(nullptr, "", nullptr), "matrix is NULL");
  }).join();
  EXPECT_STREQ(resolvent_last_error(), "resolvent_context_create: context is NULL");
}

}  // namespace
}  // namespace resolvent::testing
