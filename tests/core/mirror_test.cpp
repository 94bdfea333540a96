#include <gmock/gmock.h>

#include "resolvent/error.hpp"
#include "resolvent/vector.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

TEST(Mirror, AFreshArrayIsZeroOnBothSidesWithoutACopy) {
  on_every_device([](const Context& context) {
    const Tally tally(context);
    EXPECT_THAT(Vector<double>(context, 5).to_host(), Each(0.0));
    EXPECT_EQ(Vector<double>(context, 5).norm(), 0);
    EXPECT_EQ(tally.uploads() + tally.downloads(), 0);
  });
}

TEST(Mirror, CopiesOnlyToASideThatIsOutOfDateAndRead) {
  on_accelerators([](const Context& context) {
    const Tally tally(context);
    Vector<double> x(context, 4);
    std::ranges::fill(x.host_overwrite(), 1.0);
    EXPECT_EQ(x.norm(), 2);
    x.scale(3);
    EXPECT_THAT(x.to_host(), Each(3.0));
    EXPECT_THAT(x.to_host(), Each(3.0));
    EXPECT_EQ(x.norm(), 6);
    x.set(5);
    std::ranges::fill(x.host_overwrite(), 4.0);
    EXPECT_EQ(tally.uploads(), 1);
    EXPECT_EQ(tally.downloads(), 1);
  });
}

TEST(Mirror, OverwritingAPartKeepsTheRestAndMovesOnlyThatPart) {
  on_accelerators([](const Context& context) {
    Vector<double> x(context, std::vector{1.0, 2.0, 3.0, 4.0});
    const Tally tally(context);
    x.view(1, 2).set(9);
    EXPECT_THAT(x.to_host(), ElementsAre(1, 9, 9, 4));
    EXPECT_EQ(tally.uploads(), 0);
    EXPECT_EQ(tally.downloaded_bytes(), 16);
  });
}

TEST(Mirror, AnAccessThatConflictsWithAGuardThrowsAndChangesNothing) {
  on_every_device([](const Context& context) {
    Vector<double> x(context, std::vector{3.0, 4.0});
    {
      const auto reading = x.host_read();
      EXPECT_EQ(x.norm(), 5);
      EXPECT_THROW(x.set(0), AccessError);
      EXPECT_THROW(x.host_modify(), AccessError);
    }
    {
      const auto writing = x.view(0, 1).host_modify();
      EXPECT_THROW(x.norm(), AccessError);
      x.view(1, 1).scale(2);
    }
    EXPECT_THAT(x.to_host(), ElementsAre(3, 8));
  });
}

TEST(Mirror, AViewOfAConstVectorRefusesWrites) {
  const Vector<double> x(Context::cpu(), 3);
  EXPECT_THROW(x.view(0, 2).set(1), AccessError);
  EXPECT_THROW(x.view(2, 2), InputError);
}

TEST(Mirror, WrappedMemoryIsAlwaysCurrent) {
  on_every_device([](const Context& context) {
    std::vector memory{3.0, 4.0};
    auto x = Vector<double>::wrap(context, memory.data(), 2, Memory::host);
    x.scale(2);
    EXPECT_THAT(memory, ElementsAre(6, 8));
    memory[0] = 15;
    x.values_changed();
    EXPECT_EQ(x.norm(), 17);
  });
}

TEST(Mirror, AMovedFromObjectThrows) {
  Vector<double> x(Context::cpu(), 3);
  const Vector<double> y = std::move(x);
  EXPECT_THROW(x.set(1), InputError);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(y.size(), 3);
}

}  // namespace
}  // namespace resolvent::testing
