// What the child of a fork() can do.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "ordering/orderings.hpp"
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

/// It is empty in a build without METIS.
detail::host::Order dissected_path() {
  if (!detail::host::has_nested_dissection()) return {};
  constexpr LocalIndex n = 2000;
  detail::host::Pattern path{{0}, {}};
  for (LocalIndex i = 0; i < n; ++i) {
    for (LocalIndex j = std::max(i - 1, 0); j <= std::min(i + 1, n - 1); ++j) path.columns.push_back(j);
    path.offsets.push_back(std::ssize(path.columns));
  }
  return detail::host::nested_dissection(path.view());
}

TEST(Fork, BothProcessesGoOnWithTheirThreadsAndTheSameBits) {
  const Context context = Context::cpu(2);
  const double norm = random_norm(context);
  const std::vector<double> solution = dense_solution(context);
  const auto repeats = [&] { return random_norm(context) == norm && dense_solution(context) == solution; };
  EXPECT_TRUE(holds_in_a_child([&] { return repeats() && holds_in_a_child(repeats); }));
  EXPECT_TRUE(repeats());
}

/// The library's locks that all contexts share are around these two.
TEST(Fork, WhileOtherThreadsAreInOpenBlasAndMetis) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator may be locked in the child";
#endif
  const std::vector<double> solution = dense_solution(Context::cpu(1));
  const auto order = dissected_path();
  const std::jthread factoring([](const std::stop_token& stop) {
    while (!stop.stop_requested()) dense_solution(Context::cpu(2));
  });
  const std::jthread ordering([](const std::stop_token& stop) {
    while (!stop.stop_requested()) dissected_path();
  });
  for (int k = 0; k < 10; ++k) {
    ASSERT_TRUE(holds_in_a_child(
        [&] { return dense_solution(Context::cpu(1)) == solution && dissected_path() == order; }));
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
