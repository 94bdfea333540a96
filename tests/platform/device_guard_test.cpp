// DeviceGuard on several GPUs, which no test machine needs to have.

#include "backend/gpu/device_guard.hpp"

#include <gmock/gmock.h>

#include "platform/fake_driver.hpp"

namespace resolvent::testing {
namespace {

using detail::gpu::DeviceGuard;
using ::testing::ElementsAre;
using ::testing::Key;

TEST(DeviceGuard, OpensNoOtherGpuAndLeavesAThreadThatChoseNoneAsItWas) {
  FakeDriver& driver = fake_driver() = {};
  {
    const DeviceGuard outer(1);
    { const DeviceGuard inner(1); }
    ASSERT_NE(driver.current, nullptr);
    EXPECT_EQ(*driver.current, 1);
  }
  EXPECT_THAT(driver.opened, ElementsAre(Key(1)));
  EXPECT_EQ(driver.current, nullptr);
}

TEST(DeviceGuard, RestoresTheUsersOwnContext) {
  int users = 2;
  FakeDriver& driver = fake_driver() = {.current = &users};
  for (const int ordinal : {0, 1, 2}) {
    {
      const DeviceGuard guard(ordinal);
      EXPECT_EQ(*driver.current, ordinal);
    }
    EXPECT_EQ(driver.current, &users);
  }
  EXPECT_THAT(driver.opened, ElementsAre(Key(0), Key(1)));
}

}  // namespace
}  // namespace resolvent::testing
