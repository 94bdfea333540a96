#include "multigrid/padded_blocks.hpp"

#include "core/ranks/communicator.hpp"
#include "multigrid/coarsening/aggregation.hpp"
#include "multigrid/padded_blocks_kernels.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

template <class V>
SolidNodes find_solid_nodes(Backend& backend, const Communicator& ranks, const Csr<V>& local) {
  using Kernel = SampleSolidNodes<V>;
  constexpr Index samples = 256;
  constexpr Index shortest_rows = 8;  // Triangles give a row 14 entries, and some may be zeros.
  const Index stride = 6 * ((local.rows / 6 / samples) | 1);
  const Index count = local.entries >= shortest_rows * local.rows ? local.rows / stride : 0;
  const auto own = reduce(backend, 2 * count, Kernel{local, stride});
  // The samples of a rank that starts within a node mean nothing.
  const Index first_row = ranks.total_before(local.rows);
  const Index rows = ranks.total(local.rows);
  SolidNodes best;
  double best_share = 0.25;
  for (const auto& [axes, votes] : {std::pair{3, Kernel::of_three_axes}, {2, Kernel::of_two_axes}}) {
    const bool is_aligned = first_row % axes == 0;
    const Index sampled = ranks.total(is_aligned ? own[Kernel::sampled] : 0);
    const double share = static_cast<double>(ranks.total(is_aligned ? own[votes] : 0)) /
                         static_cast<double>(std::max<Index>(sampled, 1));
    if (rows % axes != 0 || share <= best_share) continue;
    best = {axes, !ranks.all(is_aligned)};
    best_share = share;
  }
  return best;
}

std::optional<PaddedBlocks> PaddedBlocks::of(const Context& context, const Pattern& matrix, int block) {
  Backend& backend = backend_of(context);
  const Communicator& ranks = ranks_of(context);
  if (ranks.all(matrix.entries == 0 || BlockGraph::of(backend, matrix, {block, block}))) return std::nullopt;
  const bool has_repeats =
      !is_sorted(backend, matrix) && merged_union(context.local(), matrix).columns.size() < matrix.entries;
  if (ranks.any(has_repeats)) return std::nullopt;
  const NodeSums sums(context.local(), matrix, block);
  const Index padded = sums.pattern().entries * block * block;
  const bool pays = static_cast<double>(ranks.total(matrix.entries)) >=
                    least_fill_of_blocks * static_cast<double>(ranks.total(padded));
  if (!ranks.all(pays && padded <= max_entries)) return std::nullopt;
  return PaddedBlocks(backend, sums.pattern(), block);
}

PaddedBlocks::PaddedBlocks(Backend& backend, const Pattern& graph, int block)
    : backend_(&backend),
      cols_(graph.cols * block),
      offsets_(backend, graph.rows * block + 1),
      columns_(backend, graph.entries * block * block) {
  expand_blocks(backend, graph, {block, block}, offsets_.data(), columns_.data());
}

template <class V>
Buffer<V> PaddedBlocks::values(const Csr<V>& matrix) const {
  const Timed timed(*backend_, "gamg pad blocks");
  Buffer<V> values(*backend_, columns_.size());
  values.zero();
  for_each_row(*backend_, matrix, CopyToPadded<V>{matrix, pattern(), values.data()});
  return values;
}

#define RV_INSTANTIATE(V)                                                             \
  template SolidNodes find_solid_nodes(Backend&, const Communicator&, const Csr<V>&); \
  template Buffer<V> PaddedBlocks::values(const Csr<V>&) const;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
