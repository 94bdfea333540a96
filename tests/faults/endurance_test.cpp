// Threads side by side, and long runs.

#include <malloc.h>

#include <future>

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

Context another_like(const Context& context) {
  if (context.device() == Device::cpu) return Context::cpu(1);
  return context.device() == Device::gpu ? Context::gpu() : Context::simulated();
}

TEST(Endurance, TwoContextsOnTwoThreadsGiveTheBitsOfOne) {
  const auto a = Diffusion{.width = 40}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& model) {
    const auto solve_all = [&] {
      const Context context = another_like(model);
      std::vector<std::vector<double>> solutions;
      for (const char* options : {"", "-pc_type gamg", "-ksp_type gmres -pc_type ilu", "-pc_type cholesky",
                                  "-pc_type lu -pc_factor_mat_ordering_type amd", "-ksp_type bcgs"})
        solutions.push_back(solve(context, a, b, parse_options(options)).x);
      return solutions;
    };
    const auto expected = solve_all();
    auto first = std::async(std::launch::async, solve_all);
    auto second = std::async(std::launch::async, solve_all);
    EXPECT_TRUE(first.get() == expected);
    EXPECT_TRUE(second.get() == expected);
  });
}

/// A leak of four bytes a cycle would show. The allocator's own caches account for less.
TEST(Endurance, TenThousandSolversLeaveMemoryFlat) {
  const auto a = Diffusion{.width = 4}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  const std::array options{parse_options("-ksp_type cg -pc_type jacobi"), parse_options("-pc_type ilu"),
                           parse_options("-pc_type gamg -pc_gamg_coarse_eq_limit 8"), parse_options("")};
  on_every_device([&](const Context& model) {
    const Context context = another_like(model);
    const auto heap_after = [&](int cycles) {
      for (int cycle = 0; cycle < cycles; ++cycle)
        EXPECT_TRUE(solve(context, a, b, options.at(cycle % options.size())).report.converged());
      context.wait();
      return mallinfo2().uordblks;
    };
    const std::size_t warm = heap_after(400);
    EXPECT_LT(heap_after(10'000), warm + 40'000);
    EXPECT_EQ(context.counters().bytes_in_use, 0);
  });
}

}  // namespace
}  // namespace resolvent::testing
