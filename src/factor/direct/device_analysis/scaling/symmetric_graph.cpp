#include "factor/direct/device_analysis/scaling/symmetric_graph.hpp"

#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail::analysis {

SymmetricGraph::SymmetricGraph(Backend& backend, const Pattern& matrix) : matrix_(matrix) {
  const Timed timed(backend, "scaling graph");
  tiled_.emplace(backend, matrix);
  const bool ascends = is_sorted(backend, matrix);
  if (ascends && find_mirrors(backend)) return;
  const Pattern graph = symmetrised(backend, tiled_->view());
  if (ascends) {
    starts_ = {};
    origins_ = {};
  }
  tiled_.emplace(backend, graph);
  find_mirrors(backend);
}

bool SymmetricGraph::find_mirrors(Backend& backend) {
  const Entries& pattern = tiled_->view();
  mirror_places_ = Buffer<LocalIndex>(backend, pattern.entries);
  const FindMirrors::Sum counts =
      sum_of_items(backend, pattern.entries, FindMirrors{pattern, mirror_places_.data()});
  return counts[FindMirrors::with_mirror] == pattern.entries &&
         counts[FindMirrors::on_diagonal] == pattern.rows;
}

Pattern SymmetricGraph::symmetrised(Backend& backend, const Entries& matrix) {
  const Index n = matrix.rows;
  const Index count = 2 * matrix.entries + n;
  const EntryKeys packing(n, n);
  const Buffer<Index> keys(backend, count);
  origins_ = Buffer<Index>(backend, count);
  each_item(backend, std::max(matrix.entries, n),
            ListBothTriangles{matrix, packing, keys.data(), origins_.data()});
  sort_by_key(backend, keys.data(), origins_.data(), count, packing.limit());

  const Buffer<Index> positions(backend, count + 1);
  each_item(backend, count, MarkDistinct{keys.data(), positions.data()});
  exclusive_scan(backend, positions.data(), count);
  offsets_ = Buffer<Index>(backend, n + 1);
  columns_ = Buffer<LocalIndex>(backend, read_back(backend, positions.data() + count));
  starts_ = Buffer<Index>(backend, columns_.size() + 1);
  each_item(backend, count + 1,
            ListDistinct{packing, n, count, keys.data(), positions.data(), offsets_.data(), columns_.data(),
                         starts_.data()});
  return {n, n, columns_.size(), offsets_.data(), columns_.data()};
}

}  // namespace resolvent::detail::analysis
