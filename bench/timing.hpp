#pragma once

#include <functional>

#include "resolvent/context.hpp"

namespace resolvent::bench {

/// The wall time of one call of `work` and of the device work that it leaves.
double seconds_once(const Context& context, const std::function<void()>& work);

/// The least of three such times.
double best_seconds(const Context& context, const std::function<void()>& work);

/// The warm time of one call: the median of five batches, each of enough calls to fill `batch_seconds`.
double seconds_per_call(const Context& context, const std::function<void()>& work,
                        double batch_seconds = 0.01);

/// Bytes read plus bytes written each second by a copy far larger than any cache.
double copy_bandwidth(const Context& context);

}  // namespace resolvent::bench
