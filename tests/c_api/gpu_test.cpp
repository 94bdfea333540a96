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

TEST_F(CInterfaceOnGpu, ASolveFollowsTheUsersWorkOnItsStream) {
  using detail::gpu::check;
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
    const auto pause = [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
    auto* const users = static_cast<cudaStream_t>(stream);
    check(cudaLaunchHostFunc(users, pause, nullptr), "hold up a stream");
    check(cudaMemcpyAsync(b.data(), late_b.data(), 500 * sizeof(double), cudaMemcpyDefault, users), "copy b");
    EXPECT_EQ(message_of(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), on_device, nullptr)),
              "");
    expect_close(x.download(), expected, 1e-6);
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
