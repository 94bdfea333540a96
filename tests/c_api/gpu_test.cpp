// What only a real GPU shows.

#include <chrono>
#include <thread>

#include "backend/gpu/runtime.hpp"
#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

class CInterfaceOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (list_gpus().empty()) GTEST_SKIP() << "there is no GPU";
  }
};

/// Holds the stream up, and then copies. Work that does not follow the stream sees the target's old values.
void copy_late(void* stream, void* to, const void* from, Index doubles) {
  const auto pause = [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  auto* const users = static_cast<cudaStream_t>(stream);
  detail::gpu::check(cudaLaunchHostFunc(users, pause, nullptr), "hold up a stream");
  detail::gpu::check(cudaMemcpyAsync(to, from, doubles * sizeof(double), cudaMemcpyDefault, users), "copy");
}

TEST_F(CInterfaceOnGpu, ASolveFollowsTheUsersWorkOnItsStream) {
  const Context owner = Context::gpu();
  for (void* stream : {owner.stream(), static_cast<void*>(nullptr)}) {
    const CUser user{owner, on_device, make_context(RESOLVENT_DEVICE_GPU, stream)};
    const auto csr = tridiagonal(500, 500, -1.0, 4.0, -2.0);
    const auto expected = random_values<double>(500, 1);
    const SolverHandle solver = make_solver(make_matrix(user, csr), "");
    const UsersArray late_b(user, csr.times(expected));
    const UsersArray b(user, std::vector(500, 1.0)), x(user, std::vector(500, 0.0));
    ASSERT_EQ(message_of(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), on_device, nullptr)),
              "");

    // A solve that did not wait for the stream would see the old b.
    copy_late(stream, b.data(), late_b.data(), 500);
    EXPECT_EQ(message_of(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), on_device, nullptr)),
              "");
    expect_close(x.download(), expected, 1e-6);
  }
}

TEST_F(CInterfaceOnGpu, NewValuesFollowTheUsersWorkOnItsStream) {
  const Context owner = Context::gpu();
  for (void* stream : {owner.stream(), static_cast<void*>(nullptr)}) {
    const CUser user{owner, on_device, make_context(RESOLVENT_DEVICE_GPU, stream)};
    MatrixHandle matrix;
    expect_success(create_coo(user, 2, CooArrays<double>{{0, 1, 0}, {0, 1, 0}, {1, 1, 1}}, 0, matrix));
    const UsersArray late(user, std::vector<double>{1, 2, 3}), values(user, std::vector(3, 0.0));
    const UsersArray x(user, std::vector(2, 1.0)), y(user, std::vector(2, 0.0));
    copy_late(stream, values.data(), late.data(), 3);
    expect_success(resolvent_matrix_set_values(matrix.get(), values.data(), on_device));
    expect_success(
        resolvent_matrix_multiply(matrix.get(), RESOLVENT_PLAIN, 1, x.data(), y.data(), on_device));
    expect_close(y.download(), {4, 2}, 0);
  }
}

TEST_F(CInterfaceOnGpu, ACallbackLeavesItsWorkOnTheStream) {
  const Context owner = Context::gpu();
  for (void* stream : {owner.stream(), static_cast<void*>(nullptr)}) {
    const CUser user{owner, on_device, make_context(RESOLVENT_DEVICE_GPU, stream)};
    resolvent_info info;
    expect_success(resolvent_context_get_info(user.context.get(), &info));
    EXPECT_EQ(info.stream, stream);
    // This operator exchanges the two halves of a vector.
    const auto exchange = [](void* on, int64_t size, const void* x, int64_t /*y_size*/, void* y) {
      copy_late(on, y, static_cast<const double*>(x) + size / 2, size / 2);
      copy_late(on, static_cast<double*>(y) + size / 2, x, size / 2);
      return 0;
    };
    const resolvent_operator product{exchange, exchange, info.stream, on_device};
    resolvent_solver* made = nullptr;
    expect_success(resolvent_solver_create_operator(user.context.get(), 4, RESOLVENT_DECIDE, RESOLVENT_DECIDE,
                                                    RESOLVENT_DOUBLE, &product, "-ksp_type gmres", &made));
    const SolverHandle solver(made, resolvent_solver_destroy);
    const UsersArray b(user, std::vector<double>{1, 2, 3, 5}), x(user, std::vector(4, 0.0));
    expect_success(resolvent_solver_solve(made, 1, b.data(), x.data(), on_device, nullptr));
    expect_close(x.download(), {3, 5, 1, 2}, 1e-6);
  }
}

TEST_F(CInterfaceOnGpu, APointerOnTheWrongSideIsRefused) {
  const CUser user{Context::gpu(), on_device};
  const SolverHandle solver = make_solver(make_matrix(user, tridiagonal(2, 2, 0.0, 1.0, 0.0)), "");
  std::vector<double> in_host_memory{1, 2};
  const UsersArray on_the_gpu(user, in_host_memory);
  const auto refusal = [&](resolvent_memory memory) {
    return message_of(
        resolvent_solver_solve(solver.get(), 1, in_host_memory.data(), on_the_gpu.data(), memory, nullptr));
  };
  EXPECT_EQ(refusal(on_host), "resolvent_solver_solve: x: a pointer given as host memory is on the GPU");
  EXPECT_EQ(refusal(on_device), "resolvent_solver_solve: b: a pointer given as device memory is on the host");
}

}  // namespace
}  // namespace resolvent::testing
