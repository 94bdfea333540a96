// What the child of a fork() can do.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "resolvent/resolvent.hpp"

namespace resolvent::testing {
namespace {

/// An alarm ends a child that hangs.
template <class Check>
bool holds_in_a_child(Check check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// It is long enough to be shared among threads.
double random_norm(const Context& context) {
  Vector<double> x(context, 200'000);
  x.set_random(1);
  return x.norm();
}

std::vector<double> dense_solution(const Context& context) {
  constexpr Index n = 300;
  DenseMatrix<double> a(context, n, n);
  Vector<double> x(context, n);
  a.set_random(1);
  x.set(1);
  DenseLu(a).solve(x, x);
  return x.to_host();
}

TEST(Fork, BothProcessesGoOnWithTheirThreadsAndTheSameBits) {
  const Context context = Context::cpu(2);
  const double norm = random_norm(context);
  const std::vector<double> solution = dense_solution(context);
  const auto repeats = [&] { return random_norm(context) == norm && dense_solution(context) == solution; };
  EXPECT_TRUE(holds_in_a_child([&] { return repeats() && holds_in_a_child(repeats); }));
  EXPECT_TRUE(repeats());
}

/// The library's only locks that all contexts share are around it.
TEST(Fork, WhileOtherThreadsAreInOpenBlas) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator may be locked in the child";
#endif
  const std::vector<double> solution = dense_solution(Context::cpu(1));

  const std::jthread factoring([](const std::stop_token& stop) {
    while (!stop.stop_requested()) dense_solution(Context::cpu(2));
  });
  for (int k = 0; k < 10; ++k) {
    ASSERT_TRUE(holds_in_a_child([&] { return dense_solution(Context::cpu(1)) == solution; }));
  }
}

TEST(Fork, TheChildOfAProcessWithAGpuHasTheCpuAndIsToldWhy) {
  if (list_gpus().empty()) GTEST_SKIP() << "there is no GPU";
  const Context gpu = Context::gpu();
  const double norm = random_norm(gpu);
  const auto is_refused = [](const std::function<void()>& work) {
    return ::testing::Value(work, ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("forked")));
  };
  EXPECT_TRUE(holds_in_a_child([&] { return is_refused([] { Context::gpu(); }); }));
  EXPECT_TRUE(holds_in_a_child([&] { return is_refused([&] { random_norm(gpu); }); }));
  EXPECT_TRUE(holds_in_a_child([&] {
    const Context best = Context::best();
    return best.device() == Device::cpu && std::abs(random_norm(best) - norm) < 1e-12 * norm;
  }));
  EXPECT_EQ(random_norm(gpu), norm);
}

}  // namespace
}  // namespace resolvent::testing
