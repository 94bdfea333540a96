#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "resolvent/context.hpp"

namespace resolvent::testing {

/// The cpu, the simulated device, and the GPU if there is one. With RESOLVENT_TEST_GPU_ONLY set there is only
/// the GPU, and its absence fails the test.
inline const std::vector<Context>& contexts() {
  static const std::vector<Context> all = [] {
    if (std::getenv("RESOLVENT_TEST_GPU_ONLY") != nullptr) return std::vector{Context::gpu()};
    constexpr int threads = 2;  // The automatic choice depends on their number.
    std::vector found{Context::cpu(threads), Context::simulated()};
    if (!list_gpus().empty()) found.push_back(Context::gpu());
    return found;
  }();
  return all;
}

template <class Test>
void on_every_device(Test test) {
  for (const Context& context : contexts()) {
    SCOPED_TRACE(std::string(to_string(context.device())));
    test(context);
  }
}

/// The devices that have memory of their own.
template <class Test>
void on_accelerators(Test test) {
  on_every_device([&](const Context& context) {
    if (context.device() != Device::cpu) test(context);
  });
}

/// What a context has counted since this was made.
class Tally {
 public:
  explicit Tally(const Context& context) : context_(context), start_(context.counters()) {}

  Index uploads() const { return context_.counters().to_device.count - start_.to_device.count; }
  Index downloads() const { return context_.counters().to_host.count - start_.to_host.count; }
  Index uploaded_bytes() const { return context_.counters().to_device.bytes - start_.to_device.bytes; }
  Index downloaded_bytes() const { return context_.counters().to_host.bytes - start_.to_host.bytes; }
  Index allocations() const { return context_.counters().allocations - start_.allocations; }
  Index waits() const { return context_.counters().waits - start_.waits; }

 private:
  Context context_;
  Counters start_;
};

}  // namespace resolvent::testing
