#include "solver/automatic/growth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "factor/launch.hpp"
#include "solver/automatic/survey_kernels.hpp"

namespace resolvent::detail {

namespace {

constexpr int levels = 20;

/// The rows at each distance from the seed. Zeros follow a frontier that was too wide to expand.
std::vector<int> frontier_sizes(Backend& backend, const Pattern& graph, int seed, int capacity) {
  const Buffer<int> frontiers(backend, 2 * Index{capacity});
  const Buffer<int> zeroed(backend, levels + 1 + graph.rows);
  zeroed.zero();
  const Index longest_row = 64 + 16 * graph.entries / graph.rows;
  int lane_bits = 0;
  while (backend.is_accelerator() && lane_bits < warp_bits && graph.rows << lane_bits < graph.entries)
    ++lane_bits;
  for (int level = 0; level < levels; ++level) {
    const auto list = [&](int of_level) { return frontiers.data() + Index{of_level % 2} * capacity; };
    for_each(backend, Index{capacity} << lane_bits,
             ExpandFrontier{graph, longest_row, lane_bits, capacity, seed, level > 0 ? list(level) : nullptr,
                            list(level + 1), zeroed.data() + level, zeroed.data() + levels + 1});
  }
  std::vector<int> sizes = downloaded(backend, zeroed.data(), levels + 1);
  sizes.front() = 1;
  return sizes;
}

/// The dimension is the slope of the ball's size against its radius, in logarithms, over the last doubling
/// before the ball meets the boundary. The boundary only lowers the slope, so that is rounded up from 0.3.
Growth growth_of(const std::vector<int>& sizes, Index rows) {
  std::vector<double> balls(sizes.size());
  std::inclusive_scan(sizes.begin(), sizes.end(), balls.begin(), std::plus(), 0.0);
  const auto all = static_cast<double>(rows);
  int radius = 0;
  while (radius < levels && sizes[radius + 1] > 0 && balls[radius + 1] <= all / 3) ++radius;
  if (radius < 2) return {};
  const int half = radius / 2;
  const double slope = std::log(balls[radius] / balls[half]) / std::log((radius + 0.5) / (half + 0.5));
  const int dimension = std::clamp(static_cast<int>(slope + (slope < 3 ? 0.7 : 0.2)), 1, Growth::expander);
  return {dimension, sizes[radius] * std::pow(all / balls[radius], 1 - 1.0 / dimension)};
}

}  // namespace

/// A search that dies out began at a Dirichlet row, or in one of many small blocks.
Growth measure_growth(Backend& backend, const Pattern& graph) {
  if (graph.rows == 0) return {};
  const Timed timed(backend, "solver graph growth");
  const auto capacity = static_cast<int>(std::min(graph.rows, 1024 + 100 * graph.entries / graph.rows));
  for (const double place : {0.4537, 0.6181, 0.2923}) {
    const auto seed = static_cast<int>(place * static_cast<double>(graph.rows));
    const std::vector<int> sizes = frontier_sizes(backend, graph, seed, capacity);
    const bool has_died_out = sizes.back() == 0 && std::ranges::max(sizes) <= capacity &&
                              std::reduce(sizes.begin(), sizes.end(), Index{0}) < graph.rows / 8;
    if (!has_died_out) return growth_of(sizes, graph.rows);
  }
  return {.dimension = 1};
}

}  // namespace resolvent::detail
