#include "multigrid/product/level_blocks.hpp"

#include <numeric>

#include "multigrid/product/level_blocks_kernels.hpp"

namespace resolvent::detail {

namespace {

template <class Use>
void with_constant_size(int size, Use use) {
  size == 3 ? use(std::integral_constant<int, 3>{}) : use(std::integral_constant<int, 2>{});
}

}  // namespace

template <class V>
std::optional<LevelBlocks<V>> LevelBlocks<V>::make(Backend& backend, const Pattern& pattern,
                                                   BlockShape expected) {
  const int common = std::gcd(expected.rows, expected.cols);
  const int size = common % 3 == 0 ? 3 : 2;
  if (common % size != 0) return std::nullopt;
  auto graph = BlockGraph::of(backend, pattern, {size, size});
  if (!graph) return std::nullopt;
  return LevelBlocks(backend, std::move(*graph), size);
}

/// A lane has about four blocks, or fewer if the device would not be full.
template <class V>
LevelBlocks<V>::LevelBlocks(Backend& backend, BlockGraph graph, int size)
    : backend_(&backend),
      graph_(std::move(graph)),
      size_(size),
      planes_(backend, graph_.pattern.entries * size * size) {
  const Pattern& pattern = graph_.pattern;
  const Index threads = Index{backend.max_teams()} * gpu_team_size;
  const Index blocks_of_a_lane = std::clamp<Index>(pattern.entries / threads, 1, 4);
  while (backend.is_accelerator() && lane_bits_ < warp_bits &&
         pattern.rows * blocks_of_a_lane << lane_bits_ < pattern.entries)
    ++lane_bits_;
}

template <class V>
void LevelBlocks<V>::copy_values(const V* values) const {
  const Timed timed(*backend_, "sparse pack values", {.bytes = 2.0 * static_cast<double>(planes_.bytes())});
  const Pattern& graph = graph_.pattern;
  with_constant_size(size_, [&](auto size) {
    for_each_row(*backend_, graph, CopyToPlanes<V, size>{graph, values, {planes_.data(), graph.entries}});
  });
}

template <class V>
void LevelBlocks<V>::step(Columns<const V> x, const Update<V>& update, StopFlags stopped) const {
  const Pattern& graph = graph_.pattern;
  const auto panels = static_cast<int>(ceil_div(x.count, block_panel_width));
  const Timed timed(*backend_, "sparse product (blocks)",
                    {static_cast<double>(planes_.size()) * flops_per_multiply_add<V> * x.count,
                     static_cast<double>(planes_.bytes() + graph_.columns.bytes()) * panels});
  const Grid grid{grid_of_tiles(*backend_, graph.rows << lane_bits_).teams, panels};
  with_constant_size(size_, [&](auto size) {
    const BlockPlanes<V, size> planes{planes_.data(), graph.entries};
    if (x.count == 1)
      return launch_teams(*backend_, grid,
                          BlockUpdate<V, size, 1>{graph, planes, lane_bits_, x, update, stopped});
    launch_teams(*backend_, grid,
                 BlockUpdate<V, size, block_panel_width>{graph, planes, lane_bits_, x, update, stopped});
  });
}

#define RV_INSTANTIATE(V) template class LevelBlocks<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
