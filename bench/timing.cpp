#include "timing.hpp"

#include <algorithm>
#include <array>

#include "backend/profile.hpp"
#include "resolvent/vector.hpp"

namespace resolvent::bench {

double seconds_once(const Context& context, const std::function<void()>& work) {
  context.wait();
  const detail::Stopwatch stopwatch;
  work();
  context.wait();
  return stopwatch.seconds();
}

double best_seconds(const Context& context, const std::function<void()>& work) {
  return std::min({seconds_once(context, work), seconds_once(context, work), seconds_once(context, work)});
}

double seconds_per_call(const Context& context, const std::function<void()>& work, double batch_seconds) {
  work();
  const int calls = 1 + static_cast<int>(batch_seconds / seconds_once(context, work));
  std::array<double, 5> times{};
  for (double& time : times) {
    time = seconds_once(context, [&] {
      for (int call = 0; call < calls; ++call) work();
    });
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / calls;
}

double copy_bandwidth(const Context& context) {
  const Index size = Index{1} << (context.device() == Device::gpu ? 28 : 26);
  Vector<double> source(context, size);
  Vector<double> target(context, size);
  source.set(1.0 / 3);
  return 2.0 * sizeof(double) * static_cast<double>(size) /
         seconds_per_call(context, [&] { target.copy_from(source); });
}

}  // namespace resolvent::bench
