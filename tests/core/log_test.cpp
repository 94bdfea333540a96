#include <gtest/gtest.h>

#include "core/internals.hpp"
#include "resolvent/vector.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

TEST(Log, CountsEachOperationsCallsWorkAndCopies) {
  on_every_device([](const Context& context) {
    const Index copied = context.device() == Device::cpu ? 0 : 1;
    const Vector<double> x(context, std::vector(100, 1.0));
    Vector<double> y(context, std::vector(100, 2.0));
    context.start_log();
    y.axpy(2, x);
    EXPECT_EQ(dot(x, y), 400);
    y.axpy(3, x);
    y.host_read();
    const Log log = context.stop_log();

    ASSERT_EQ(log.entries.size(), 2);
    const LogEntry& axpy = log.entries[0];
    EXPECT_EQ(axpy.operation, "vector axpy");
    EXPECT_EQ(axpy.calls, 2);
    EXPECT_EQ(axpy.flops, 2 * 200);
    EXPECT_EQ(axpy.bytes, 2 * 2400);
    EXPECT_EQ(axpy.to_device.count, 2 * copied);
    EXPECT_EQ(axpy.to_device.bytes, 1600 * copied);
    EXPECT_EQ(axpy.to_host.count, 0);
    EXPECT_EQ(log.entries[1].operation, "vector dot");
    EXPECT_EQ(log.entries[1].to_host.count, 0);

    EXPECT_EQ(log.total.flops, 600);
    EXPECT_EQ(log.total.to_host.bytes, 800 * copied);
    EXPECT_GT(axpy.seconds, 0);
    EXPECT_GE(log.total.seconds, axpy.seconds + log.entries[1].seconds);
  });
}

TEST(Log, AnOperationIncludesThoseThatItCalls) {
  const Context context = Context::simulated();
  Vector<double> x(context, std::vector(10, 1.0));
  context.start_log();
  {
    const detail::Timed outer(detail::backend_of(context), "outer", {.flops = 5});
    x.scale(2);
  }
  const Log log = context.stop_log();
  ASSERT_EQ(log.entries.size(), 2);
  EXPECT_EQ(log.entries[0].flops, 15);
  EXPECT_EQ(log.entries[0].to_device.count, 1);
  EXPECT_EQ(log.entries[1].flops, 10);
  EXPECT_EQ(log.total.flops, 15);
}

TEST(Log, ChargesAWriteToWrappedMemoryToItsOperation) {
  const Context context = Context::simulated();
  std::vector memory(10, 1.0);
  auto x = Vector<double>::wrap(context, memory.data(), 10, Memory::host);
  context.start_log();
  x.set(2);
  EXPECT_EQ(context.stop_log().entries.at(0).to_host.bytes, 80);
}

TEST(Log, ARefusedOperationDoesNoWork) {
  const Context context = Context::cpu();
  Vector<double> x(context, 10);
  context.start_log();
  EXPECT_THROW(x.view(0, 5).axpy(2, x.view(1, 5)), AccessError);
  EXPECT_EQ(context.stop_log().total.bytes, 0);
}

TEST(Log, WhenOffRecordsNothingAndAddsNoWait) {
  on_every_device([](const Context& context) {
    Vector<double> x(context, 10);
    context.start_log();
    x.set(1);
    context.stop_log();
    const Tally tally(context);
    x.scale(2);
    EXPECT_EQ(tally.waits(), 0);
    EXPECT_THROW(context.stop_log(), InputError);
    context.start_log();
    EXPECT_TRUE(context.stop_log().entries.empty());
  });
}

TEST(Log, PrintsOneRowForEachOperationAndTheTotal) {
  const LogEntry axpy{"vector axpy", 3, 0.002, 4e6, 48e6, {2, 16'000'000}, {}};
  EXPECT_EQ(to_string(Log{{axpy}, {.operation = "total", .calls = 1}}),
            "operation                       calls          ms      flops   Gflop/s      GB/s     copies to "
            "device       copies to host\n"
            "vector axpy                         3       2.000   4.00e+06       2.0      24.0          2 "
            "(16.0 MB)                    0\n"
            "total                               1       0.000   0.00e+00         -         -                "
            "    0                    0\n");
}

}  // namespace
}  // namespace resolvent::testing
