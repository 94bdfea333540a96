#include "factor/direct/host/memory_limit.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace resolvent::testing {
namespace {

TEST(MemoryLimit, IsTheLeastOfTheMachinesAndTheControlGroups) {
  const auto root = std::filesystem::path(::testing::TempDir()) / ("groups" + std::to_string(getpid()));
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const Index installed = detail::host::memory_limit(root);
  EXPECT_EQ(installed, Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE));

  write("proc/self/cgroup", "0::/jobs/7/step\n");
  write("sys/fs/cgroup/jobs/7/step/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/8/memory.max", "1000\n");
  EXPECT_EQ(detail::host::memory_limit(root), installed);
  write("sys/fs/cgroup/jobs/7/memory.max", "5000\n");
  EXPECT_EQ(detail::host::memory_limit(root), 5000);
  write("sys/fs/cgroup/memory.max", "4000\n");
  EXPECT_EQ(detail::host::memory_limit(root), 4000);

  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/own\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/own/memory.limit_in_bytes", "6000\n");
  EXPECT_EQ(detail::host::memory_limit(root), 6000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace resolvent::testing
